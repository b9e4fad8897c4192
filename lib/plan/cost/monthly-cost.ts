import { skipsWhenIdle } from '../check/plan-check';
import { type GlueJobPlan, glueJobs } from '../pipeline/glue-jobs';
import type { ProjectPlan, StepPlan } from '../project-plan';
import { HOURS_IN_A_MONTH, startsInAMonth } from '../schedule/starts';
import { dpusPerWorker, listPrice } from './pricing';

/** What a schedule's ingestion jobs can cost in a month, at list prices. */
export interface MonthlyCost {
  readonly starts: number;
  /** Nothing arrives, so only the jobs that can't be skipped run, each for Glue's minimum of a minute. */
  readonly least_usd: number;
  /** Every start has input for every job, and each takes that minute. */
  readonly busy_usd: number;
  /** Every attempt runs until its timeout. */
  readonly most_usd: number;
}

export function monthlyCost(plan: Pick<ProjectPlan, 'steps' | 'schedule'>): MonthlyCost {
  const starts = plan.schedule?.enabled ? startsInAMonth(plan.schedule.expression) : 0;
  const jobs = starts > 0 ? glueJobs(plan) : [];
  const runsOf = (steps: readonly StepPlan[]): number =>
    Math.max(
      0,
      ...steps.map(({ check }) => Math.min(starts, (HOURS_IN_A_MONTH * 3600) / (check?.atMostEverySeconds ?? 1))),
    );
  // A job has one run at a time, so it can't be billed for more hours than the month has.
  const total = (minutes: (job: GlueJobPlan) => number): number =>
    Number(jobs.reduce((sum, job) => sum + Math.min(minutes(job) / 60, HOURS_IN_A_MONTH) * hourly(job), 0).toFixed(2));
  return {
    starts: Math.round(starts),
    least_usd: total(({ steps }) => runsOf(steps.filter((step) => !skipsWhenIdle(step)))),
    busy_usd: total(({ steps }) => runsOf(steps)),
    // `at_most_every` counts from a success, so it doesn't hold back a job that keeps failing.
    most_usd: total(({ glue }) => starts * glue.timeoutMinutes * (1 + glue.maxRetries)),
  };
}

function hourly({ glue }: GlueJobPlan): number {
  const price = listPrice(glue.version, glue.flex ? 'FLEX' : 'STANDARD', glue.workerType);
  return (dpusPerWorker(glue.workerType) ?? 1) * glue.numberOfWorkers * price;
}

/** One sentence for people. With `before`, each figure that moved is shown with its old value. */
export function describeCost(cost: MonthlyCost, before = cost): string {
  const usd = (key: keyof MonthlyCost): string =>
    `${cost[key].toFixed(2)} USD${before[key] === cost[key] ? '' : ` (was ${before[key].toFixed(2)})`}`;
  return (
    `Glue in a month of ${cost.starts} starts: at least ${usd('least_usd')}, ${usd('busy_usd')} if every job runs for ` +
    `a minute each time, and at most ${usd('most_usd')} if every run times out.`
  );
}
