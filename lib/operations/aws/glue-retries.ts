import { setTimeout as sleep } from 'node:timers/promises';
import { GetJobRunsCommand, GlueClient, type JobRun } from '@aws-sdk/client-glue';
import { GLUE_RETRIES } from '../../plan/pipeline/execution';
import { waitForGlueJob } from './glue-jobs';
import type { AwsSession } from './session';

/** Waits for a run, and for the attempts that Glue adds by itself under `max_retries`. Returns the last of them. */
export async function lastAttempt(session: AwsSession, job: string, runId: string, retries: number): Promise<JobRun> {
  const run = { ...(await waitForGlueJob(session, job, runId)), Id: runId };
  const retried = retries > 0 && GLUE_RETRIES.afterStates.includes(run.JobRunState ?? '');
  const next = retried ? await nextAttempt(session, job, runId) : undefined;
  return next ? lastAttempt(session, job, next, retries - 1) : run;
}

async function nextAttempt(session: AwsSession, JobName: string, runId: string): Promise<string | undefined> {
  const origin = (id = '') => id.split('_attempt_')[0];
  for (let polls = 0; polls < GLUE_RETRIES.quietPolls; polls++) {
    await sleep(session.pollSeconds * 1000);
    const { JobRuns = [] } = await session.client(GlueClient).send(new GetJobRunsCommand({ JobName, MaxResults: 20 }));
    const latest = JobRuns.find(({ Id, PreviousRunId }) => origin(Id) === origin(runId) || PreviousRunId === runId);
    if (latest && latest.Id !== runId) return latest.Id;
  }
  return undefined;
}
