import pLimit from 'p-limit';
import { ANCESTRY_ARGUMENTS } from '../../plan/pipeline/execution';
import type { ProjectPlan } from '../../plan/project-plan';
import { evidenceRunId, startGlueJob } from '../aws/glue-jobs';
import { lastAttempt } from '../aws/glue-retries';
import type { AwsSession } from '../aws/session';
import type { EvidenceStore } from '../evidence/evidence-store';
import { outcomeOf, type ProjectRun } from './results';
import { withRunEvidence } from './run-evidence';
import { type Ancestry, type JobRunner, type RunOptions, runSteps } from './run-steps';

/** At the default size, this many jobs take a fifth of the smallest default DPU quota. */
const MAX_JOBS_AT_ONCE = 50;

/** Runs a deployed project by starting its Glue jobs from this process, without the state machine. */
export async function runDirect(
  plan: ProjectPlan,
  session: AwsSession,
  store: EvidenceStore,
  options: RunOptions = {},
): Promise<ProjectRun> {
  const run = await runSteps(plan, glueJobRunner(session), store, options);
  return withRunEvidence(run, store, options.onProgress);
}

function glueJobRunner(session: AwsSession): JobRunner {
  const limit = pLimit(MAX_JOBS_AT_ONCE);
  return (step, ancestry) =>
    limit(async () => {
      const { job } = step.job.plan;
      const jobArguments = Object.entries(ANCESTRY_ARGUMENTS).map(([id, name]) => [
        name,
        ancestry[id as keyof Ancestry],
      ]);
      const id = await startGlueJob(session, job, Object.fromEntries(jobArguments));
      session.onProgress?.(`${step.name}: started Glue run ${id}`);
      const { Id, JobRunState, ErrorMessage } = await lastAttempt(session, job, id, step.job.glue.maxRetries);
      const run_id = evidenceRunId(job, Id);
      if (JobRunState === 'SUCCEEDED')
        return outcomeOf({ run_id, status: step.job.plan.run.dryRun ? 'DRY_RUN' : 'SUCCESS' });
      const error_message = ErrorMessage ?? `The run ended as ${JobRunState}.`;
      return { ...outcomeOf({ run_id, status: 'FAILED', error_message }), cutShort: JobRunState !== 'FAILED' };
    });
}
