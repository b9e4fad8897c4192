import { byKey, type Data, type Expectation, type GivenRow, isMap, toJsonText } from '../../contract';
import type { SparkColumn } from '../../job-plan';
import { identifier } from '../../plan/sql/spark-sql';
import type { Row } from '../local-spark';
import type { Bench } from './bench';
import { assertColumns, columnsOfRows, literalRows, sameName, valueIn } from './literal-rows';

const MAX_ROWS_SHOWN = 20;
const SIDE = '__cf_expected';

/** Lines that show how a table differs from the expected rows. Spark gives both sides the table's types. */
export async function compareRows(
  { spark }: Bench,
  table: string,
  all: readonly SparkColumn[],
  expected: readonly GivenRow[],
): Promise<string[]> {
  assertColumns(expected, all, 'The table');
  const named = columnsOfRows(expected);
  const columns = all.filter(({ name }) => named.length === 0 || named.some((each) => sameName(each.name, name)));
  const rows = await spark.query(
    `SELECT false AS ${SIDE}, ${columns.map(({ name }) => identifier(name)).join(', ')} FROM ${table}
    UNION ALL SELECT true, * FROM (${literalRows(expected, columns)})`,
  );
  const surplus = new Map<string, number>();
  for (const row of rows) {
    const text = `{${columns.map(({ name, type }) => `${name}: ${shown(row[name], type)}`).join(', ')}}`;
    surplus.set(text, (surplus.get(text) ?? 0) + (row[SIDE] ? -1 : 1));
  }
  const side = (sign: number): string[] =>
    [...surplus].flatMap(([text, count]) => Array<string>(Math.max(0, count * sign)).fill(text)).sort();
  return differing("The table's rows differ", side(-1), side(1));
}

/** Floats count to 12 digits, since their last ones depend on the order of a sum. A map's order means nothing. */
function shown(value: unknown, type: string): string {
  const hasFloats = /\b(double|float)\b/.test(type);
  return JSON.stringify(value, (_, part) => {
    if (isMap(part)) return Object.fromEntries(Object.entries(part).sort(byKey));
    return hasFloats && typeof part === 'number' && !Number.isInteger(part) ? Number(part.toPrecision(12)) : part;
  });
}

export function differing(what: string, missing: readonly string[], unexpected: readonly string[]): string[] {
  const listed = (sign: string, rows: readonly string[]): string[] => [
    ...rows.slice(0, MAX_ROWS_SHOWN).map((row) => `${sign} ${row}`),
    ...(rows.length > MAX_ROWS_SHOWN ? [`${sign} and ${rows.length - MAX_ROWS_SHOWN} more`] : []),
  ];
  if (missing.length + unexpected.length === 0) return [];
  return [`${what} (- expected, + found):`, ...listed('-', missing), ...listed('+', unexpected)];
}

type Rejected = NonNullable<Expectation['rejected']>;

/** Lines that show how a run's rows of the quarantine table differ from the expected ones. */
export function compareRejected(quarantined: readonly Row[], expected: Rejected): string[] {
  const found = quarantined.map((row) => ({
    rules: String(row.rule_name),
    row: JSON.parse(String(row.record_payload)),
  }));
  const fits = (wanted: Rejected[number], { rules, row }: (typeof found)[number]): boolean =>
    (wanted.rule === undefined || rules.split(', ').includes(wanted.rule)) && isLike(wanted.row, row);

  // An expectation may fit several rows, so an earlier one gives way if it can take another.
  const takenBy = new Map<object, Rejected[number]>();
  const match = (wanted: Rejected[number], tried: Set<object>): boolean =>
    found.some((each) => {
      if (tried.has(each) || !fits(wanted, each)) return false;
      tried.add(each);
      const rival = takenBy.get(each);
      return (rival === undefined || match(rival, tried)) && Boolean(takenBy.set(each, wanted));
    });
  const missing = expected.filter((wanted) => !match(wanted, new Set()));
  return differing(
    'The rejected rows differ',
    missing.map(({ rule, row }) => `${rule ?? 'any rule'}: ${toJsonText(row)}`),
    found.filter((each) => !takenBy.has(each)).map(({ rules, row }) => `${rules}: ${JSON.stringify(row)}`),
  );
}

/** A payload is JSON, so its types are gone: values are alike as text, as numbers or as moments. */
function isLike(wanted: Data, found: Data): boolean {
  if (isMap(wanted))
    return isMap(found) && Object.entries(wanted).every(([key, each]) => isLike(each, valueIn(found, key)));
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(found) && found.length === wanted.length && wanted.every((each, at) => isLike(each, found[at]))
    );
  }
  if (wanted === null || found === null) return wanted === found;
  if (typeof found === 'number') return Number(String(wanted)) === found;
  return String(wanted) === String(found) || momentOf(String(wanted)) === momentOf(String(found));
}

function momentOf(text: string): number {
  const [, day, time, zone = 'Z'] = /^(\d{4}-\d\d-\d\d)[T ]([\d:.]+)(Z|[-+][\d:]+)?$/.exec(text) ?? [];
  return Date.parse(`${day}T${time}${zone}`);
}
