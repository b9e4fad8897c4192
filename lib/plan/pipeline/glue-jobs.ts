import { byKey } from '../../contract';
import { JOB_PLAN_FORMAT, type SharedPlan, serializeJobPlan } from '../../job-plan';
import { MAX_TIMEOUT_MINUTES } from '../glue/settings';
import type { GlueSettings, ProjectPlan, StepJob, StepPlan } from '../project-plan';

type Member = StepPlan & { readonly job: StepJob };

/** One Glue job: a step's own, or one that steps share. */
export interface GlueJobPlan {
  readonly name: string;
  /** Dependencies first. */
  readonly steps: readonly [Member, ...Member[]];
  readonly glue: GlueSettings;
}

/** A project's Glue jobs, by name. */
export function glueJobs({ steps }: Pick<ProjectPlan, 'steps'>): GlueJobPlan[] {
  const byName = new Map<string, [Member, ...Member[]]>();
  for (const step of steps.filter((each): each is Member => each.job !== undefined)) {
    const name = step.jobName ?? step.job.plan.job;
    byName.set(name, [...(byName.get(name) ?? []), step] as [Member, ...Member[]]);
  }
  return [...byName].sort(byKey).map(([name, members]) => {
    const minutes = members.reduce((sum, { job }) => sum + job.glue.timeoutMinutes, 0);
    const glue = { ...members[0].job.glue, timeoutMinutes: Math.min(minutes, MAX_TIMEOUT_MINUTES) };
    return { name, steps: members, glue };
  });
}

export function sharedPlan(steps: readonly Member[]): SharedPlan {
  const names = new Set(steps.map(({ name }) => name));
  return {
    format: JOB_PLAN_FORMAT,
    kind: 'shared',
    steps: steps.map(({ name, dependsOn, job }) => ({
      name,
      dependsOn: dependsOn.filter((other) => names.has(other)),
      plan: job.plan,
    })),
  };
}

/** The text that the job's runner executes. */
export function planText({ steps }: GlueJobPlan): string {
  return serializeJobPlan(steps[0].sharedJob === undefined ? steps[0].job.plan : sharedPlan(steps));
}
