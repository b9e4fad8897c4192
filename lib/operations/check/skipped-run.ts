import type { EvidenceRow } from '../../evidence';
import type { Ticket } from '../../job-plan';
import type { ANCESTRY_ARGUMENTS } from '../../plan/pipeline/execution';
import { digestOf, type Verdict } from './check-step';

/** Ties the runs of one pipeline run together in the evidence. */
export type Ancestry = Readonly<Record<keyof typeof ANCESTRY_ARGUMENTS, string>>;

const COUNTS = ['read', 'written', 'inserted', 'updated', 'deleted', 'expired', 'quarantined'];

/** Whether a job run for these steps could change nothing. */
export function allIdle(verdicts: readonly Verdict[]): boolean {
  return verdicts.length > 0 && verdicts.every(({ ticket }) => ticket.skip);
}

export function ticketsOf(verdicts: readonly Verdict[]): Record<string, Ticket> {
  return Object.fromEntries(verdicts.map(({ check, ticket }) => [check.id, ticket]));
}

/** Stands where Glue's id would in the run id of a step that started no job. */
export function skippedRunId({ master_run_id }: Ancestry): string {
  return `skipped_${digestOf(master_run_id).slice(0, 32)}`;
}

/** The row of `ctrl_ingestion_runs` for a step that the check skipped. */
export function skippedRow({ check, ticket, receipt }: Verdict, ancestry: Ancestry, now: Date): EvidenceRow {
  const started = new Date(ticket.at);
  const version = receipt?.target?.snapshot;
  return {
    ...ancestry,
    ...receipt?.row,
    ...Object.fromEntries(COUNTS.map((name) => [`rows_${name}`, 0])),
    run_id: `${check.id}:${skippedRunId(ancestry)}`,
    run_ts_utc: started,
    run_date: started,
    started_at_utc: started,
    finished_at_utc: now,
    duration_seconds: (now.getTime() - ticket.at) / 1000,
    status: 'SKIPPED',
    skip_reason: ticket.skip,
    skipped_by_run_id: receipt?.runId,
    quality_status: 'SKIPPED',
    write_engine_status: 'SKIPPED',
    write_committed: false,
    table_version_before: version,
    table_version_after: version,
    metrics_source: 'check',
  };
}
