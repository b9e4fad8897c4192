import { type Contract, isMap, toJsonText } from '../../contract';
import { CTRL_SCHEMA_VERSION, FRAMEWORK } from '../../evidence/tables';
import { CATALOG, type EvidencePlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { redacted, redactedText } from '../placeholders/secrets';
import type { PlannedSource } from '../sources/planned-source';

type Labels = Record<string, string | number | boolean | undefined>;

const SOURCE_MAPS = ['options', 'request', 'auth', 'pagination', 'response', 'incremental', 'limits'] as const;
const PROVIDERS = {
  aws: /^s3/,
  azure: /^(abfs|wasb|adls|azure|eventhubs)/,
  gcp: /^(gs:|gcs|bigquery)/,
  snowflake: /^snowflake/,
};

/** The evidence columns whose values the contract settles. */
export function evidenceLabels(context: ContractContext, source: PlannedSource): EvidencePlan['labels'] {
  const { contract, target, jobName } = context;
  const labels: Labels = {
    target_table: `${CATALOG}.${target.database}.${target.table}`,
    runtime_entrypoint: jobName,
    layer: contract.layer,
    mode: contract.mode,
    schema_policy: contract.schema_policy,
    write_engine_requested: contract.mode,
    write_engine_selected: 'aws_glue_iceberg',
    watermark_column: contract.watermark_columns.join('|') || contract.source.incremental?.watermark_column,
    idempotency_key: contract.idempotency_key,
    idempotency_policy: contract.idempotency_policy === 'always_run' ? undefined : contract.idempotency_policy,
    parent_run_id: contract.parent_run_id,
    run_group_id: contract.run_group_id,
    master_job_id: contract.master_job_id,
    master_run_id: contract.master_run_id,
    framework_version: FRAMEWORK,
    producer: FRAMEWORK,
    ctrl_schema_version: CTRL_SCHEMA_VERSION,
    owner: jobName,
    ttl_minutes: context.glue.timeoutMinutes,
    ...sourceLabels(contract, source),
    ...(source.stream ? streamLabels(contract) : {}),
    ...governanceLabels(contract),
  };
  return Object.fromEntries(
    Object.entries(labels).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );
}

function sourceLabels({ source }: Contract, planned: PlannedSource): Labels {
  const address = planned.address && redactedText(planned.address);
  const guessed = Object.entries(PROVIDERS).find(
    ([, pattern]) => pattern.test(address ?? '') || pattern.test(source.type),
  );
  const { table, query, path, format, connection, intent, read } = source;
  return {
    source_type: source.connector ? 'connector' : source.type,
    source_connector: source.type,
    source_name: source.name ?? source.connector ?? address ?? 'source',
    source_system: source.system,
    source_provider: source.provider ?? guessed?.[0],
    source_format: format,
    source_path: address,
    source_table: address,
    source_read_json: json(redacted({ table, query, path, format, connection, intent, ...read })),
    source_capabilities_json: json({ adapter: FRAMEWORK, source_type: source.type, incremental: planned.incremental }),
    ...Object.fromEntries(SOURCE_MAPS.map((name) => [`source_${name}_json`, json(redacted(source[name]))])),
  };
}

function streamLabels({ source, target, layer }: Contract): Labels {
  return {
    target_catalog: [target.catalog, target.schema].filter(Boolean).join('.'),
    target_layer: layer,
    trigger: 'available_now',
    checkpoint_location: source.checkpoint_location ?? source.options?.checkpointLocation,
  };
}

function governanceLabels(contract: Contract): Labels {
  const { annotations, operations, naming, applied_presets, tags, description, select_columns } = contract;
  const { technical_owner, business_owner, steward } = operations?.ownership ?? {};
  const tableTags = Object.keys(annotations?.table?.tags ?? {}).length > 0 ? annotations?.table?.tags : undefined;
  const settings = { applied_presets, tags, description, naming, select_columns, _metadata: contract._metadata };
  return {
    contract_description: annotations?.table?.description ?? description,
    contract_owner: contract.owner ?? technical_owner ?? business_owner ?? steward,
    contract_domain: contract.domain,
    contract_tags_json: json(operations?.tags ?? tableTags ?? tags),
    contract_sla: contract.sla ?? operations?.freshness_sla_minutes?.toString(),
    runtime_parameters_json: json(redacted(contract.runtime_parameters)),
    ownership_json: json(operations?.ownership),
    operations_json: json({ metadata: { ...operations, ...settings } }),
    criticality: operations?.criticality,
    expected_frequency: operations?.expected_frequency,
    freshness_sla_minutes: operations?.freshness_sla_minutes,
    alert_on_failure: operations?.alert_on_failure ?? false,
    alert_on_quality_fail: operations?.alert_on_quality_fail ?? false,
    runbook_url: operations?.runbook_url,
    owners_json: json(operations?.owners),
    groups_json: json(operations?.groups),
    tags_json: json(operations?.tags),
  };
}

function json(value: unknown): string | undefined {
  return value === undefined ? undefined : toJsonText(withSortedKeys(value));
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, withSortedKeys(value[key])]),
  );
}
