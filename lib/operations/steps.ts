import { suggestName } from '../contract/nearest';
import { evidenceName } from '../plan/names/names';
import type { ProjectPlan, StepJob, StepPlan } from '../plan/project-plan';
import { InvalidRequestError } from './invalid-request';

/** A step that the planner turned into a job. */
export type JobStep = StepPlan & { readonly job: StepJob };

/** Takes one line about a long operation. */
export type Progress = (line: string) => void;

/** The steps of these names, or all of them, in dependency order. */
export function selectSteps(plan: ProjectPlan, names?: readonly string[]): readonly StepPlan[] {
  if (!names?.length) return plan.steps;
  const known = plan.steps.map((step) => step.name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new InvalidRequestError(
      `Project ${plan.name} has no step named '${unknown}'. ${suggestName(unknown, known)}`,
    );
  }
  return plan.steps.filter((step) => names.includes(step.name));
}

/** Like `selectSteps`, without the steps that have no job. */
export function jobSteps(plan: ProjectPlan, names?: readonly string[]): JobStep[] {
  return selectSteps(plan, names).filter((step): step is JobStep => step.job !== undefined);
}

/** The Glue job that runs the step. Its run ids begin with `job.plan.job` even when that job is shared. */
export function glueJobName({ jobName, job }: JobStep): string {
  return jobName ?? job.plan.job;
}

/** The step's table as evidence rows name it. */
export function targetTable({ job }: JobStep): string {
  return evidenceName(job.plan.target);
}

/** The one that is named, or else the project's. A project has several unless its environment names one. */
export function evidenceDatabases(plan: ProjectPlan | undefined, named?: string): string[] {
  if (named !== undefined) return [named.toLowerCase()];
  return (plan?.databases ?? []).filter((database) => database.holdsEvidence).map((database) => database.name);
}
