import { statusSql } from '../../evidence/status-query';
import type { ProjectPlan } from '../../plan/project-plan';
import { type JobStep, jobSteps, targetTable } from '../steps';
import type { EvidenceStore } from './evidence-store';
import type { Row } from './sql-engine';

const DAY = 24 * 60;
/** Without a service level, a step is late once it has missed a whole period. */
const PERIOD_MINUTES: Readonly<Record<string, number>> = { hourly: 60, daily: DAY, weekly: 7 * DAY, monthly: 31 * DAY };

export interface StepStatus {
  readonly name: string;
  /** The last run's status, or `NEVER_RUN`. */
  readonly status: string;
  readonly last_run_id: string | null;
  readonly last_run_at: string | null;
  /** When a run last loaded the source, or found nothing new in it. */
  readonly last_success_at: string | null;
  readonly awaiting_replay: number;
  /** Null if the contract states neither a service level nor a frequency. */
  readonly late: boolean | null;
  readonly error_message: string | null;
}

/** Where each step stands, from the run rows alone and in one query. */
export async function projectStatus(store: EvidenceStore, plan: ProjectPlan, now = new Date()): Promise<StepStatus[]> {
  const steps = jobSteps(plan);
  const rows = await store.engine.query(statusSql(await store.view(), steps.map(targetTable)));
  const byTable = new Map(rows.map((row) => [row.target_table, row]));
  return steps.map((step) => stepStatus(step, byTable.get(targetTable(step)) ?? {}, now));
}

function stepStatus({ name, job }: JobStep, row: Row, now: Date): StepStatus {
  const text = (column: string) => (row[column] == null ? null : String(row[column]));
  const count = (column: string) => Number(row[column] ?? 0);
  const { freshness_sla_minutes: level, expected_frequency: frequency } = job.plan.evidence.labels;
  const period = PERIOD_MINUTES[String(frequency)];
  const limit = typeof level === 'number' ? level : period && 2 * period;
  const succeeded = text('succeeded_at');
  // Runs of the first release count their rejected rows, but keep no tally of those that wait.
  const reread = job.plan.write.replacesAll || count('rebuilds') > 0;
  const earlier = reread ? 0 : Math.max(0, count('quarantined_before') - count('resolved_before'));
  return {
    name,
    status: text('status') ?? 'NEVER_RUN',
    last_run_id: text('run_id'),
    last_run_at: text('finished_at'),
    last_success_at: succeeded,
    awaiting_replay: count('waiting') + earlier,
    late: limit ? succeeded === null || now.getTime() - Date.parse(succeeded) > limit * 60_000 : null,
    error_message: text('error_message'),
  };
}
