import type { BoundPlan } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import type { PlannedSource } from '../planned-source';
import { type SourceChecks, within } from '../source-checks';

export interface PlannedWatermark {
  readonly bound?: BoundPlan;
  readonly watermark?: PlannedSource['watermark'];
  /** A condition in the database's own SQL. */
  readonly predicate?: string;
}

const ORDERS = within('incremental', ['sort_order', 'watermark_sort_order']);
const VALUES = within('incremental', ['watermark_value', 'initial_value']);
const VALUE_SLOT = /\{(?:watermark|watermark_previous|value)\}/g;

export const WATERMARK_FIELDS = [
  ...ORDERS,
  ...VALUES,
  ...within('incremental', ['watermark_column', 'predicate', 'alias']),
];

export function planWatermark(context: ContractContext, checks: SourceChecks): PlannedWatermark {
  const { incremental = {} } = context.contract.source;
  const value = checks.first(...VALUES)?.value;
  if (incremental.watermark_value !== undefined) checks.unused(VALUES.slice(1), "beside 'watermark_value'");
  const predicate = incremental.predicate && filled(checks, incremental.predicate, value);
  const lookback = context.contract.watermark_columns.length === 0 && context.contract.extensions.aws.jdbc?.lookback;
  if (incremental.watermark_column === undefined) {
    if (lookback || checks.first(...ORDERS) || (value !== undefined && !predicate)) {
      checks.missing('incremental.watermark_column', 'A watermark value, order or lookback');
    }
    return { predicate };
  }
  const ordered = {
    column: bareName(incremental.watermark_column),
    descending: checks.one(...ORDERS)?.value === 'desc',
  };
  return {
    predicate,
    bound: value === undefined || predicate ? undefined : { ...ordered, value },
    watermark: ordered,
  };
}

/** A column of the result, without the qualifier and quotes that it may have in the database's SQL. */
function bareName(column: string): string {
  return /["`[]([^"`\]]+)["`\]]$/.exec(column)?.[1] ?? column.slice(column.lastIndexOf('.') + 1);
}

function filled(checks: SourceChecks, predicate: string, value: string | undefined): string {
  if (predicate.search(VALUE_SLOT) < 0) {
    checks.ignored(VALUES, "since 'predicate' has no '{watermark}' to take it");
  } else if (value === undefined) {
    checks.missing('incremental.initial_value', "A predicate with '{watermark}'");
  } else if (value.includes('\\')) {
    checks.invalid(checks.first(...VALUES)?.field ?? '', 'Databases disagree on what a backslash means.', 'Remove it.');
  }
  return predicate.replace(VALUE_SLOT, () => (value ?? '').replaceAll("'", "''"));
}
