import { identifier, literal } from './spark-sql';
import { applyEdits, type Edit, endOf, keyword, nameOf, type Token, tokenize } from './tokens';

/** Athena functions that Spark has under another name, with the same arguments. */
const RENAMED: Readonly<Record<string, string>> = {
  APPROX_DISTINCT: 'approx_count_distinct',
  ARBITRARY: 'any_value',
  CONTAINS: 'array_contains',
  DAY_OF_MONTH: 'dayofmonth',
  DAY_OF_YEAR: 'dayofyear',
  FROM_ISO8601_DATE: 'to_date',
  FROM_ISO8601_TIMESTAMP: 'to_timestamp',
  FROM_UNIXTIME: 'timestamp_seconds',
  JSON_EXTRACT_SCALAR: 'get_json_object',
  STRPOS: 'instr',
  TO_UNIXTIME: 'double',
};

/** Functions whose first argument, a unit, is a string in Athena and a keyword in Spark. */
const WITH_UNIT: Readonly<Record<string, string>> = { DATE_ADD: 'timestampadd', DATE_DIFF: 'timestampdiff' };

/** An Athena query in Spark's spelling, for local runs: quoting, `varchar`, and the functions listed here. */
export function athenaToSpark(sql: string): string {
  const tokens = tokenize(sql, 'athena');
  const edits = new Map<Token, string>();
  for (const [index, token] of tokens.entries()) {
    if (edits.has(token)) continue;
    const word = keyword(token);
    const [next, unit] = tokens.slice(index + 1, index + 3);
    const renamed = keyword(next) === '(' ? RENAMED[word] : undefined;
    const withUnit = keyword(next) === '(' ? WITH_UNIT[word] : undefined;
    if (token.kind === 'quoted') edits.set(token, quotedName(nameOf(token)));
    else if (token.text.startsWith("'")) edits.set(token, literal(token.text.slice(1, -1).replaceAll("''", "'")));
    else if (word === 'VARCHAR' && keyword(next) !== '(') edits.set(token, 'string');
    else if (renamed) edits.set(token, renamed);
    else if (withUnit && unit && /^'[a-z]+'$/i.test(unit.text)) {
      edits.set(token, withUnit).set(unit, unit.text.slice(1, -1));
    }
  }
  return applyEdits(
    sql,
    [...edits].map(([token, text]): Edit => ({ start: token.start, end: endOf(token), text })),
  );
}

/** Athena's `"orders$snapshots"` is Spark's `orders.snapshots`. */
function quotedName(name: string): string {
  return name
    .split(/\$(?=(?:files|history|manifests|partitions|refs|snapshots)$)/)
    .map(identifier)
    .join('.');
}
