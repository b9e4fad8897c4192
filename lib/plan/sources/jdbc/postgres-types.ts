import { type ColumnRule, type DatabaseTypes, VALUE } from '../../../job-plan';

const AS_TEXT = `CAST(${VALUE} AS text)`;
const QUOTED = `'"' || ${AS_TEXT} || '"'`;
const REMEDY = 'Declare the column STRING in source.read.schema, or replace the value in source.query.';
const TIMES = '(date|timestamp|timestamptz)';
const READ_BY_SPARK = '(bool|int[248]|oid|float[48]|numeric|text|varchar|bpchar|bytea)';

/** Besides `infinity`, this finds the ten days that Java's calendar lacks. */
function isOddTime(time: string): string {
  return `(${time} < '0001-01-01' OR ${time} > '9999-12-31 23:59:59.999999' OR ${time} >= '1582-10-05' AND ${time} < '1582-10-15')`;
}

/** Unlike CASE, the subquery keeps the elements' precision. */
function array(type: string, isOdd?: (element: string) => string, cast = ''): ColumnRule {
  const odd = isOdd ? ` OR EXISTS (SELECT 1 FROM unnest(${VALUE}) cf_item WHERE ${isOdd('cf_item')})` : '';
  const when = `(array_ndims(${VALUE}) > 1${odd})`;
  const reason = "has several dimensions, or an item that its type can't hold. Declare its type in source.read.schema.";
  return {
    type: `${type}\\[\\]`,
    sql: `(SELECT ${VALUE}${cast} WHERE ${when} IS NOT TRUE)`,
    fault: { when, text: `to_json(CAST(to_json(${VALUE}) AS text))::text`, reason },
  };
}

export const POSTGRES_TYPES: DatabaseTypes = {
  url: 'jdbc:postgresql:',
  options: {},
  nameQuote: '"',
  concat: { sql: `(${VALUE})`, separator: ' || ', backslash: 'chr(92)' },
  rules: [
    { type: 'timestamptz\\(.*\\)', declared: ['text'], sql: `CAST(${VALUE} AT TIME ZONE 'UTC' AS text)` },
    { type: `${TIMES}\\(.*\\)`, declared: ['text'], sql: AS_TEXT },
    {
      type: `${TIMES}\\(.*\\)`,
      sql: `CASE WHEN NOT ${isOddTime(VALUE)} THEN ${VALUE} END`,
      fault: { when: isOddTime(VALUE), text: QUOTED, reason: `is no day of the years 1 to 9999. ${REMEDY}` },
    },
    { type: 'time(tz)?\\(.*\\)', declared: ['time'], stored: 'time', sql: `DATE '1970-01-01' + ${VALUE}` },
    { type: 'time(tz)?\\(.*\\)', sql: AS_TEXT },
    { type: 'bit\\(1\\)', declared: ['number', 'float'], sql: `CAST(${VALUE} AS integer)` },
    // Its text has the server's currency sign and separators.
    { type: 'money\\(.*\\)', declared: ['number'], sql: `CAST(${VALUE} AS numeric(24,4))` },
    { type: 'numeric\\(.*\\)', declared: ['text'], sql: AS_TEXT },
    {
      type: 'numeric\\(([1-9]|[12]\\d|3[0-7])\\)',
      sql: `NULLIF(${VALUE}, 'NaN')`,
      fault: { when: `${AS_TEXT} = 'NaN'`, text: QUOTED, reason: `is not a number. ${REMEDY}` },
    },
    { type: '(?!_bytea).*\\[\\]', declared: ['text', 'nested'], sql: `CAST(to_json(${VALUE}) AS text)` },
    array(`_${TIMES}\\(.*\\)`, isOddTime),
    array('_numeric\\(0\\)', (number) => `${number} <> round(${number}, 18) OR abs(${number}) >= 1e20`),
    array('_numeric\\(.*\\)', (number) => `${number} = 'NaN'`),
    array(`_${READ_BY_SPARK}\\(.*\\)`),
    array('.*', undefined, '::text[]'),
  ],
};
