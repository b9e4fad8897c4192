import { daysAgo, runHistorySql } from '../../evidence';
import { serializeJobPlan } from '../../job-plan';
import type { ProjectPlan } from '../../plan/project-plan';
import type { EvidenceStore } from '../evidence/evidence-store';
import type { Row } from '../evidence/sql-engine';
import { type JobStep, jobSteps, targetTable } from '../steps';

export interface PerformanceOptions {
  readonly steps?: readonly string[];
  /** @default 30 */
  readonly lookbackDays?: number;
  /** The newest runs to report for each step. @default 10 */
  readonly limit?: number;
}

export interface StepPerformance {
  readonly name: string;
  readonly target_table: string;
  readonly mode: string;
  /** As planned now. Each run has the settings that it ran with, once its cost is recorded. */
  readonly glue_version: string;
  readonly worker_type: string;
  readonly number_of_workers: number;
  /** Jobs share one runner, so the plan is the only thing generated for a contract. */
  readonly job_plan_bytes: number;
  /** Newest first. */
  readonly runs: readonly Row[];
}

export interface PerformanceReport {
  readonly since: string;
  readonly steps: readonly StepPerformance[];
  readonly statement: string;
}

export async function performanceReport(
  plan: ProjectPlan,
  store: EvidenceStore,
  options: PerformanceOptions = {},
): Promise<PerformanceReport> {
  const steps = jobSteps(plan, options.steps);
  const scope = { since: daysAgo(options.lookbackDays ?? 30), targets: steps.map(targetTable) };
  const statement = runHistorySql(await store.view(), scope, options.limit ?? 10);
  const runs = new Map<unknown, Row[]>(scope.targets.map((target) => [target, []]));
  for (const { target_table, ...run } of await store.engine.query(statement)) runs.get(target_table)?.push(run);
  return {
    since: scope.since,
    steps: steps.map((step) => profile(step, runs.get(targetTable(step)) ?? [])),
    statement,
  };
}

function profile(step: JobStep, runs: readonly Row[]): StepPerformance {
  const { plan, glue } = step.job;
  // A keyed write fails on a repeated key, so the rows that passed quality are as many as the keys.
  const cardinality = (run: Row) =>
    plan.write.keys.length > 0 && run.status !== 'FAILED' && run.rows_read !== null
      ? Number(run.rows_read) - Number(run.rows_quarantined)
      : null;
  return {
    name: step.name,
    target_table: targetTable(step),
    mode: plan.write.mode,
    glue_version: glue.version,
    worker_type: glue.workerType,
    number_of_workers: glue.numberOfWorkers,
    job_plan_bytes: Buffer.byteLength(serializeJobPlan(plan)),
    runs: runs.map((run) => ({ ...run, merge_key_cardinality: cardinality(run) })),
  };
}
