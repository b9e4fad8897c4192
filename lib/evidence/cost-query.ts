import type { EvidenceScope, EvidenceView } from './evidence-view';

/** The `signal_name` of a run's usage in `ctrl_ingestion_cost`. */
export const DPU_SECONDS = 'glue_dpu_seconds';

/** The run columns that cost can be grouped by. */
export const COST_DIMENSIONS = [
  'target_table',
  'layer',
  'contract_owner',
  'contract_domain',
  'mode',
  'status',
  'runtime_type',
  'source_connector',
  'source_provider',
] as const;

export type CostDimension = (typeof COST_DIMENSIONS)[number];

/** A FROM item with one signal per run: two commands that record a run at the same moment may both write it. */
export function runCostSql(view: EvidenceView): string {
  return `(
  SELECT run_id, target_table, max(signal_value) AS signal_value, max(payload_json) AS payload_json
  FROM ${view.from('ctrl_ingestion_cost')} signals WHERE signal_name = '${DPU_SECONDS}' GROUP BY run_id, target_table
)`;
}

/**
 * Usage by the given columns, and within each by `outcome` and by what sets the price.
 *
 * A run that Glue killed has a cost and no run row. It counts as failed, and takes its labels from its table's runs.
 */
export function costSql(view: EvidenceView, scope: EvidenceScope, groupBy: readonly CostDimension[]): string {
  const payload = (name: string) => view.sql.jsonScalar('cost.payload_json', `$.${name}`);
  const target = 'coalesce(runs.target_table, cost.target_table)';
  const status = `coalesce(runs.status, CASE WHEN ${payload('JobRunState')} = 'SUCCEEDED' THEN 'UNKNOWN' ELSE 'FAILED' END)`;
  const label = (column: string) =>
    `CASE WHEN runs.run_id IS NULL THEN max(runs.${column}) OVER (PARTITION BY ${target}) ELSE runs.${column} END`;
  const labels = groupBy.filter((column) => column !== 'target_table' && column !== 'status');
  const groups = [...groupBy, 'outcome', 'glue_version', 'execution_class', 'worker_type'].join(', ');
  return `SELECT ${groups}, count(*) AS runs, count(dpu_seconds) AS runs_with_cost, sum(dpu_seconds) AS dpu_seconds
FROM (
  SELECT ${[`${target} AS target_table`, ...labels.map((column) => `${label(column)} AS ${column}`)].join(',\n    ')},
    ${status} AS status,
    CASE WHEN runs.skip_reason = 'no_new_input' THEN 'NO_INPUT' ELSE ${status} END AS outcome,
    coalesce(runs.run_date, try_cast(substr(${payload('StartedOn')}, 1, 10) AS date)) AS run_date,
    ${payload('GlueVersion')} AS glue_version,
    ${payload('ExecutionClass')} AS execution_class,
    ${payload('WorkerType')} AS worker_type,
    coalesce(cost.signal_value, CASE WHEN runs.metrics_source = 'check' THEN 0 END) AS dpu_seconds
  FROM ${view.from('ctrl_ingestion_runs')} runs
  FULL OUTER JOIN ${runCostSql(view)} cost ON cost.run_id = runs.run_id AND cost.target_table = runs.target_table
) costed
WHERE ${view.onOrAfter('run_date', scope.since)} AND ${view.targetIn('target_table', scope.targets)}
GROUP BY ${groups}`;
}
