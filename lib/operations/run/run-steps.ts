import { randomUUID } from 'node:crypto';
import { batchSteps } from '../../plan/pipeline/batches';
import { VIOLATED } from '../../plan/pipeline/execution';
import type { ProjectPlan, StepPlan } from '../../plan/project-plan';
import type { EvidenceStore } from '../evidence/evidence-store';
import { type JobStep, jobSteps, type Progress } from '../steps';
import { logViolation, probeAcceptance, recordVerdict } from './acceptance';
import { assertRunnable } from './refusal';
import { outcomeOf, type ProjectRun, projectRun, type StepResult, skippedStep } from './results';
import { type JobRunner, runBatch, type Shortcuts, type StepEnd } from './run-batch';
import { schedule } from './scheduler';

export interface RunOptions {
  /** Run only these steps, still in dependency order. Default: all. */
  readonly steps?: readonly string[];
  /** Let a step with `expected_result: failed` fail without failing the run. Its dependants are still skipped. */
  readonly acceptExpectedFailures?: boolean;
  /** Start every job, though the check finds that it could change nothing. */
  readonly force?: boolean;
  readonly onProgress?: Progress;
}

/** Runs a project from this process. A failure skips its dependants and lets every other step finish. */
export async function runSteps(
  plan: ProjectPlan,
  runJob: JobRunner,
  store: EvidenceStore,
  options: RunOptions & { readonly shortcuts?: Shortcuts } = {},
): Promise<ProjectRun> {
  assertRunnable(plan, options.steps);
  const { onProgress } = options;
  const id = runName(plan);
  const ancestry = { master_job_id: plan.name, master_run_id: id, parent_run_id: id, run_group_id: id };
  const chosen = new Map(jobSteps(plan, options.steps).map((step) => [step.name, step]));
  const results = new Map<string, StepResult>();

  async function judge(step: JobStep, { cutShort, idle, ...outcome }: StepEnd): Promise<StepResult> {
    const result = { name: step.name, ...outcome, job_started: !idle };
    const expected = step.expectedResult === 'failed';
    if (result.status === 'FAILED') {
      return expected && !cutShort && options.acceptExpectedFailures
        ? { ...result, status: 'EXPECTED_FAILURE' }
        : result;
    }
    if (expected) onProgress?.(`${step.name}: was expected to fail, and did not`);
    return accept(step, result);
  }

  async function accept(step: JobStep, result: StepResult): Promise<StepResult> {
    if (!step.acceptance) return result;
    let probed = result;
    try {
      const acceptance = await probeAcceptance(step.name, step.acceptance, store.engine, onProgress);
      probed = { ...result, acceptance, status: acceptance.status === VIOLATED ? VIOLATED : result.status };
      await recordVerdict(store, step, acceptance, { run_id: result.run_id, master_run_id: id });
      await logViolation(step.acceptance, acceptance);
      return probed;
    } catch (error) {
      const what = probed.acceptance ? 'The acceptance verdict was not recorded' : 'The acceptance probe failed';
      const status = probed.status === VIOLATED ? VIOLATED : 'FAILED';
      return { ...probed, status, error_message: `${what}: ${(error as Error).message}` };
    }
  }

  // Whether each step's dependants may run. A step that was not chosen still links the steps before and after it.
  const cleared = new Map<string, boolean>();
  const isClear = ({ dependsOn }: StepPlan) => dependsOn.every((name) => cleared.get(name) !== false);
  const steps = options.shortcuts ? plan.steps : plan.steps.map((step) => ({ ...step, sharedJob: undefined }));

  await schedule(batchSteps(steps), async (batch) => {
    for (const step of batch.steps) cleared.set(step.name, isClear(step));
    const [first, ...others] = batch.steps.filter(isClear).flatMap(({ name }) => chosen.get(name) ?? []);
    const context = { ...options, runJob, store, ancestry };
    let failure: Error | undefined;
    const ends =
      first &&
      (await runBatch([first, ...others], context).catch((error: Error): undefined => {
        failure = error;
      }));
    for (const member of batch.steps) {
      const { name } = member;
      const [step, clear] = [chosen.get(name), isClear(member)];
      cleared.set(name, clear);
      if (!step) continue;
      const end = ends?.get(name);
      const result = !clear
        ? skippedStep(name, 'upstream_failed')
        : end
          ? await judge(step, end)
          : unfinished(name, failure);
      results.set(name, result);
      onProgress?.(`${name}: ${describe(result)}`);
      cleared.set(name, clear && ['SUCCESS', 'SKIPPED', 'DRY_RUN'].includes(result.status));
    }
    return true;
  });
  return projectRun(
    id,
    [...chosen.keys()].flatMap((name) => results.get(name) ?? []),
  );
}

/** A job that could not be started or watched has not failed in the way that anyone expected. */
function unfinished(name: string, error: Error | undefined): StepResult {
  return { name, ...outcomeOf({ status: 'FAILED', error_message: error?.message }), job_started: false };
}

/** A new name for one run of a project, within the 80 characters of a Step Functions execution. */
export function runName(plan: ProjectPlan): string {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
  return `${plan.name.replace(/[^A-Za-z0-9-]+/g, '-').slice(0, 50)}-run-${time}-${randomUUID().slice(0, 8)}`;
}

function describe(result: StepResult): string {
  const counts = `${result.rows_read} read, ${result.rows_written} written, ${result.rows_quarantined} quarantined`;
  const detail = result.error_message ?? result.skip_reason ?? (result.rows_read === null ? null : counts);
  return detail ? `${result.status} (${detail})` : result.status;
}
