import type { Contract } from '../../contract';
import type { DeduplicationPlan, OrderColumn } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { declaredType } from './declared-types';
import { JOB_FINDINGS } from './findings';

export interface SortKey {
  readonly column: string;
  readonly direction?: 'asc' | 'desc';
  readonly nulls?: 'first' | 'last';
}

/** A name, bare or in backticks. */
export const COLUMN_NAME = '(?:`(?<quoted>(?:[^`]|``)+)`|(?<bare>[^`(),]+?))';

const SORT_KEY = new RegExp(
  `^${COLUMN_NAME}(?:\\s+(?<direction>asc|desc))?(?:\\s+nulls\\s+(?<nulls>first|last))?$`,
  'i',
);

export function columnOf(groups: Record<string, string | undefined>): string {
  return groups.bare ?? (groups.quoted ?? '').replaceAll('``', '`');
}

/** Reads `name [asc|desc] [nulls first|last]`. */
export function parseSortKey(text: string): SortKey | undefined {
  const groups = SORT_KEY.exec(text.trim())?.groups;
  if (!groups || /[-+*/]\s|\s[-+*/]/.test(groups.bare ?? '')) return undefined;
  const { direction, nulls } = groups;
  return { column: columnOf(groups), direction: direction?.toLowerCase(), nulls: nulls?.toLowerCase() } as SortKey;
}

export function planDeduplication(context: ContractContext): DeduplicationPlan | undefined {
  const settings = context.contract.transform.deduplicate;
  if (!settings) return undefined;
  const stated =
    typeof settings.order_by === 'string' ? settings.order_by.split(',').map(parseSortKey) : settings.order_by;
  const order = stated.filter((key) => key !== undefined);
  if (order.length < stated.length) {
    context.report(
      JOB_FINDINGS.preparation,
      ['transform', 'deduplicate', 'order_by'],
      'The order is not a list of columns, each with an optional ASC or DESC and NULLS FIRST or LAST.',
      "Compute the value under 'transform.derive', and order by that column.",
    );
  }
  return {
    field: 'transform.deduplicate',
    keys: settings.keys,
    order: order.map((key) => orderColumn(context.contract, key)),
  };
}

/** The order is descending unless it says otherwise, and NULL is lowest. */
export function orderColumn(contract: Contract, { column, direction = 'desc', nulls }: SortKey): OrderColumn {
  return {
    name: column,
    descending: direction === 'desc',
    nullsFirst: nulls ? nulls === 'first' : direction === 'asc',
    undeclared: declaredType(contract, column) === undefined,
  };
}
