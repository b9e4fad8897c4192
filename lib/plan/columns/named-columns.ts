import { type Contract, type FieldPath, isMap, valueAt } from '../../contract';
import type { JobPlan } from '../../job-plan';
import { parseSortKey } from '../job/ordering';
import { CONTROL_NAMES } from '../job/reserved-columns';

/** A column that a field of the contract names. */
export interface NamedColumn {
  readonly column: string;
  readonly path: FieldPath;
}

/** Fields that hold a column, a list of columns, or a map by column. `*` stands for each item of a list. */
const FIELDS = `merge_keys hash_keys hash_exclude_columns scd2_change_columns watermark_columns
  transform.deduplicate.keys quality_rules.required_columns quality_rules.not_null quality_rules.unique_key
  quality_rules.accepted_values quality_rules.max_null_ratio execution.window.column execution.catchup.column
  extensions.aws.changes.sequence_by annotations.columns access.row_filters.*.columns access.column_masks.*.column
  access.column_masks.*.using_columns`.split(/\s+/);

const DATABASE_FIELDS = ['source.incremental.watermark_column', 'source.read.partition_column'];

function namedAt(root: unknown, field: readonly string[], path: FieldPath = []): NamedColumn[] {
  const [key, ...rest] = field;
  const value = valueAt(root, path);
  if (key !== undefined && key !== '*') return namedAt(root, rest, [...path, key]);
  if (Array.isArray(value)) return value.flatMap((_, index) => namedAt(root, rest, [...path, index]));
  if (isMap(value)) return Object.keys(value).map((column) => ({ column, path: [...path, column] }));
  return typeof value === 'string' ? [{ column: value, path }] : [];
}

/** The columns that the table must have. Those of preparation are left to Spark, which sees each step's input. */
export function tableColumnsNamed(contract: Contract, { target, write }: JobPlan): NamedColumn[] {
  const layout = (field: string, columns: readonly { readonly column: string }[] = []): NamedColumn[] =>
    columns.map(({ column }, index) => ({ column, path: ['extensions', 'aws', 'iceberg', field, index] }));
  const stated = contract.transform.deduplicate?.order_by ?? [];
  const order = typeof stated === 'string' ? stated.split(',').flatMap((key) => parseSortKey(key) ?? []) : stated;
  const isImplied = ({ column, path: [field] }: NamedColumn): boolean =>
    (field === 'quality_rules' && contract.merge_keys.includes(column)) ||
    // Contracts that other platforms share leave out the columns that those add.
    (field === 'hash_exclude_columns' && [...CONTROL_NAMES, ...write.loadTime].includes(column.toLowerCase()));
  return [
    ...FIELDS.flatMap((field) => namedAt(contract, field.split('.'))).filter((named) => !isImplied(named)),
    ...order.map(({ column }, index) => ({ column, path: ['transform', 'deduplicate', 'order_by', index] })),
    ...layout('partition_by', target.partitionBy),
    ...layout('sort_order', target.sortOrder),
  ];
}

/** The columns that a database must have for the read itself. */
export function sourceColumnsNamed(contract: Contract, { source }: JobPlan): NamedColumn[] {
  const named = source.kind === 'jdbc' ? DATABASE_FIELDS.flatMap((field) => namedAt(contract, field.split('.'))) : [];
  return named.map(({ column, path }) => ({ column: column.replace(/^["`[]|["`\]]$/g, ''), path }));
}
