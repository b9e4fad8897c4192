/* What the state machine takes and returns. The constructs write this interface and the commands call it. */

import type { SkipReason } from '../../job-plan';

export interface ExecutionInput {
  /** Runs only these steps, in their usual order. */
  readonly steps?: readonly string[];
  /** Whether a failure of a step with `expected_result: failed` lets the execution succeed. True if left out. */
  readonly accept_expected_failures?: boolean;
  /** Whether this start waits its turn, even in a project that skips a start while another runs. */
  readonly queue?: boolean;
  /** Runs each step's job without asking whether it could change anything, or whether `at_most_every` has passed. */
  readonly force?: boolean;
  /** The name or ARN of an execution that didn't succeed. Runs what it left undone. */
  readonly resume?: string;
}

export const VIOLATED = 'ACCEPTANCE_CONTRACT_VIOLATED';

export interface AcceptanceVerdict {
  readonly task_key: string;
  readonly status: 'PASS' | typeof VIOLATED;
  /** The consecutive zeros at the last probe. */
  readonly windows_observed: number;
  readonly attempts: number;
  readonly last_pending: number | null;
  readonly converged_at: string | null;
}

export interface StepOutcome {
  readonly name: string;
  readonly status: 'SUCCESS' | 'FAILED' | 'SKIPPED' | typeof VIOLATED;
  /** Absent when the job didn't start. */
  readonly job_run_id?: string;
  /** Any other reason than `upstream_failed` is the check's, and the step counts as a success. */
  readonly skip_reason?: 'upstream_failed' | SkipReason;
  /** For a step that the check skipped, what stands for Glue's id in its run id. */
  readonly skip_id?: string;
  readonly error?: string;
  /** Set on a failure that `expected_result` announced. */
  readonly expected?: true;
  readonly acceptance?: AcceptanceVerdict;
}

/** The output of an execution that succeeds, and as JSON text the cause of one that a step fails. */
export interface ExecutionReport {
  readonly status: 'SUCCESS' | 'FAILED' | 'SKIPPED' | typeof VIOLATED;
  readonly skip_reason?: 'already_running' | 'queue_full';
  readonly steps: readonly StepOutcome[];
  /** The steps that a resumed execution runs. */
  readonly remaining?: readonly string[];
  /** Set when the cause had room for only some failed steps. The output of `REPORT_STATE` has them all. */
  readonly truncated?: true;
}

export const REPORT_STATE = 'Report';

/** The error names with which an execution fails. The first two have an `ExecutionReport` as their cause. */
export const EXECUTION_ERRORS = {
  stepFailed: 'ContractForge.StepFailed',
  violated: 'ContractForge.AcceptanceContractViolated',
  invalidInput: 'ContractForge.InvalidInput',
  queueTimeout: 'ContractForge.QueueTimeout',
} as const;

/** The job arguments that tie a run to what started it, by the evidence column that records each. */
export const ANCESTRY_ARGUMENTS = {
  master_job_id: '--CONTRACTFORGE_MASTER_JOB_ID',
  master_run_id: '--CONTRACTFORGE_MASTER_RUN_ID',
  parent_run_id: '--CONTRACTFORGE_PARENT_RUN_ID',
  run_group_id: '--CONTRACTFORGE_RUN_GROUP_ID',
} as const;

/** Athena errors that no later probe would get past. */
export const PERMANENT_PROBE_ERRORS =
  /InvalidRequestException|SYNTAX_ERROR|COLUMN_NOT_FOUND|FUNCTION_NOT_FOUND|TYPE_MISMATCH|NOT_SUPPORTED|mismatched input/;

/** When Glue starts a run again by itself. It does so within moments, so after a few polls no attempt is coming. */
export const GLUE_RETRIES = { afterStates: ['FAILED', 'ERROR'], quietPolls: 4 };

/** The state machine's tag that holds the ARN of the check's role, whose name CloudFormation chooses. */
export const CHECK_ROLE_TAG = 'contractforge:check-role';
