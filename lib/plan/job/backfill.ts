import { type Contract, type FieldPath, formatPath, traitsOf } from '../../contract';
import { type BackfillPlan, FAULTY } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { identifier, literal } from '../sql/spark-sql';
import { JOB_FINDINGS } from './findings';

type Settings = Partial<NonNullable<NonNullable<Contract['execution']>['window']>>;

interface Window {
  readonly start: number;
  readonly end: number;
  readonly label?: string;
}

const MOST_WINDOWS = 1000;
const HOURS = { h: 1, d: 24, w: 168 } as const;
const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?) ?(Z|[+-]\d\d:\d\d)?)?$/;

/** Thrown at the first fault, which makes the rest of the windows meaningless. */
export class RangeRefusal extends Error {
  constructor(
    public readonly path: FieldPath,
    message: string,
    public readonly fix: string,
  ) {
    super(message);
  }
}

export function planBackfill(context: ContractContext, isStream: boolean): BackfillPlan | undefined {
  const { execution, mode, watermark_columns: watermark } = context.contract;
  const catchup = execution?.catchup?.enabled ? execution.catchup : undefined;
  const settings: Settings | undefined = execution?.window ?? catchup;
  if (!settings) return undefined;
  const path = ['execution', execution?.window ? 'window' : 'catchup'];
  try {
    if (execution?.window && catchup) {
      throw new RangeRefusal([], "'window' and 'catchup' each describe a backfill.", 'Keep one of them.');
    }
    if (traitsOf(mode).action === 'replace' || isStream) {
      const why = isStream
        ? 'A stream is read by offset, not by window.'
        : 'Each window would overwrite the one before.';
      throw new RangeRefusal([], why, isStream ? 'Use a bounded source.' : 'Use append or upsert.');
    }
    const column = settings.column ?? (watermark.length === 1 ? watermark[0] : undefined);
    if (column === undefined) throw new RangeRefusal([], 'Nothing places a row in a window.', "Set 'column'.");
    return windowPlan(column, formatPath([...path, 'column']), windowsOf(settings), settings.stop_on_failure ?? true);
  } catch (error) {
    if (!(error instanceof RangeRefusal)) throw error;
    context.report(JOB_FINDINGS.backfill, [...path, ...error.path], error.message, error.fix);
    return undefined;
  }
}

/** The windows of `repair backfill`, which are one unless `every` is given. Throws a `RangeRefusal`. */
export function backfillRange(
  column: string,
  field: string,
  { start, end, every }: { readonly start: string; readonly end: string; readonly every?: string },
): BackfillPlan {
  return windowPlan(column, field, every ? windowsOf({ start, end, every }) : [range(start, end, [])], true);
}

function windowPlan(column: string, field: string, windows: readonly Window[], stopOnFailure: boolean): BackfillPlan {
  const whole = { start: windows[0]?.start ?? 0, end: windows.at(-1)?.end ?? 0 };
  return {
    field,
    column,
    span: within(column, whole, true),
    beyond: `${identifier(column)} >= TIMESTAMP ${literal(iso(whole.end))}`,
    windows: windows.map((window, index) => {
      const bounds = `${iso(window.start)}/${iso(window.end)}`;
      const [sql, inside] = [within(column, window, index === 0), within(column, window, false)];
      return { name: window.label ?? bounds, bounds, sql, inside };
    }),
    stopOnFailure,
  };
}

const iso = (moment: number): string => new Date(moment).toISOString().replace('.000Z', 'Z');

/** A row whose own time is unreadable goes with the first window, to be quarantined once. */
function within(column: string, { start, end }: Window, withUnreadable: boolean): string {
  const [from, to] = [start, end].map((moment) => `TIMESTAMP ${literal(iso(moment))}`);
  const inside = `${identifier(column)} >= ${from} AND ${identifier(column)} < ${to}`;
  return withUnreadable ? `${inside} OR ${identifier(column)} IS NULL AND ${FAULTY}` : inside;
}

function windowsOf({ windows: listed, start, end, every }: Settings): Window[] {
  if (listed?.length) {
    if (start ?? end ?? every) {
      throw new RangeRefusal(
        ['windows'],
        "The windows are listed, and given by 'start', 'end' and 'every' too.",
        'Keep one form.',
      );
    }
    checkCount(listed.length);
    const windows = listed
      .map((window, index) => ({ ...range(window.start, window.end, ['windows', index]), label: window.label }))
      .sort((a, b) => a.start - b.start);
    if (windows.some((window, index) => window.start < (windows[index - 1]?.end ?? -Infinity))) {
      throw new RangeRefusal(
        ['windows'],
        'Two windows overlap, so rows would be loaded twice.',
        'Let each end where the next starts.',
      );
    }
    return windows;
  }
  if (!(start && end && every)) {
    throw new RangeRefusal([], 'The backfill has no windows.', "State 'start', 'end' and 'every'.");
  }
  const whole = range(start, end, []);
  const [, amount, unit] = /^([1-9]\d*) *(h|d|w|month)(?:our|ay|eek)?s?$/.exec(every.toLowerCase()) ?? [];
  if (!unit) {
    const fix = "Use hours, days, weeks or months, as in '1 day'.";
    throw new RangeRefusal(['every'], `'${every}' is not a length of time.`, fix);
  }
  const startOf = (index: number): number =>
    unit === 'month'
      ? monthsAfter(whole.start, index * Number(amount))
      : whole.start + index * Number(amount) * HOURS[unit as keyof typeof HOURS] * 3_600_000;
  let length = Math.ceil((whole.end - whole.start) / (startOf(1) - whole.start));
  if (unit === 'month') for (length = 1; startOf(length) < whole.end;) length++;
  checkCount(length);
  return Array.from({ length }, (_, index) => ({
    start: startOf(index),
    end: Math.min(startOf(index + 1), whole.end),
  }));
}

/** A month after 31 January is the last day of February. */
function monthsAfter(moment: number, months: number): number {
  const [start, later] = [new Date(moment), new Date(moment)];
  later.setUTCMonth(start.getUTCMonth() + months);
  return later.getUTCDate() === start.getUTCDate() ? later.getTime() : later.setUTCDate(0);
}

function checkCount(count: number): void {
  if (count <= MOST_WINDOWS) return;
  throw new RangeRefusal(
    [],
    `The backfill has ${count} windows, and the limit is ${MOST_WINDOWS}.`,
    'Use longer windows.',
  );
}

function range(start: string, end: string, path: FieldPath): Window {
  const window = { start: moment(start, [...path, 'start']), end: moment(end, [...path, 'end']) };
  if (window.start < window.end) return window;
  throw new RangeRefusal(
    [...path, 'end'],
    `The end, ${end}, is not after the start, ${start}.`,
    'The end is not included; move it.',
  );
}

function moment(text: string, path: FieldPath): number {
  const [, day = '', time = '00:00', zone = 'Z'] = MOMENT.exec(text) ?? [];
  const parsed = Date.parse(`${day}T${time}${zone}`);
  // JavaScript would take 30 February for a day in March.
  if (!Number.isNaN(parsed) && iso(Date.parse(day)).startsWith(day)) return parsed;
  throw new RangeRefusal(
    path,
    `'${text}' is not a date or time.`,
    'Write 2026-01-31 or 2026-01-31T06:00:00Z. Times are UTC.',
  );
}
