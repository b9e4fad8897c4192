import {
  type Contract,
  type Data,
  isMap,
  type LoadedProject,
  type LockedStep,
  loadProject,
  orderedRecord,
} from '../../contract';
import { REDACTED } from '../../job-plan';
import { readLock } from '../columns/lock';
import { checkCredentials } from '../placeholders/credentials';
import { type PlanOptions, planProject } from '../plan-project';
import type { ProjectPlan, StepPlan } from '../project-plan';

export interface StepVersion {
  /** Present even if the planner refuses it, since a refused change still needs explaining. */
  readonly contract?: Contract;
  readonly plan: StepPlan;
  /** Its entry in the column lock. */
  readonly locked?: LockedStep;
}

/** One side of a comparison. */
export interface ProjectVersion {
  readonly options: PlanOptions;
  readonly loaded: LoadedProject;
  readonly plan: ProjectPlan;
  readonly steps: ReadonlyMap<string, StepVersion>;
}

export function readVersion(options: PlanOptions): ProjectVersion {
  const loaded = loadProject(options);
  const plan = planProject(options);
  const lock = readLock(loaded);
  const byName = new Map(loaded.steps.map((step) => [step.name, step]));
  const steps = plan.steps.flatMap((planned) => {
    const step = byName.get(planned.name);
    return step
      ? [[step.name, { contract: step.contract?.value, plan: planned, locked: lock?.steps.get(step.name) }] as const]
      : [];
  });
  return { options, loaded, plan, steps: new Map(steps) };
}

/** Gives a function that blanks out the literal credentials of these models. A diff is posted where many read it. */
export function credentialFilter(...models: unknown[]): (value: Data) => Data {
  const credentials = models.flatMap((model) => checkCredentials(model, () => undefined));
  const clean = (value: Data): Data => {
    if (Array.isArray(value)) return value.map(clean);
    if (isMap(value)) return orderedRecord(Object.entries(value).map(([key, item]) => [key, clean(item)] as const));
    return credentials.some((credential) => String(value).includes(credential)) ? REDACTED : value;
  };
  return credentials.length === 0 ? (value) => value : clean;
}
