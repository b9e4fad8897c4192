import type { JobRun } from '@aws-sdk/client-glue';
import { DPU_SECONDS, daysAgo, runCostSql } from '../../evidence';
import { dpusPerWorker } from '../../plan/cost/pricing';
import { type GlueJobPlan, glueJobs } from '../../plan/pipeline/glue-jobs';
import type { ProjectPlan } from '../../plan/project-plan';
import { evidenceRunId, glueJobRun, glueJobRuns, hasEnded } from '../aws/glue-jobs';
import { mapCalls } from '../aws/map-calls';
import { stepsOfRun } from '../aws/project-runs';
import type { AwsSession } from '../aws/session';
import type { EvidenceStore } from '../evidence/evidence-store';
import { InvalidRequestError } from '../invalid-request';
import { type JobStep, targetTable } from '../steps';
import { sharesOf } from './shares';

export interface CostOptions {
  /** @default - every job of the project */
  readonly jobName?: string;
  /** Glue's id for one run of that job. @default - every run that Glue remembers */
  readonly runId?: string;
}

export interface CostRecord {
  readonly run_id: string;
  readonly target_table: string;
  readonly status: 'RECORDED' | 'ALREADY_RECORDED' | 'NO_COST_SIGNAL' | 'STILL_RUNNING';
  readonly dpu_seconds: number | null;
  /** Glue reports DPU-seconds only for FLEX and auto scaling; for other runs they come from time and workers. */
  readonly computed: boolean;
}

/** Longer than Glue remembers a run. */
const REMEMBERED_DAYS = 400;

/** Error texts are left out: Glue doesn't redact them, and the errors table has them. */
const PAYLOAD_FIELDS = [
  'Attempt',
  'CompletedOn',
  'DPUSeconds',
  'ExecutionClass',
  'ExecutionTime',
  'GlueVersion',
  'Id',
  'JobName',
  'JobRunState',
  'MaxCapacity',
  'NumberOfWorkers',
  'StartedOn',
  'TriggerName',
  'WorkerType',
] as const;

/** Records the DPU-seconds of each finished run that has none recorded, a shared job's by step. Repeating it adds nothing. */
export async function recordGlueCost(
  plan: ProjectPlan,
  session: AwsSession,
  store: EvidenceStore,
  options: CostOptions = {},
): Promise<CostRecord[]> {
  const jobs = chosenJobs(plan, options);
  const found = await mapCalls(jobs, async (job) => ({ job, runs: await runsOf(session, job, options.runId) }));
  if (found.every(({ runs }) => !runs)) {
    throw new Error(
      'None of these jobs exists in Glue; deploy with `npx cdk deploy`, and check --region and --environment-key.',
    );
  }
  const view = await store.view();
  const targets = (some: readonly GlueJobPlan[]) =>
    view.targetIn(
      'target_table',
      some.flatMap(({ steps }) => steps.map(targetTable)),
    );
  const known = await store.engine.query(`SELECT run_id FROM ${runCostSql(view)} cost WHERE ${targets(jobs)}`);
  const recorded = new Set(known.map((row) => row.run_id));
  const shared = jobs.filter(({ steps }) => steps.length > 1);
  const timing = `SELECT run_id, duration_seconds FROM ${view.from('ctrl_ingestion_runs')} runs
WHERE ${view.onOrAfter('run_date', daysAgo(REMEMBERED_DAYS))} AND ${targets(shared)}`;
  const timed = shared.length > 0 ? await store.engine.query(timing) : [];
  const durations = new Map(timed.map((row) => [row.run_id, Number(row.duration_seconds)]));

  const judged = found.flatMap(({ job, runs = [] }) =>
    runs.flatMap((run) => {
      const steps = stepsOfRun(job, run);
      const shares = sharesOf(
        run,
        steps.map((step) => durations.get(evidenceRunId(step.job.plan.job, run.Id))),
      );
      return steps.flatMap((step, at) => {
        const share = shares[at] ?? 0;
        return share > 0 ? { step, run, share, record: judge(step, run, share, recorded) } : [];
      });
    }),
  );
  const entries = judged
    .filter(({ record }) => record.status === 'RECORDED')
    .map(({ step, run, share, record }) => ({ step, rows: [costRow(run, share, record)] }));
  await store.writeForSteps({ table: 'ctrl_ingestion_cost', keys: ['run_id', 'target_table', 'signal_name'] }, entries);
  return judged.map(({ record }) => record);
}

function chosenJobs(plan: ProjectPlan, { jobName, runId }: CostOptions): GlueJobPlan[] {
  const jobs = glueJobs(plan).filter(({ name }) => jobName === undefined || name === jobName);
  if (jobs.length === 0)
    throw new InvalidRequestError(`Project ${plan.name} has no job named '${jobName}'; \`plan\` lists them.`);
  if (runId !== undefined && jobs.length > 1)
    throw new InvalidRequestError('Name the job of that run with --job-name.');
  return jobs;
}

async function runsOf(session: AwsSession, { name }: GlueJobPlan, runId?: string): Promise<JobRun[] | undefined> {
  return runId === undefined ? glueJobRuns(session, name) : [await glueJobRun(session, name, runId)];
}

function judge(step: JobStep, run: JobRun, share: number, recorded: ReadonlySet<unknown>): CostRecord {
  const ids = { run_id: evidenceRunId(step.job.plan.job, run.Id), target_table: targetTable(step) };
  const whole = hasEnded(run) ? dpuSeconds(run) : undefined;
  const seconds = whole && whole * share;
  const usage = { dpu_seconds: seconds ?? null, computed: seconds !== undefined && !run.DPUSeconds };
  if (recorded.has(ids.run_id)) return { ...ids, status: 'ALREADY_RECORDED', ...usage };
  if (!hasEnded(run)) return { ...ids, status: 'STILL_RUNNING', ...usage };
  return { ...ids, status: seconds === undefined ? 'NO_COST_SIGNAL' : 'RECORDED', ...usage };
}

function dpuSeconds({
  DPUSeconds,
  ExecutionTime,
  WorkerType,
  NumberOfWorkers,
  MaxCapacity,
}: JobRun): number | undefined {
  if (DPUSeconds) return DPUSeconds;
  const size = dpusPerWorker(WorkerType);
  const dpus = size && NumberOfWorkers ? size * NumberOfWorkers : MaxCapacity;
  return ExecutionTime && dpus ? ExecutionTime * dpus : undefined;
}

function costRow(run: JobRun, share: number, { run_id, target_table, dpu_seconds, computed }: CostRecord) {
  const payload = {
    ...Object.fromEntries(PAYLOAD_FIELDS.map((field) => [field, run[field]])),
    contractforge_run_id: run_id,
    dpu_seconds_source: computed ? 'computed_from_time_and_workers' : 'reported_by_glue',
    glue_run_id: run.Id,
    ...(share < 1 && { share_of_run: share }),
  };
  return {
    run_id,
    target_table,
    signal_name: DPU_SECONDS,
    signal_value: dpu_seconds,
    payload_json: JSON.stringify(payload),
    captured_at_utc: new Date(),
  };
}
