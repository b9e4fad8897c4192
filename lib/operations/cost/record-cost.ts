import type { JobRun } from '@aws-sdk/client-glue';
import { DPU_SECONDS, runCostSql } from '../../evidence';
import { dpusPerWorker } from '../../plan/cost/pricing';
import type { ProjectPlan } from '../../plan/project-plan';
import { evidenceRunId, glueJobRun, glueJobRuns, hasEnded } from '../aws/glue-jobs';
import { mapCalls } from '../aws/map-calls';
import type { AwsSession } from '../aws/session';
import type { EvidenceStore } from '../evidence/evidence-store';
import { InvalidRequestError } from '../invalid-request';
import { type JobStep, jobSteps, targetTable } from '../steps';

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

/** Records the DPU-seconds of each finished run that has none recorded. Repeating it adds nothing. */
export async function recordGlueCost(
  plan: ProjectPlan,
  session: AwsSession,
  store: EvidenceStore,
  options: CostOptions = {},
): Promise<CostRecord[]> {
  const steps = chosenSteps(plan, options);
  const found = await mapCalls(steps, async (step) => ({ step, runs: await runsOf(session, step, options.runId) }));
  if (found.every(({ runs }) => !runs)) {
    throw new Error(
      'None of these jobs exists in Glue; deploy with `npx cdk deploy`, and check --region and --environment-key.',
    );
  }
  const view = await store.view();
  const where = view.targetIn('target_table', steps.map(targetTable));
  const known = await store.engine.query(`SELECT run_id FROM ${runCostSql(view)} cost WHERE ${where}`);
  const recorded = new Set(known.map((row) => row.run_id));

  const judged = found.map(({ step, runs = [] }) => ({
    step,
    records: runs.map((run) => ({ run, record: judge(step, run, recorded) })),
  }));
  const entries = judged.map(({ step, records }) => ({
    step,
    rows: records.filter(({ record }) => record.status === 'RECORDED').map(({ run, record }) => costRow(run, record)),
  }));
  await store.writeForSteps({ table: 'ctrl_ingestion_cost', keys: ['run_id', 'target_table', 'signal_name'] }, entries);
  return judged.flatMap(({ records }) => records.map(({ record }) => record));
}

function chosenSteps(plan: ProjectPlan, { jobName, runId }: CostOptions): JobStep[] {
  const steps = jobSteps(plan).filter((step) => jobName === undefined || step.jobName === jobName);
  if (steps.length === 0)
    throw new InvalidRequestError(`Project ${plan.name} has no job named '${jobName}'; \`plan\` lists them.`);
  if (runId !== undefined && steps.length > 1)
    throw new InvalidRequestError('Name the job of that run with --job-name.');
  return steps;
}

async function runsOf(session: AwsSession, { job }: JobStep, runId?: string): Promise<JobRun[] | undefined> {
  return runId === undefined ? glueJobRuns(session, job.plan.job) : [await glueJobRun(session, job.plan.job, runId)];
}

function judge(step: JobStep, run: JobRun, recorded: ReadonlySet<unknown>): CostRecord {
  const ids = { run_id: evidenceRunId(step.job.plan.job, run.Id), target_table: targetTable(step) };
  const seconds = hasEnded(run) ? dpuSeconds(run) : undefined;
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

function costRow(run: JobRun, { run_id, target_table, dpu_seconds, computed }: CostRecord) {
  const payload = {
    ...Object.fromEntries(PAYLOAD_FIELDS.map((field) => [field, run[field]])),
    contractforge_run_id: run_id,
    dpu_seconds_source: computed ? 'computed_from_time_and_workers' : 'reported_by_glue',
    glue_run_id: run.Id,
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
