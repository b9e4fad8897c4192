import type { EvidenceView } from './evidence-view';

/** For each table: its last run, when it was last known to be up to date, and how many rejected rows await replay. */
export function statusSql(view: EvidenceView, targets: readonly string[]): string {
  const { utcText, jsonScalar } = view.sql;
  const latest = (value: string, when = 'true') => `max_by(${value}, CASE WHEN ${when} THEN finished_at_utc END)`;
  const waiting = jsonScalar('metrics_json', '$.rows_awaiting_replay');
  const kind = jsonScalar('metrics_json', '$.repair.kind');
  // A repair says nothing about the source, so it leaves a late step late.
  const loaded = `status IN ('SUCCESS', 'SKIPPED') AND ${kind} IS NULL`;
  return `SELECT target_table, ${latest('run_id')} AS run_id, ${latest('status')} AS status,
  ${latest('error_message')} AS error_message, ${utcText('max(finished_at_utc)')} AS finished_at,
  ${utcText(`max(CASE WHEN ${loaded} THEN finished_at_utc END)`)} AS succeeded_at,
  ${latest(waiting, `${waiting} IS NOT NULL`)} AS waiting,
  count_if(write_committed AND ${kind} = 'rebuild') AS rebuilds,
  sum(CASE WHEN ${waiting} IS NULL THEN rows_quarantined END) AS quarantined_before,
  sum(CAST(${jsonScalar('metrics_json', '$.repair.earlier_rows_resolved')} AS bigint)) AS resolved_before
FROM ${view.from('ctrl_ingestion_runs')} runs
WHERE status <> 'DRY_RUN' AND ${view.targetIn('target_table', targets)}
GROUP BY target_table`;
}
