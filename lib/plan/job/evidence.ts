import {
  EVIDENCE_TABLES,
  type EvidenceTable,
  type EvidenceTableName,
  JOB_EVIDENCE_TABLES,
} from '../../evidence/tables';
import type { EvidencePlan, EvidenceTablePlan, LineageName, TableName } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { redactedText } from '../placeholders/secrets';
import type { PlannedSource } from '../sources/planned-source';
import { evidenceLabels } from './labels';

const STREAMS = 'ctrl_ingestion_streams';

export function planEvidence(context: ContractContext, source: PlannedSource): EvidencePlan {
  const { contract, evidence, target } = context;
  const names: EvidenceTableName[] = [...JOB_EVIDENCE_TABLES, ...(source.stream ? ([STREAMS] as const) : [])];
  const tables = context.tablesRead().map(lineageName);
  const inputs = tables.length > 0 || !source.address ? tables : [addressName(source.address, contract.source.type)];
  const output = lineageName(target);
  return {
    database: evidence.database,
    location: evidence.location,
    tables: Object.fromEntries(names.map((name) => [name, tablePlan(EVIDENCE_TABLES[name])])),
    labels: { ...evidenceLabels(context, source), namespace: output.namespace },
    lineage: {
      job: { namespace: output.namespace, name: `${contract.layer}.${target.table}.${contract.mode}` },
      inputs,
      output,
    },
  };
}

export function lineageName({ database, table }: TableName): LineageName {
  return { namespace: `aws-glue://${database}`, name: `${database}.${table}` };
}

/** OpenLineage names a dataset by where it is served, and by its path there. */
function addressName(address: string, kind: string): LineageName {
  const [, namespace = kind, name = address] = /^((?:\w+:)+\/\/[^/]*)\/?(.*)$/.exec(redactedText(address)) ?? [];
  return { namespace, name: name || '/' };
}

const plans = new Map<EvidenceTable, EvidenceTablePlan>();

/** Only the columns that queries filter on keep metrics: manifests stay small, and hold no payload. */
function tablePlan(table: EvidenceTable): EvidenceTablePlan {
  const known = plans.get(table);
  if (known) return known;
  const { columns, partitionBy, withoutMetrics } = table;
  const firstTime = columns.find(({ type }) => type === 'timestamp');
  const filtered = columns.filter((column) => column === firstTime || ['run_id', 'target_table'].includes(column.name));
  const metrics = (names: readonly string[], mode: string): string[][] =>
    names.map((name) => [`write.metadata.metrics.column.${name}`, mode]);
  const plan: EvidenceTablePlan = {
    columns: columns
      .map(({ name, type, required }) => `${name}${type === 'string' ? '' : `:${type}`}${required ? '!' : ''}`)
      .join(' '),
    partitionBy: partitionBy ? [{ column: partitionBy, transform: 'identity' }] : undefined,
    properties: Object.fromEntries([
      ['commit.manifest.min-count-to-merge', '20'],
      ['write.metadata.previous-versions-max', '10'],
      ['write.metadata.metrics.default', 'none'],
      ...metrics(
        filtered.map(({ name }) => name),
        'full',
      ),
      ...metrics(withoutMetrics ?? [], 'none'),
      // Athena turns this on, which puts a hash before the partition that a job's role is held to.
      ...(withoutMetrics ? [['write.object-storage.enabled', 'false']] : []),
    ]),
    isolated: withoutMetrics ? true : undefined,
  };
  plans.set(table, plan);
  return plan;
}
