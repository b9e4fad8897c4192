import { type Data, type GivenRow, isMap, Numeral, suggestName, toJsonText } from '../../contract';
import type { SparkColumn } from '../../job-plan';
import { identifier, literal } from '../../plan/sql/spark-sql';

export const isNested = (type: string): boolean => /^\s*(struct|array|map)\b/i.test(type);

/** A value as a file or a message would hold it. */
export const textOf = (value: Data): string =>
  isMap(value) || Array.isArray(value) ? toJsonText(value) : String(value);

/** A row's value for a column, whose name may be in any case. */
export function valueIn(row: GivenRow, column: string): Data {
  const key = Object.hasOwn(row, column) ? column : Object.keys(row).find((each) => sameName(each, column));
  return key === undefined ? null : (row[key] ?? null);
}

export const sameName = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();

/** The columns of all lists, each as the first to name it has it. */
export function firstOfEach(...lists: readonly (readonly SparkColumn[])[]): SparkColumn[] {
  const columns = new Map<string, SparkColumn>();
  for (const column of lists.flat()) {
    if (!columns.has(column.name.toLowerCase())) columns.set(column.name.toLowerCase(), column);
  }
  return [...columns.values()];
}

export const columnsIn = (types: Readonly<Record<string, string>> = {}): SparkColumn[] =>
  Object.entries(types).map(([name, type]) => ({ name, type }));

/** The columns that rows name, with the types in `stated` or else those that their YAML values have. */
export function columnsOfRows(rows: readonly GivenRow[], stated: Readonly<Record<string, string>> = {}): SparkColumn[] {
  const names = firstOfEach(rows.flatMap((row) => Object.keys(row).map((name) => ({ name, type: '' }))));
  return names.map(({ name }) => ({
    name,
    type: String(valueIn(stated, name) ?? typeOf(rows.map((row) => valueIn(row, name)))),
  }));
}

function typeOf(all: readonly Data[]): string {
  const values = all.filter((value) => value !== null);
  const written = (pattern: RegExp): boolean => values.every((value) => pattern.test(textOf(value)));
  if (values.length === 0) return 'string';
  if (values.every((value) => typeof value === 'boolean')) return 'boolean';
  if (values.every((value) => value instanceof Numeral)) return written(/^-?\d{1,18}$/) ? 'bigint' : 'double';
  if (values.every(Array.isArray)) return `array<${typeOf(values.flat())}>`;
  const fields = values.every(isMap) ? columnsOfRows(values) : [];
  if (fields.length > 0) return `struct<${fields.map(({ name, type }) => `${identifier(name)}: ${type}`).join(', ')}>`;
  if (written(/^\d{4}-\d\d-\d\d$/)) return 'date';
  return written(/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:[\d.]+)?(Z|[-+][\d:]+)?$/) ? 'timestamp' : 'string';
}

/** Throws if a row names a column that isn't there. `owner` is what has the columns. */
export function assertColumns(rows: readonly GivenRow[], columns: readonly SparkColumn[], owner: string): void {
  const names = columns.map(({ name }) => name);
  const unknown = columnsOfRows(rows).find(({ name }) => !names.some((each) => sameName(each, name)));
  if (unknown) throw new Error(`${owner} has no column '${unknown.name}'. ${suggestName(unknown.name, names)}`);
}

/** A query that gives these rows. It fails on a value that its column can't hold, which a cast would change. */
export function literalRows(rows: readonly GivenRow[], columns: readonly SparkColumn[]): string {
  const tuples = (rows.length > 0 ? rows : [{}]).map((row) => {
    const values = columns.map(({ name, type }) => cell(valueIn(row, name), name, type));
    return `(${values.join(', ')})`;
  });
  const typed = columns.map(({ name, type }, at) => `${converted(`c${at}`, name, type)} AS ${identifier(name)}`);
  const from = `VALUES ${tuples.join(', ')} AS given(${columns.map((_, at) => `c${at}`).join(', ')})`;
  return `SELECT ${typed.join(', ')} FROM ${from}${rows.length > 0 ? '' : ' WHERE false'}`;
}

function cell(value: Data, name: string, type: string): string {
  if (value === null) return 'CAST(NULL AS STRING)';
  const text = textOf(value);
  const scale = /^decimal\(\d+, *(\d+)\)/i.exec(type)?.[1];
  if (scale !== undefined && (/\.(\d*[1-9])0*$/.exec(text)?.[1]?.length ?? 0) > Number(scale)) {
    throw new Error(`'${name}' is ${type}, which can't hold ${text}.`);
  }
  return literal(text);
}

function converted(text: string, name: string, type: string): string {
  if (isNested(type)) return `from_json(${text}, ${literal(type)}, map('mode', 'FAILFAST'))`;
  if (/^(string|binary)$/i.test(type)) return `CAST(${text} AS ${type})`;
  const refusal = `raise_error(concat(${literal(`'${name}' is ${type}, which can't hold `)}, ${text}, '.'))`;
  return `CASE WHEN ${text} IS NOT NULL THEN coalesce(try_cast(${text} AS ${type}), ${refusal}) END`;
}
