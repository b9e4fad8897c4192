import type { JobRun } from '@aws-sdk/client-glue';
import pLimit from 'p-limit';
import { type SharedOutcome, STEPS_ARGUMENT } from '../../job-plan';
import { encodeArgument } from '../../plan/glue/job-arguments';
import { ANCESTRY_ARGUMENTS } from '../../plan/pipeline/execution';
import type { ProjectPlan } from '../../plan/project-plan';
import { evidenceRunId, startGlueJob } from '../aws/glue-jobs';
import { lastAttempt } from '../aws/glue-retries';
import type { AwsSession } from '../aws/session';
import type { Verdict } from '../check/check-step';
import { DeployedJob, ticketArguments } from '../check/deployed-job';
import type { Ancestry } from '../check/skipped-run';
import type { EvidenceStore } from '../evidence/evidence-store';
import { glueJobName, type JobStep } from '../steps';
import { outcomeOf, type ProjectRun } from './results';
import type { JobRunner, Shortcuts, StepEnd, Steps } from './run-batch';
import { withRunEvidence } from './run-evidence';
import { type RunOptions, runSteps } from './run-steps';

/** At the default size, this many jobs take a fifth of the smallest default DPU quota. */
const MAX_JOBS_AT_ONCE = 50;

/** Runs a deployed project by starting its Glue jobs from this process, without the state machine. */
export async function runDirect(
  plan: ProjectPlan,
  session: AwsSession,
  store: EvidenceStore,
  options: RunOptions = {},
): Promise<ProjectRun> {
  const limit = pLimit(MAX_JOBS_AT_ONCE);
  const deployed = ([step]: Steps) => DeployedJob.load(session, glueJobName(step));
  const runJob: JobRunner = async (step, ancestry, verdicts = []) =>
    endOf(step, await limit(() => runOnGlue(session, [step], ancestry, verdicts)));
  const shortcuts: Shortcuts = {
    check: (steps, force) => limit(async () => (await deployed(steps)).check(idsOf(steps), force)),
    skipping: async (steps, verdicts) => (await deployed(steps)).markFresh(verdicts),
    async runShared(steps, ancestry, verdicts) {
      const run = await limit(() => runOnGlue(session, steps, ancestry, verdicts));
      const outcomes = await deployed(steps)
        .then((job) => job.outcomes(idsOf(steps), run.Id ?? ''))
        .catch(
          ({ message }: Error) => void options.onProgress?.(`warning: each step counts as its job did. ${message}`),
        );
      return new Map(steps.map((step) => [step.name, endOf(step, run, outcomes?.[step.job.plan.job])]));
    },
  };
  const run = await runSteps(plan, runJob, store, { ...options, shortcuts });
  return withRunEvidence(run, store, options.onProgress);
}

function idsOf(steps: Steps): string[] {
  return steps.map(({ job }) => job.plan.job);
}

async function runOnGlue(session: AwsSession, steps: Steps, ancestry: Ancestry, verdicts: readonly Verdict[]) {
  const [first] = steps;
  const ids = Object.entries(ANCESTRY_ARGUMENTS).map(([id, name]) => [name, ancestry[id as keyof Ancestry]]);
  const id = await startGlueJob(session, glueJobName(first), {
    ...Object.fromEntries(ids),
    ...ticketArguments(verdicts),
    ...(first.sharedJob !== undefined && { [STEPS_ARGUMENT]: encodeArgument(idsOf(steps)) }),
  });
  session.onProgress?.(`${steps.map(({ name }) => name).join(', ')}: started Glue run ${id}`);
  return lastAttempt(session, glueJobName(first), id, first.job.glue.maxRetries);
}

/** A step of a shared job ends as the whole run did, unless it has an outcome of its own. */
function endOf({ job: { plan } }: JobStep, { Id, JobRunState, ErrorMessage }: JobRun, own?: SharedOutcome): StepEnd {
  const run_id = evidenceRunId(plan.job, Id);
  if (own) {
    const status = own.status === 'UPSTREAM_FAILED' ? 'FAILED' : own.status;
    const outcome = outcomeOf({ run_id, status, skip_reason: own.skipped, error_message: own.error });
    return { ...outcome, idle: own.skipped !== undefined };
  }
  if (JobRunState === 'SUCCEEDED') return outcomeOf({ run_id, status: plan.run.dryRun ? 'DRY_RUN' : 'SUCCESS' });
  const error_message = ErrorMessage ?? `The run ended as ${JobRunState}.`;
  return { ...outcomeOf({ run_id, status: 'FAILED', error_message }), cutShort: JobRunState !== 'FAILED' };
}
