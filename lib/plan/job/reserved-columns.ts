import type { Contract } from '../../contract';
import { keyword, nameOf, tokenize } from '../sql/tokens';

/** The format keeps these names for what adapters add to a table. */
export const CONTROL_NAMES = [
  'ingestion_ts_utc',
  '__run_id',
  'row_hash',
  'valid_from',
  'valid_to',
  'is_current',
  'is_active',
  'deleted_at',
  'changed_columns',
];

const LOAD_TIME_NAMES = [
  'ingestion_ts_utc',
  '__run_id',
  'ingestion_date',
  'ingestion_sequence',
  'source_loaded_at',
  'source_loaded_at_utc',
];

const VOLATILE_WORDS = /^(CURRENT_TIMESTAMP|CURRENT_DATE|LOCALTIMESTAMP)$/;
const VOLATILE_CALLS = /^(NOW|CURDATE|UUID|RANDN?|RANDOM|MONOTONICALLY_INCREASING_ID|INPUT_FILE_\w+)$/;
const STAMP_IN_QUERY = /\b(?:current_timestamp|current_date|now|uuid)\s*(?:\(\s*\))?\s+as\s+`?(\w+)/gi;

/** The names that an expression mentions, in lower case. Some may be functions or fields. */
export function namesIn(sql: string): string[] {
  return tokenize(sql)
    .filter(({ kind }) => kind === 'word' || kind === 'quoted')
    .map((token) => nameOf(token).toLowerCase());
}

/** The load-time columns under names of the contract's own, which a reader of its table can't know. */
export function ownLoadTimeColumns(contract: Contract): string[] {
  return loadTimeColumns(contract).filter((name) => !LOAD_TIME_NAMES.includes(name));
}

/** The source's columns that may differ from one read of a row to the next, in lower case. */
export function sourceLoadTimeColumns({ source }: Contract): string[] {
  const sql = source.query ?? source.options?.query ?? '';
  const tokens = tokenize(sql);
  const found = new Set(LOAD_TIME_NAMES);
  // Where the current item of a list starts, at each depth of brackets.
  const starts = [0];
  for (const [index, token] of tokens.entries()) {
    const [word, next] = [keyword(token), tokens[index + 1]];
    if (word === '(') starts.push(token.start);
    else if (word === ')' && starts.length > 1) starts.pop();
    else if ([',', 'SELECT', 'FROM', 'JOIN'].includes(word)) starts[starts.length - 1] = token.start;
    else if (word === 'AS' && next) {
      const item = sql.slice(starts.at(-1), token.start);
      const isStamp = isVolatile(item) || /\b(sysdate|systimestamp|getdate|clock_timestamp)\b/i.test(item);
      if (isStamp && !/^(from|join)\b/i.test(item)) found.add(nameOf(next).toLowerCase());
    }
  }
  return [...found];
}

/** Columns that depend on when or from which file a row was loaded, in lower case. */
export function loadTimeColumns({ source, shape, transform }: Contract): string[] {
  const stamps = [...(source.query ?? '').matchAll(STAMP_IN_QUERY)].map((match) => (match[1] ?? '').toLowerCase());
  const found = new Set([...LOAD_TIME_NAMES, ...stamps]);
  const shaped = Object.entries(shape?.columns ?? {}).map(([path, column]) => [
    column.alias ?? path,
    column.expression,
  ]);
  for (const [name = '', sql] of [...shaped, ...Object.entries(transform.derive)]) {
    if (sql === undefined) continue;
    const names = namesIn(sql);
    // `coalesce(amount, rand())` rewrites a source column, whose changes must still count.
    const rewrites = names.includes(name.toLowerCase());
    if (!rewrites && (isVolatile(sql) || names.some((each) => found.has(each)))) found.add(name.toLowerCase());
  }
  return [...found];
}

export function isVolatile(sql: string): boolean {
  const words = tokenize(sql).map(keyword);
  return words.some(
    (word, index) =>
      VOLATILE_WORDS.test(word) ||
      (VOLATILE_CALLS.test(word) && words[index + 1] === '(') ||
      (word === 'UNIX_TIMESTAMP' && words[index + 2] === ')'),
  );
}
