import { type Contract, type Data, traitsOf, valueAt } from '../../contract';
import { piiMarks } from '../columns/personal-data';
import { namesIn } from '../job/reserved-columns';
import { parseColumns } from '../job/spark-types';
import { identifier } from '../sql/spark-sql';
import { keyword, tokenize } from '../sql/tokens';
import { breaking, harmless, type Verdict } from './change';
import { canonicalSql, type Difference, missingFrom } from './differences';
import { inClear, judgeUnmasking } from './unmasking';

/** The contract on each side of a difference. */
export interface Contracts {
  readonly before: Contract;
  readonly after: Contract;
}

export const TYPE_CHANGE = breaking(
  'Changes a type; the next run converts the column if every value fits, and else stops.',
);
export const COLUMN_LOST = breaking('A column that the table has is no longer written under that name.');
export const HASH_CHANGE = breaking('Changes which columns count as a change; stored rows keep their old row_hash.');
export const KEY_CHANGE = breaking('Changes what identifies a row, so loaded rows may be duplicated or merged.');

const has = (columns: readonly string[], column: string): boolean =>
  columns.some((name) => name.toLowerCase() === column.toLowerCase());

/** Whether a column is compared by name, or by not being left out. */
function isHashed(contract: Contract, column: string): boolean {
  const { mode, hash_keys, hash_strategy, hash_exclude_columns, scd2_change_columns } = contract;
  const { hashes } = traitsOf(mode);
  if (hashes === 'hash_keys' && (has(hash_keys, column) || hash_strategy === 'explicit')) return has(hash_keys, column);
  if (hashes === 'change_columns' && scd2_change_columns.length > 0) return has(scd2_change_columns, column);
  return hashes !== undefined && !has(hash_exclude_columns, column);
}

/** The columns that the merge keys are, or are made of. */
function keyColumns({ merge_keys, transform }: Contract): string[] {
  const composite = Object.entries(transform.composite_keys).filter(([name]) => has(merge_keys, name));
  return [...merge_keys, ...composite.flatMap(([, parts]) => parts)];
}

/** A column keeps its name but gets other values. */
export function valuesChange(column: string, { before }: Contracts): Verdict {
  if (has(keyColumns(before), column)) return KEY_CHANGE;
  if (isHashed(before, column))
    return breaking('Changes the values of a hashed column, so loaded rows may look changed.');
  return harmless('Changes the values written from now on.');
}

export function columnAdded(column: string, contracts: Contracts): Verdict {
  const { before, after } = contracts;
  // The name may be that of a source column, which is now rewritten.
  if (has(keyColumns(before), column) || has([...before.hash_keys, ...before.scd2_change_columns], column)) {
    return valuesChange(column, contracts);
  }
  if (after.schema_policy === 'strict') return breaking("Adds a column, which 'schema_policy: strict' refuses.");
  return harmless('Adds a column, or rewrites the one of that name.');
}

/** The types that a piece of SQL casts to, in order. */
export function castTypes(sql: Data): string {
  const types: string[] = [];
  const open: { isCast: boolean; type?: string[] }[] = [];
  let previous = '';
  for (const token of tokenize(String(sql))) {
    const word = keyword(token) || token.text;
    const closed = word === ')' ? open.pop() : undefined;
    if (closed?.type) types.push(closed.type.join(' '));
    (open.at(-1)?.type ?? open.at(-2)?.type)?.push(word);
    const current = open.at(-1);
    if (word === 'AS' && current?.isCast) current.type ??= [];
    if (word === '(') open.push({ isCast: previous === 'CAST' || previous === 'TRY_CAST' });
    previous = word;
  }
  return types.join(', ');
}

export function judgeExpression(column: string, { before, after }: Difference, contracts: Contracts): Verdict {
  const unmasked = judgeUnmasking(before, after ?? identifier(column), contracts.after);
  if (unmasked) return unmasked;
  return castTypes(before) === castTypes(after) ? valuesChange(column, contracts) : TYPE_CHANGE;
}

export function judgeDerive(difference: Difference, contracts: Contracts): Verdict {
  const column = difference.path[2];
  if (column === undefined) return harmless('Derives columns in another order, and each sees those before it.');
  if (difference.after === null) {
    // An expression that mentions its own column rewrites one of the source's, which is now written as it comes.
    if (!namesIn(String(difference.before)).includes(column.toLowerCase())) return COLUMN_LOST;
    const isPersonal = [contracts.before, contracts.after].some((each) => piiMarks(each).get(column.toLowerCase()));
    if (isPersonal) return inClear(`'${column}' is now written as the source sends it`);
  }
  return difference.before === null ? columnAdded(column, contracts) : judgeExpression(column, difference, contracts);
}

export function judgeShapeColumn(difference: Difference, contracts: Contracts): Verdict {
  const [, , path, field] = difference.path;
  if (path === undefined) return harmless('Lists the columns in another order.');
  const alias = valueAt(contracts.after.shape?.columns, [path, 'alias']);
  const column = typeof alias === 'string' ? alias : path.replaceAll('.', '_');
  if (field === 'cast') return TYPE_CHANGE;
  if (field === 'expression') return judgeExpression(column, difference, contracts);
  if (field === 'alias' || difference.after === null) return COLUMN_LOST;
  // The first listed column drops all that are not listed.
  return Object.keys(contracts.before.shape?.columns ?? {}).length === 0 ? COLUMN_LOST : columnAdded(column, contracts);
}

export function judgeSelection({ before, after }: Difference, contracts: Contracts): Verdict {
  if (after !== null && (before === null || missingFrom(after, before).length > 0)) return COLUMN_LOST;
  if (after !== null && missingFrom(before, after).length === 0) return harmless('Lists the columns in another order.');
  return columnAdded('', contracts);
}

/** Spark DDL: columns may be added, but those that were there must keep their types. */
export function judgeSchema({ before, after }: Difference, contracts: Contracts): Verdict {
  const [old, next] = [before, after].map((ddl) => (typeof ddl === 'string' ? parseColumns(ddl) : undefined));
  if (old === undefined || next === undefined) return TYPE_CHANGE;
  const types = new Map(next.map(({ name, type }) => [name.toLowerCase(), canonicalSql(type)]));
  if (old.some(({ name }) => !types.has(name.toLowerCase()))) return COLUMN_LOST;
  if (old.some(({ name, type }) => types.get(name.toLowerCase()) !== canonicalSql(type))) return TYPE_CHANGE;
  return next.length === old.length ? harmless('Lists the columns in another order.') : columnAdded('', contracts);
}
