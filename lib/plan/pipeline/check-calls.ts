/* What the check's function takes and returns. The constructs call this interface and `operations/check` serves it. */

import type { SkipReason } from '../../job-plan';

/** Asks whether a run of the job for these steps could change anything. */
export interface CheckCall {
  readonly ask: 'check';
  readonly job: string;
  /** Here and in the answers, a step goes by the `id` of its `StepCheck`. */
  readonly steps: readonly string[];
  readonly force: boolean;
  /** The run arguments of `ANCESTRY_ARGUMENTS`. */
  readonly ancestry: Readonly<Record<string, string>>;
}

/** One step's part of a run, in the words of Glue's JobRun. */
export interface StepRun {
  readonly Id: string;
  readonly JobRunState: 'SUCCEEDED' | 'FAILED';
  readonly ErrorMessage?: string;
  /** Set when the check skipped the step. */
  readonly skipped?: SkipReason;
}

export interface CheckAnswer {
  /** What to start the job with. */
  readonly arguments: Readonly<Record<string, string>>;
  /** Set when no job is needed: each step's run, and the Athena statements that record them. */
  readonly runs?: Readonly<Record<string, StepRun>>;
  readonly statements?: readonly string[];
}

/** Asks for the `StepRun` of each of these steps that a run of a shared job finished. */
export interface OutcomesCall {
  readonly ask: 'outcomes';
  readonly job: string;
  readonly steps: readonly string[];
  readonly run: string;
}

/** Fires the trigger of the upkeep job, if a table needs it. */
export interface UpkeepCall {
  readonly ask: 'upkeep';
  readonly job: string;
  readonly trigger: string;
}
