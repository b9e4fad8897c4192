import { VALUE } from '../../../job-plan';
import { literal } from '../../sql/spark-sql';
import type { ScalarType, SparkType } from '../spark-types';
import { anyName, fieldNames } from './json';
import { bind } from './sql';
import { ISO_CLOCK, ISO_DATE } from './times';

/** Each key is tried against every field, which for more of them costs more than it saves. */
const MOST_FIELDS = 100;

const STRING = '"[^"\\\\]*+(?:\\\\.[^"\\\\]*+)*+"';
const SAFE_DIGITS: Readonly<Record<string, number>> = { byte: 2, short: 4, integer: 9, long: 18 };

type HasPattern = (path: readonly string[], type: 'date' | 'timestamp') => boolean;

/**
 * SQL that reads JSON in one parse, if it is written so plainly that Spark's own parser can't misread it. It is NULL for
 * any other text. There is none for a type with a part that the parser might always misread.
 */
export function plainJson(type: SparkType, ddl: string, hasPattern: HasPattern): string | undefined {
  const pattern = fieldNames(type).length <= MOST_FIELDS && plainValue(type, [], hasPattern);
  if (!pattern) return undefined;
  const schema = literal(`v ${ddl}, bad STRING`);
  const parsed = `from_json(concat('{"v":', ${VALUE}, '}'), ${schema}, map('columnNameOfCorruptRecord', 'bad'))`;
  const whole = bind('plain', parsed, (json) => `CASE WHEN ${json}.bad IS NULL THEN ${json}.v END`);
  return `CASE WHEN ${VALUE} RLIKE ${literal(`^\\s*+${pattern}\\s*+\\z`)} THEN ${whole} END`;
}

function plainValue(type: SparkType, path: readonly string[], hasPattern: HasPattern): string | undefined {
  if (type.kind === 'map') return undefined;
  if (type.kind === 'scalar') return plainScalar(type, (time) => hasPattern(path, time));
  if (type.kind === 'array') {
    const element = plainValue(type.element, path, hasPattern);
    return element && listOf('[', `${element}|null`, ']');
  }
  const names = anyName(type.fields.map(({ name }) => name));
  const members = type.fields.map(({ name, type: inner }) => {
    const value = plainValue(inner, [...path, name], hasPattern);
    return value && `"${anyName([name])}"\\s*+:\\s*+(?>${value}|null)`;
  });
  const undeclared = `"(?!(?iu:${names})")[^"\\\\]*+"\\s*+:\\s*+(?>${STRING}|[-+.\\w]++)`;
  return names && members.every(Boolean) ? listOf('{', [...members, undeclared].join('|'), '}') : undefined;
}

function listOf(start: string, item: string, end: string): string {
  return `\\${start}\\s*+(?:(?>${item})\\s*+(?:,\\s*+|(?=\\${end})))*+\\${end}`;
}

function plainScalar(
  { name, length }: ScalarType,
  hasPattern: (type: 'date' | 'timestamp') => boolean,
): string | undefined {
  if (name === 'string') return length === undefined ? STRING : undefined;
  if (name === 'boolean') return 'true|false';
  if (name === 'date') return hasPattern(name) ? undefined : `"${ISO_DATE}"`;
  if (name === 'timestamp') return hasPattern(name) ? undefined : `"${ISO_DATE}${ISO_CLOCK}"`;
  if (name === 'double') return number(15, 30);
  const [, precision, scale] = /^decimal\((\d+),(\d+)\)$/.exec(name)?.map(Number) ?? [];
  const digits = precision === undefined ? SAFE_DIGITS[name] : precision - (scale ?? 0);
  return digits === undefined ? undefined : number(digits, scale ?? 0);
}

/** `-0` is left out, as the parser drops its sign. */
function number(digits: number, scale: number): string {
  const whole = digits > 0 ? `(?:0|[1-9]\\d{0,${digits - 1}}+)` : '0';
  return `(?:-(?!0(?!\\.)))?+${whole}${scale > 0 ? `(?:\\.\\d{1,${scale}}+)?+` : ''}`;
}
