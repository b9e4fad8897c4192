import { VALUE } from '../../../job-plan';
import { literal } from '../../sql/spark-sql';
import type { TimeFormat } from '../formats';
import { NUMBER } from './numbers';
import { bind, type Rules, spelled } from './sql';
import { spelledTime } from './time-spellings';

export type TimeType = 'date' | 'timestamp' | 'timestamp_ntz';

const MICROSECONDS = {
  days: '86400000000',
  seconds: '1000000',
  milliseconds: '1000',
  microseconds: '1',
  nanoseconds: '0.001',
};

export const ISO_DATE = '(?!000|9999)\\d{4}-\\d\\d-\\d\\d';
export const ISO_CLOCK = '[T ]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d++)?+(?:Z|[+-]\\d\\d:\\d\\d)?+';
const AMBIGUOUS_ZONE = '(?<![A-Z])(?:ACT|ADT|AMS?T|AST|BST|CDT|CST|ECT|GST|IST|SST|WST)(?![A-Z])';

/** A time with a zone becomes its UTC time in every type but DATE, which takes the date as it is written. */
export function timeRules(type: TimeType, format: TimeFormat): Rules {
  const typed = (source: TimeType): string => `CASE WHEN ${inRange(VALUE, source)} THEN CAST(${VALUE} AS ${type}) END`;
  return {
    string: fromText(type, format),
    date: typed('date'),
    timestamp: typed('timestamp'),
    timestamp_ntz: typed('timestamp_ntz'),
  };
}

function inRange(time: string, type: TimeType): string {
  const last = type === 'date' ? '9999-12-31' : '9999-12-31 23:59:59.999999';
  return `${time} >= ${type} '0001-01-01' AND ${time} <= ${type} '${last}'`;
}

function fromText(type: TimeType, { pattern, unit }: TimeFormat): string {
  const checked = (readings: readonly string[]): string =>
    bind(
      'time',
      `coalesce(${readings.map((sql) => `CAST(${sql} AS TIMESTAMP)`).join(', ')})`,
      (time) => `CASE WHEN ${inRange(time, 'timestamp')} THEN CAST(${time} AS ${type}) END`,
    );
  // Where the pattern is digits alone, other digits are a mistake and not another spelling.
  const digitsAlone = pattern === undefined || /[^a-z]/i.test(pattern);
  const counted = digitsAlone || unit ? [sinceEpoch(unit)] : [];
  const written = spelledTime(VALUE, type === 'date' ? 'date' : 'instant', digitsAlone && !unit);
  if (pattern !== undefined) {
    // A pattern that starts with the year could be mistaken for the usual spellings.
    const readings = [byPattern(pattern), ...counted, ...(pattern.startsWith('y') ? [] : [written])];
    return `CASE WHEN ${VALUE} <> '' THEN ${checked(readings)} END`;
  }
  const iso = literal(`^${ISO_DATE}${type === 'date' ? '' : `(?:${ISO_CLOCK})?+`}\\z`);
  // The session's zone is UTC anyway, and Spark 3 compiles two regular expressions for each value that names a zone.
  const plain =
    type === 'date'
      ? `try_cast(${VALUE} AS DATE)`
      : `CAST(try_cast(substring_index(${VALUE}, 'Z', 1) AS TIMESTAMP) AS ${type})`;
  const [digits, clock] = unit === 'milliseconds' ? ['{0,13}', 'millis'] : ['{8,9}', 'seconds'];
  const count = `CAST(timestamp_${clock}(CAST(${VALUE} AS BIGINT)) AS ${type})`;
  const isQuick = unit === undefined || unit === 'seconds' || unit === 'milliseconds';
  const cases = [
    `WHEN ${VALUE} RLIKE ${iso} THEN ${plain}`,
    ...(isQuick ? [`WHEN ${VALUE} RLIKE ${literal(`^[1-9]\\d${digits}\\z`)} THEN ${count}`] : []),
    `WHEN ${VALUE} <> '' THEN ${checked([...counted, written])}`,
  ];
  return `CASE ${cases.join(' ')} END`;
}

function byPattern(pattern: string): string {
  const parsed = `try_to_timestamp(trim(${VALUE}), ${literal(pattern)})`;
  const namesZone = pattern.replace(/'[^']*'/g, '').includes('z');
  return namesZone ? `CASE WHEN NOT ${VALUE} RLIKE ${literal(AMBIGUOUS_ZONE)} THEN ${parsed} END` : parsed;
}

/** Without a declared unit, only nine or ten digits are taken for seconds: the years from 1973 to 2286. */
function sinceEpoch(unit: TimeFormat['unit']): string {
  const digits = { days: 7, seconds: 12, milliseconds: 15, microseconds: 18, nanoseconds: 21 }[unit ?? 'seconds'];
  const number = `try_cast(trim(${VALUE}) AS DECIMAL(${digits + 12},12))`;
  const time = `timestamp_micros(CAST(floor(${number} * ${MICROSECONDS[unit ?? 'seconds']}) AS BIGINT))`;
  const plausible = unit ? 'true' : `abs(${number}) >= 100000000 AND abs(${number}) < 10000000000`;
  return `CASE WHEN ${spelled(VALUE, NUMBER)} AND ${plausible} THEN ${time} END`;
}
