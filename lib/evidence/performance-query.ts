import { ATHENA } from './athena-sql';
import { runCostSql } from './cost-query';
import { type EvidenceScope, EvidenceView } from './evidence-view';

/** One row per run, newest first for each table, with its sizes, snapshots and recorded cost. */
export function runHistorySql(view: EvidenceView, scope: Partial<EvidenceScope>, runsPerTable?: number): string {
  const { sql } = view;
  const payload = (name: string) => sql.jsonScalar('cost.payload_json', `$.${name}`);
  // The skips of idle hours would crowd out the runs.
  const conditions = [view.targetIn('target_table', scope.targets), "metrics_source IS DISTINCT FROM 'check'"];
  if (scope.since) conditions.push(view.onOrAfter('run_date', scope.since));
  return `SELECT
  runs.target_table, runs.run_id, ${sql.utcText('runs.started_at_utc')} AS started_at,
  runs.mode, runs.status, runs.skip_reason, runs.quality_status, runs.runtime_type, runs.engine_version,
  runs.duration_seconds, runs.rows_read, runs.rows_written, runs.rows_inserted, runs.rows_updated, runs.rows_quarantined,
  try_cast(${sql.jsonScalar('runs.operation_metrics_json', '$.hash_diff_candidate_rows')} AS bigint) AS hash_diff_candidate_rows,
  runs.table_version_before AS snapshot_before, runs.table_version_after AS snapshot_after,
  cost.signal_value AS glue_dpu_seconds,
  ${payload('GlueVersion')} AS glue_version,
  ${payload('WorkerType')} AS worker_type,
  try_cast(${payload('NumberOfWorkers')} AS bigint) AS number_of_workers
FROM (
  SELECT *, row_number() OVER (
    PARTITION BY target_table ORDER BY started_at_utc DESC, finished_at_utc DESC, run_id DESC
  ) AS recency
  FROM ${view.from('ctrl_ingestion_runs')} all_runs
  WHERE ${conditions.join(' AND ')}
) runs
LEFT JOIN ${runCostSql(view)} cost ON cost.run_id = runs.run_id AND cost.target_table = runs.target_table
${runsPerTable ? `WHERE runs.recency <= ${Math.trunc(runsPerTable)}\n` : ''}ORDER BY runs.target_table, runs.recency`;
}

/** The run history of these tables in Athena's dialect, for an evidence database that has a cost table. */
export function performanceSql(query: { readonly database: string; readonly targetTables: readonly string[] }): string {
  const inventory = new Map([[query.database, new Set(['ctrl_ingestion_runs', 'ctrl_ingestion_cost'])]]);
  return runHistorySql(new EvidenceView(ATHENA, inventory), { targets: query.targetTables });
}
