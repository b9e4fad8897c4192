import { type AcceptanceVerdict, VIOLATED } from '../../plan/pipeline/execution';

/** What a job's run row says, or as much of it as is known. */
export interface JobOutcome {
  readonly status: 'SUCCESS' | 'SKIPPED' | 'FAILED' | 'DRY_RUN';
  readonly run_id: string | null;
  readonly skip_reason: string | null;
  readonly quality_status: string | null;
  readonly rows_read: number | null;
  readonly rows_written: number | null;
  readonly rows_quarantined: number | null;
  readonly error_message: string | null;
}

export interface StepResult extends Omit<JobOutcome, 'status'> {
  readonly name: string;
  readonly status: JobOutcome['status'] | 'EXPECTED_FAILURE' | typeof VIOLATED;
  /** False when the step was skipped, or failed, without a job being started for it. */
  readonly job_started: boolean;
  readonly acceptance?: AcceptanceVerdict;
}

export interface ProjectRun {
  readonly status: 'SUCCESS' | 'FAILED' | typeof VIOLATED;
  /** Recorded in every step's evidence. */
  readonly master_run_id: string;
  readonly steps: readonly StepResult[];
  readonly acceptance: readonly AcceptanceVerdict[];
}

export const OUTCOME_COLUMNS = [
  'status',
  'run_id',
  'skip_reason',
  'quality_status',
  'rows_read',
  'rows_written',
  'rows_quarantined',
  'error_message',
] as const;

/** An outcome from a run row or a part of one; what the row lacks is null. */
export function outcomeOf(row: Readonly<Record<string, unknown>>): JobOutcome {
  return Object.fromEntries(OUTCOME_COLUMNS.map((column) => [column, row[column] ?? null])) as unknown as JobOutcome;
}

export function skippedStep(name: string, reason: string): StepResult {
  return { name, ...outcomeOf({ status: 'SKIPPED', skip_reason: reason }), job_started: false };
}

export function projectRun(masterRunId: string, steps: readonly StepResult[]): ProjectRun {
  const statuses = new Set(steps.map((step) => step.status));
  return {
    status: statuses.has(VIOLATED) ? VIOLATED : statuses.has('FAILED') ? 'FAILED' : 'SUCCESS',
    master_run_id: masterRunId,
    steps,
    acceptance: steps.flatMap((step) => step.acceptance ?? []),
  };
}
