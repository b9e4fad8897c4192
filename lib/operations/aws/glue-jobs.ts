import {
  GetJobCommand,
  GetJobRunCommand,
  GetJobRunsCommand,
  GlueClient,
  type GlueServiceException,
  type Job,
  type JobRun,
  paginateGetJobRuns,
  StartJobRunCommand,
} from '@aws-sdk/client-glue';
import { ANCESTRY_ARGUMENTS } from '../../plan/pipeline/execution';
import { type AwsError, isAwsError, unlessMissing } from './errors';
import type { AwsSession } from './session';
import { waitFor } from './wait';

const ENDED = ['SUCCEEDED', 'FAILED', 'STOPPED', 'TIMEOUT', 'ERROR', 'EXPIRED'];
const BUSY = 'ConcurrentRunsExceededException';
const MAX_PAGE_RUNS = 200;

export function hasEnded(run: JobRun): boolean {
  return ENDED.includes(run.JobRunState ?? '');
}

/** The id under which a Glue run's evidence is recorded. */
export function evidenceRunId(jobName: string, glueRunId: string | undefined): string {
  return `${jobName}:${glueRunId}`;
}

/** Starts a job and returns Glue's id for the run. While the job is busy, it keeps trying for the wait budget. */
export function startGlueJob(
  session: AwsSession,
  jobName: string,
  jobArguments: Readonly<Record<string, string>> = {},
): Promise<string> {
  const start = new StartJobRunCommand({ JobName: jobName, Arguments: { ...jobArguments } });
  return waitFor<string>(`Glue job ${jobName}`, session, async () => {
    try {
      return { done: (await session.client(GlueClient).send(start)).JobRunId ?? '' };
    } catch (error) {
      if (!isAwsError(error, BUSY, 'ThrottlingException')) throw error;
      const ours = await alreadyStarted(session, jobName, jobArguments, error);
      return ours ? { done: ours } : { state: `waiting to start (${error.code})` };
    }
  });
}

/** StartJobRun has no idempotency token: when an answer is lost and the SDK repeats the call, the busy run is our own. */
async function alreadyStarted(
  session: AwsSession,
  JobName: string,
  jobArguments: Readonly<Record<string, string>>,
  refusal: AwsError,
): Promise<string | undefined> {
  const name = ANCESTRY_ARGUMENTS.master_run_id;
  const repeated = ((refusal.cause as GlueServiceException).$metadata.attempts ?? 1) > 1;
  if (!repeated || refusal.code !== BUSY || jobArguments[name] === undefined) return undefined;
  const { JobRuns = [] } = await session.client(GlueClient).send(new GetJobRunsCommand({ JobName, MaxResults: 5 }));
  return JobRuns.find((run) => !hasEnded(run) && run.Arguments?.[name] === jobArguments[name])?.Id;
}

export async function glueJobRun(session: AwsSession, jobName: string, runId: string): Promise<JobRun> {
  // Takes the id as evidence spells it, too.
  const RunId = runId.startsWith(`${jobName}:`) ? runId.slice(jobName.length + 1) : runId;
  return (await session.client(GlueClient).send(new GetJobRunCommand({ JobName: jobName, RunId }))).JobRun ?? {};
}

/** Returns the run once it has ended, in whatever state. */
export function waitForGlueJob(session: AwsSession, jobName: string, runId: string): Promise<JobRun> {
  return waitFor<JobRun>(`Glue run ${runId} of ${jobName}`, session, async () => {
    const run = await glueJobRun(session, jobName, runId);
    return hasEnded(run) ? { done: run } : { state: run.JobRunState ?? 'STARTING' };
  });
}

/** A job's runs, from `since` on. Undefined if there is no such job. */
export function glueJobRuns(session: AwsSession, jobName: string, since = new Date(0)): Promise<JobRun[] | undefined> {
  const list = async () => {
    const paging = { client: session.client(GlueClient), pageSize: MAX_PAGE_RUNS };
    const runs: JobRun[] = [];
    for await (const { JobRuns = [] } of paginateGetJobRuns(paging, { JobName: jobName })) {
      const recent = JobRuns.filter((run) => !run.StartedOn || run.StartedOn >= since);
      runs.push(...recent);
      // Glue lists the newest run first.
      if (recent.length < JobRuns.length) break;
    }
    return runs;
  };
  return unlessMissing(list());
}

/** The job as deployed, if it is. */
export async function glueJob(session: AwsSession, jobName: string): Promise<Job | undefined> {
  return (await unlessMissing(session.client(GlueClient).send(new GetJobCommand({ JobName: jobName }))))?.Job;
}

export type JobRunSummary = ReturnType<typeof describeGlueRun>;

/** What the commands show of a run. Its arguments are left out, since they may hold anything. */
export function describeGlueRun(jobName: string, run: JobRun) {
  return {
    job_name: jobName,
    run_id: run.Id ?? null,
    state: run.JobRunState ?? null,
    ended: hasEnded(run),
    started_on: run.StartedOn?.toISOString() ?? null,
    completed_on: run.CompletedOn?.toISOString() ?? null,
    execution_seconds: run.ExecutionTime ?? null,
    dpu_seconds: run.DPUSeconds ?? null,
    error_message: run.ErrorMessage ?? null,
  };
}
