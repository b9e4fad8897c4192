import type { RepairRequest } from '../../job-plan';
import { backfillRange, RangeRefusal } from '../../plan/job/backfill';
import type { ProjectPlan } from '../../plan/project-plan';
import { tokenize } from '../../plan/sql/tokens';
import type { Row } from '../evidence/sql-engine';
import { InvalidRequestError } from '../invalid-request';
import type { JobStep } from '../steps';

export const REPAIRS = ['replay', 'backfill', 'undo', 'rebuild', 'erase'] as const;

export interface RepairOptions {
  readonly execute?: boolean;
  readonly allowLoss?: boolean;
  readonly column?: string;
  readonly from?: string;
  readonly to?: string;
  readonly every?: string;
  readonly run?: string;
  readonly where?: string;
}

/** What the job found and did, or would do. Each repair has counts of its own. */
export interface RepairOutcome {
  readonly run_id: string;
  readonly status: string;
  readonly error_message: string | null;
  readonly report: Readonly<Record<string, unknown>>;
}

/** From the repair's row of `ctrl_ingestion_runs`. */
export function repairOutcome({ run_id, status, error_message, metrics_json }: Row): RepairOutcome {
  const report = JSON.parse(String(metrics_json)).repair ?? {};
  return {
    run_id: String(run_id),
    status: String(status),
    error_message: error_message ? String(error_message) : null,
    report,
  };
}

type Setting = Exclude<keyof RepairOptions, 'execute'>;

const TAKEN_BY: Readonly<Record<Setting, readonly string[]>> = {
  allowLoss: ['backfill', 'rebuild'],
  column: ['backfill'],
  from: ['backfill'],
  to: ['backfill'],
  every: ['backfill'],
  run: ['undo'],
  where: ['erase'],
};

/** Checks what can be checked without the table, so that a wrong request costs no job. */
export function repairRequest(kind: string, step: JobStep, options: RepairOptions, requestedBy: string): RepairRequest {
  const repair = REPAIRS.find((each) => each === kind);
  if (!repair) throw new InvalidRequestError(`There is no repair '${kind}'. Use ${REPAIRS.join(', ')}.`);
  for (const [name, repairs] of Object.entries(TAKEN_BY)) {
    if (options[name as Setting] === undefined || repairs.includes(repair)) continue;
    const flag = name.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
    throw new InvalidRequestError(`--${flag} is for ${repairs.join(' and ')}, not for ${repair}. Remove it.`);
  }
  const asked = { execute: options.execute ?? false, requestedBy };
  const allowLoss = options.allowLoss ?? false;
  switch (repair) {
    case 'replay':
      return { kind: repair, ...asked };
    case 'backfill':
      return { kind: repair, ...asked, allowLoss, range: rangeOf(step, options) };
    case 'undo':
      return { kind: repair, ...asked, run: options.run };
    case 'rebuild':
      return { kind: repair, ...asked, allowLoss };
    case 'erase':
      return { kind: repair, ...asked, ...conditionOf(options.where) };
  }
}

function rangeOf({ name, job }: JobStep, { column, from, to, every }: RepairOptions) {
  if (!column || !from || !to) throw new InvalidRequestError('backfill needs --column, --from and --to.');
  if (job.plan.write.replacesAll) {
    throw new InvalidRequestError(`Every run of '${name}' reloads its whole table, so run the step instead.`);
  }
  try {
    return backfillRange(column, '--column', { start: from, end: to, every });
  } catch (error) {
    throw error instanceof RangeRefusal ? new InvalidRequestError(`${error.message} ${error.fix}`) : error;
  }
}

function conditionOf(where: string | undefined): { where: string; values: string[] } {
  const tokens = tokenize(where ?? '');
  if (!where || tokens.length === 0) throw new InvalidRequestError('erase needs --where, such as --where "id = 42".');
  let depth = 0;
  for (const { kind, text } of tokens) {
    if (kind === 'symbol' && depth >= 0) depth += Number(text === '(') - Number(text === ')');
    if (kind === 'symbol' && [';', "'", '"', '`', '/*'].includes(text)) depth = -1;
  }
  if (depth !== 0) throw new InvalidRequestError('--where is not one whole condition. Check its quotes and brackets.');
  const values = tokens.flatMap(({ kind, text }) => {
    if (kind === 'number') return text.replace(/(bd|[lsydf])$/i, '');
    // A pattern's wildcards stand around the value.
    return kind === 'string' ? text.replace(/^\w?['"]%*|%*['"]$/g, '').replace(/\\(.)/g, '$1') : [];
  });
  return { where, values: values.filter(Boolean) };
}

/** The steps that read a step's table, directly or through others, in the order in which they run. */
export function downstreamSteps(plan: ProjectPlan, { job }: JobStep): string[] {
  const reached = [job.plan.target];
  return plan.steps.flatMap((step) => {
    const reads = step.job?.access.readTables.some((read) =>
      reached.some(({ database, table }) => read.database === database && read.table === table),
    );
    if (!step.job || !reads || step.job === job) return [];
    reached.push(step.job.plan.target);
    return step.name;
  });
}
