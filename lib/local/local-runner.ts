import pLimit from 'p-limit';
import { runnerFiles } from '../constructs/assets/runner-files';
import { checkStep, digestOf } from '../operations/check/check-step';
import { ticketsOf } from '../operations/check/skipped-run';
import { outcomeOf } from '../operations/run/results';
import type { JobRunner, Shortcuts } from '../operations/run/run-batch';
import { glueJobName, jobSteps, type Progress } from '../operations/steps';
import { sharedPlan } from '../plan/pipeline/glue-jobs';
import type { ProjectPlan } from '../plan/project-plan';
import { LocalLake } from './local-lake';
import type { LocalSpark } from './local-spark';

export interface LocalRunner {
  readonly runJob: JobRunner;
  readonly shortcuts: Shortcuts;
}

/** Runs a project's jobs on local Spark, one at a time. A shared job runs its own steps side by side, as on Glue. */
export function localRunner(spark: LocalSpark, plan: ProjectPlan | undefined, onProgress?: Progress): LocalRunner {
  const inTurn = pLimit(1);
  const lake = new LocalLake(spark);
  let runner: string | undefined;
  return {
    runJob: (step, ancestry, verdicts = []) =>
      inTurn(async () => {
        onProgress?.(`${step.name}: running`);
        return outcomeOf(await spark.runJob(step.job.plan, ancestry, verdicts[0]?.ticket));
      }),
    shortcuts: {
      check(steps, force) {
        runner ??= digestOf(runnerFiles());
        const verdicts = steps.flatMap(({ check, job }) => {
          const digest = digestOf([job.plan, job.glue.version, runner]);
          return check ? checkStep(lake, { check, plan: digest, force, now: new Date() }) : [];
        });
        return Promise.all(verdicts);
      },
      runShared: (steps, ancestry, verdicts) =>
        inTurn(async () => {
          onProgress?.(`${steps.map(({ name }) => name).join(', ')}: running in ${steps[0].sharedJob}`);
          const all = plan ? jobSteps(plan).filter((step) => glueJobName(step) === glueJobName(steps[0])) : steps;
          const chosen = steps.map(({ job }) => job.plan.job);
          const ends = await spark.runShared(sharedPlan(all), chosen, ancestry, ticketsOf(verdicts));
          return new Map(
            Object.entries(ends).map(([name, { outcome, run }]) => [
              name,
              { ...outcomeOf(run ?? { status: 'FAILED', error_message: outcome.error }), idle: 'skipped' in outcome },
            ]),
          );
        }),
    },
  };
}
