import { randomUUID } from 'node:crypto';
import { type ANCESTRY_ARGUMENTS, VIOLATED } from '../../plan/pipeline/execution';
import type { ProjectPlan } from '../../plan/project-plan';
import type { EvidenceStore } from '../evidence/evidence-store';
import { type JobStep, jobSteps, type Progress } from '../steps';
import { logViolation, probeAcceptance, recordVerdict } from './acceptance';
import { assertRunnable } from './refusal';
import { type JobOutcome, outcomeOf, type ProjectRun, projectRun, type StepResult, skippedStep } from './results';
import { schedule } from './scheduler';

/** Ties the runs of one pipeline run together in the evidence. */
export type Ancestry = Readonly<Record<keyof typeof ANCESTRY_ARGUMENTS, string>>;

/**
 * Runs one job to its end, on Glue or on local Spark. It limits its own concurrency. `cutShort` marks a run that timed
 * out or was stopped, which is never the failure that a step expects.
 */
export type JobRunner = (step: JobStep, ancestry: Ancestry) => Promise<JobOutcome & { readonly cutShort?: boolean }>;

export interface RunOptions {
  /** Run only these steps, still in dependency order. Default: all. */
  readonly steps?: readonly string[];
  /** Let a step with `expected_result: failed` fail without failing the run. Its dependants are still skipped. */
  readonly acceptExpectedFailures?: boolean;
  readonly onProgress?: Progress;
}

/** Runs a project from this process. A failure skips its dependants and lets every other step finish. */
export async function runSteps(
  plan: ProjectPlan,
  runJob: JobRunner,
  store: EvidenceStore,
  options: RunOptions = {},
): Promise<ProjectRun> {
  assertRunnable(plan, options.steps);
  const { onProgress } = options;
  const id = runName(plan);
  const ancestry = { master_job_id: plan.name, master_run_id: id, parent_run_id: id, run_group_id: id };
  const chosen = new Map(jobSteps(plan, options.steps).map((step) => [step.name, step]));
  const results = new Map<string, StepResult>();

  async function runStep(step: JobStep): Promise<StepResult> {
    const { cutShort, ...outcome } = await runJob(step, ancestry);
    const result = { name: step.name, ...outcome };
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

  await schedule(plan.steps, async ({ name }, clear) => {
    const step = chosen.get(name);
    // A step that was not chosen still links the steps before and after it.
    if (!step) return clear;
    // A job that could not be started or watched has not failed in the way that anyone expected.
    const unfinished = (error: Error) => ({ name, ...outcomeOf({ status: 'FAILED', error_message: error.message }) });
    const result = clear ? await runStep(step).catch(unfinished) : skippedStep(name, 'upstream_failed');
    results.set(name, result);
    onProgress?.(`${name}: ${describe(result)}`);
    return clear && ['SUCCESS', 'SKIPPED', 'DRY_RUN'].includes(result.status);
  });
  return projectRun(
    id,
    [...chosen.keys()].flatMap((name) => results.get(name) ?? []),
  );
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
