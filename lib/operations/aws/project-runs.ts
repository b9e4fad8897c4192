import type { JobRun } from '@aws-sdk/client-glue';
import { STEP_ARGUMENT, STEPS_ARGUMENT } from '../../job-plan';
import { decodeArgument } from '../../plan/glue/job-arguments';
import { type GlueJobPlan, glueJobs } from '../../plan/pipeline/glue-jobs';
import type { ProjectPlan } from '../../plan/project-plan';
import type { PlatformRun } from '../evidence/audit';
import { type JobStep, targetTable } from '../steps';
import { evidenceRunId, glueJobRuns, hasEnded } from './glue-jobs';
import { mapCalls } from './map-calls';
import type { AwsSession } from './session';

/** The runs that Glue remembers for a project's jobs, from `since` on. A shared job's counts once for each of its steps. */
export async function projectGlueRuns(plan: ProjectPlan, session: AwsSession, since: Date): Promise<PlatformRun[]> {
  const perJob = await mapCalls(glueJobs(plan), async (job) =>
    ((await glueJobRuns(session, job.name, since)) ?? []).flatMap((run) => {
      // After a failure, a step that waits for another of the job may never have begun.
      const began = ({ dependsOn }: JobStep) =>
        run.JobRunState === 'SUCCEEDED' || !job.steps.some(({ name }) => dependsOn.includes(name));
      return stepsOfRun(job, run)
        .filter((step, at) => at === 0 || began(step))
        .map((step) => ({
          run_id: evidenceRunId(step.job.plan.job, run.Id),
          target_table: targetTable(step),
          state: run.JobRunState ?? 'UNKNOWN',
          ended: hasEnded(run),
        }));
    }),
  );
  return perJob.flat();
}

/** The steps that a run of the job was started for. */
export function stepsOfRun({ steps }: GlueJobPlan, { Arguments = {} }: JobRun): readonly JobStep[] {
  const [only, listed] = [Arguments[STEP_ARGUMENT], Arguments[STEPS_ARGUMENT]];
  if (steps[0].sharedJob === undefined) return steps;
  if (only !== undefined) return steps.filter(({ name }) => name === only);
  return listed ? steps.filter(({ job }) => decodeArgument<string[]>(listed).includes(job.plan.job)) : steps;
}
