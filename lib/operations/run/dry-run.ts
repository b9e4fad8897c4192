import { dpusPerWorker, listPrice, rounded, STANDARD_DPU_HOUR_USD } from '../../plan/cost/pricing';
import type { ProjectPlan, StepPlan } from '../../plan/project-plan';
import { selectSteps } from '../steps';

export interface DryRunOptions {
  readonly steps?: readonly string[];
  readonly dpuHourUsd?: number;
  /** Leave out each job's settings. */
  readonly summaryOnly?: boolean;
}

export type DryRun = ReturnType<typeof dryRun>;

/** What a run would start, and the most that its Glue jobs can cost: every worker, until every attempt times out. */
export function dryRun(plan: ProjectPlan, options: DryRunOptions = {}) {
  const price = options.dpuHourUsd ?? STANDARD_DPU_HOUR_USD;
  const steps = selectSteps(plan, options.steps).map((step) => ({
    name: step.name,
    contract: step.files[0] ?? null,
    depends_on: step.dependsOn,
    expected_result: step.expectedResult,
    planning_status: step.status,
    warning_codes: codes(step, false),
    blocker_codes: codes(step, true),
    job_name: step.jobName ?? null,
    runnable: step.job !== undefined && step.status !== 'REVIEW_REQUIRED',
    max_cost_usd: rounded(maxDpuHours(step) * (options.dpuHourUsd ?? highestPrice(step))),
    ...(!options.summaryOnly && { glue: step.job?.glue ?? null }),
  }));
  return {
    project: plan.projectFile,
    environment: plan.environmentFile ?? null,
    environment_key: plan.environmentKey,
    dry_run: true,
    dpu_hour_usd: price,
    cost_ceiling_usd: rounded(steps.reduce((sum, step) => sum + step.max_cost_usd, 0)),
    steps,
  };
}

/** Throws if a run could cost more than `limitUsd`. */
export function assertAffordable(run: DryRun, limitUsd: number | undefined): void {
  if (limitUsd === undefined || run.cost_ceiling_usd <= limitUsd) return;
  throw new Error(
    `This run could cost ${run.cost_ceiling_usd} USD, above the limit of ${limitUsd} USD; ` +
      'lower `timeout_minutes` or `number_of_workers`, choose steps with --step, or raise --max-estimated-cost-usd.',
  );
}

/** A ceiling takes no discount, but R workers cost more than the standard price. */
function highestPrice({ job }: StepPlan): number {
  return listPrice(undefined, undefined, job?.glue.workerType);
}

function maxDpuHours({ name, job }: StepPlan): number {
  if (!job) return 0;
  const { workerType, numberOfWorkers, timeoutMinutes, maxRetries } = job.glue;
  const dpus = dpusPerWorker(workerType);
  if (dpus === undefined)
    throw new Error(`Step ${name} has no cost ceiling: the size of a ${workerType} is not known.`);
  return (dpus * numberOfWorkers * timeoutMinutes * (1 + maxRetries)) / 60;
}

function codes(step: StepPlan, blockers: boolean): string[] {
  const findings = step.findings.filter((finding) => (finding.severity === 'blocker') === blockers);
  return [...new Set(findings.map((finding) => finding.code))];
}
