import {
  DescribeExecutionCommand,
  type DescribeExecutionOutput,
  paginateGetExecutionHistory,
  SFNClient,
  StartExecutionCommand,
} from '@aws-sdk/client-sfn';
import {
  EXECUTION_ERRORS,
  type ExecutionInput,
  type ExecutionReport,
  REPORT_STATE,
} from '../../plan/pipeline/execution';
import type { ProjectPlan } from '../../plan/project-plan';
import { evidenceRunId } from '../aws/glue-jobs';
import type { AwsSession } from '../aws/session';
import { stateMachineArn } from '../aws/state-machine';
import { waitFor } from '../aws/wait';
import type { EvidenceStore } from '../evidence/evidence-store';
import { logViolation } from './acceptance';
import { assertRunnable } from './refusal';
import { outcomeOf, type ProjectRun, projectRun, type StepResult } from './results';
import { withRunEvidence } from './run-evidence';
import { type RunOptions, runName } from './run-steps';

export interface ExecutionOptions extends RunOptions {
  /** The name or ARN of an execution that didn't succeed. Runs what it left undone. */
  readonly resume?: string;
}

/** Starts a deployed project's state machine, and returns the execution's ARN. */
export async function startExecution(
  plan: ProjectPlan,
  session: AwsSession,
  options: ExecutionOptions = {},
): Promise<string> {
  assertRunnable(plan, options.steps);
  const sfn = session.client(SFNClient);
  const input: ExecutionInput = {
    steps: options.steps?.length ? options.steps : undefined,
    accept_expected_failures: options.acceptExpectedFailures ?? false,
    force: options.force || undefined,
    resume: options.resume,
  };
  // With a name, a start that the SDK repeats is still one execution.
  const { executionArn = '' } = await sfn.send(
    new StartExecutionCommand({
      stateMachineArn: await stateMachineArn(plan, session),
      name: runName(plan),
      input: JSON.stringify(input),
    }),
  );
  return executionArn;
}

/** Runs a deployed project through its state machine, and waits for the end. */
export async function runStateMachine(
  plan: ProjectPlan,
  session: AwsSession,
  store: EvidenceStore,
  options: ExecutionOptions = {},
): Promise<ProjectRun> {
  const executionArn = await startExecution(plan, session, options);
  options.onProgress?.(`Started ${executionArn}`);
  const ended = await waitFor<DescribeExecutionOutput>(`Execution ${executionArn}`, session, async () => {
    const found = await session.client(SFNClient).send(new DescribeExecutionCommand({ executionArn }));
    return found.status === 'RUNNING' ? { state: found.status } : { done: found };
  });
  const report = await reportOf(ended, session);
  if (report.status === 'SKIPPED') {
    throw new Error(`The execution ran nothing (${report.skip_reason}); try again when the one before it has ended.`);
  }
  const planned = new Map(plan.steps.map((step) => [step.name, step]));
  const steps: StepResult[] = [];
  for (const { name, status, job_run_id, skip_id, skip_reason, error, expected, acceptance } of report.steps) {
    const step = planned.get(name);
    const id = job_run_id ?? skip_id;
    const run_id = id && step?.job ? evidenceRunId(step.job.plan.job, id) : null;
    const accepted = status === 'FAILED' && expected && options.acceptExpectedFailures;
    const outcome = outcomeOf({ run_id, skip_reason, error_message: error });
    const shown = accepted ? 'EXPECTED_FAILURE' : skip_id && status === 'SUCCESS' ? 'SKIPPED' : status;
    steps.push({
      name,
      ...outcome,
      status: shown,
      job_started: job_run_id !== undefined,
      ...(acceptance && { acceptance }),
    });
    const unlogged = ({ message }: Error) =>
      options.onProgress?.(`warning: the violation of ${name} was not logged. ${message}`);
    if (acceptance) await logViolation(step?.acceptance, acceptance).catch(unlogged);
  }
  return withRunEvidence(projectRun(executionArn, steps), store, options.onProgress);
}

async function reportOf(execution: DescribeExecutionOutput, session: AwsSession): Promise<ExecutionReport> {
  const { executionArn, status, output, error, cause } = execution;
  if (status === 'SUCCEEDED') return JSON.parse(output ?? '');
  if (error !== EXECUTION_ERRORS.stepFailed && error !== EXECUTION_ERRORS.violated) {
    const reason = [error, cause].filter(Boolean).join(': ');
    throw new Error(`Execution ${executionArn} ended as ${status}${reason ? ` (${reason})` : ''}; see its history.`);
  }
  const report: ExecutionReport = JSON.parse(cause ?? '');
  if (!report.truncated) return report;
  const paging = { client: session.client(SFNClient) };
  for await (const { events = [] } of paginateGetExecutionHistory(paging, { executionArn, reverseOrder: true })) {
    const whole = events.find((event) => event.stateExitedEventDetails?.name === REPORT_STATE);
    if (whole?.stateExitedEventDetails?.output) return JSON.parse(whole.stateExitedEventDetails.output);
  }
  return report;
}
