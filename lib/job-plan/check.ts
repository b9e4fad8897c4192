/* What the check before a job and the runner tell each other. An argument's JSON is in Base64, which Glue keeps intact. */

import type { JOB_PLAN_FORMAT, JobPlan } from './job';
import type { TableName } from './tables';

/** The job argument that holds a `StepCheck` for each of the job's steps, as JSON. */
export const CHECK_ARGUMENT = '--CONTRACTFORGE_CHECK';

/** The run argument that holds a `Ticket` for each step by its `id`, as JSON. */
export const TICKETS_ARGUMENT = '--CONTRACTFORGE_TICKETS';

/** The run argument that lists the steps of a shared job to run, each by its `id`, as JSON. Without it, all of them run. */
export const STEPS_ARGUMENT = '--CONTRACTFORGE_STEPS';

/** The run argument that makes a shared job act as the job of this one step. */
export const STEP_ARGUMENT = '--CONTRACTFORGE_STEP';

/** Files in a step's state folder: a `Receipt`, a `SharedOutcome`, and an empty file dated at the last success or skip. */
export const RECEIPT_FILE = '_receipt.json';
export const OUTCOME_FILE = '_outcome.json';
export const FRESH_FILE = '_fresh';

/** A receipt of another format is ignored, so its step runs. */
export const RECEIPT_FORMAT = 1;

/** All that a step's result depends on, besides its plan and its own table. */
export interface StepInputs {
  /** The file or folder that the source lists. */
  readonly files?: string;
  readonly tables: readonly TableName[];
}

/** What the check looks at for one step. */
export interface StepCheck {
  readonly step: string;
  /** The JobPlan's `job`, with which the step's run ids begin. */
  readonly id: string;
  /** The state folder. */
  readonly state: string;
  readonly target: TableName;
  readonly evidence: string;
  /** Absent when a run could change the table though nothing that the check can see has changed. */
  readonly inputs?: StepInputs;
  readonly atMostEverySeconds?: number;
  /** Whether the monitor watches the step's freshness. */
  readonly watched?: true;
}

export type SkipReason = 'no_new_input' | 'at_most_every';

export interface Listing {
  readonly digest: string;
  readonly count: number;
  /** Names that cut a long listing into equal parts, which the next check can list side by side. */
  readonly cuts: readonly string[];
}

/** What the check saw before a run. A complete run copies it into its receipt. */
export interface Ticket {
  /** A digest of the plan, the parameters and the runner. */
  readonly plan: string;
  /** When the check began, in milliseconds since the epoch. */
  readonly at: number;
  readonly files?: Listing;
  readonly tables: readonly TableName[];
  /** Set when the step need not run, unless an earlier step of its shared job changes one of `tables`. */
  readonly skip?: SkipReason;
}

/** One version of a table. */
export interface TableMark {
  readonly uuid: string;
  /** The snapshot's id, as text. */
  readonly snapshot: string | null;
  readonly sequence: number;
  readonly schema: number;
  readonly stage: string | null;
}

/** Left by a run that succeeded, and removed by the next run before it does anything else. */
export interface Receipt {
  readonly format: typeof RECEIPT_FORMAT;
  readonly ticket: Ticket;
  /** False when the run left files pending, or saw files that the check had not. */
  readonly complete: boolean;
  /** The ticket's tables before the run, and the target after it. Null stands for a table that doesn't exist. */
  readonly tables: readonly (TableMark | null)[];
  readonly target: TableMark | null;
  readonly runId: string;
  /** When the first of the step's kept rejected records expires, which takes a run to delete it. */
  readonly until: number | null;
  /** The values that the run row of a skipped step takes over. */
  readonly row: Readonly<Record<string, string | number | boolean | null>>;
}

export interface SharedStep {
  readonly name: string;
  /** Steps of the same job. */
  readonly dependsOn: readonly string[];
  readonly plan: JobPlan;
}

/** What a shared job runs. */
export interface SharedPlan {
  readonly format: typeof JOB_PLAN_FORMAT;
  readonly kind: 'shared';
  /** Dependencies first. */
  readonly steps: readonly SharedStep[];
}

/** How a step of a shared job ended, since Glue knows only how the whole run did. */
export interface SharedOutcome {
  /** Glue's id for the run. */
  readonly run: string;
  readonly status: 'SUCCESS' | 'SKIPPED' | 'FAILED' | 'DRY_RUN' | 'UPSTREAM_FAILED';
  /** Set when the step was skipped on the check's word. */
  readonly skipped?: SkipReason;
  readonly error?: string;
}
