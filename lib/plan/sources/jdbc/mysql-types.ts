import { type DatabaseTypes, VALUE } from '../../../job-plan';

const AS_TEXT = `CAST(${VALUE} AS CHAR)`;
const QUOTED = `'"', ${AS_TEXT}, '"'`;
const FLOAT = 'float( unsigned)?\\(.*\\)';
const TIMES = '(date|datetime|timestamp)\\(.*\\)';
/** The server may hold a zero in any part of a date, or the 30th of February. */
const IS_DAY = `coalesce(YEAR(${VALUE}) > 0 AND DAYOFMONTH(${VALUE}) BETWEEN 1 AND DAYOFMONTH(LAST_DAY(${VALUE})), 0)`;
const NO_DAY = {
  text: QUOTED,
  reason:
    'is no day of the calendar. Declare the column STRING in source.read.schema, or replace the value in source.query.',
};

const cast = (type: string, value = VALUE): string => `CAST(${value} AS ${type})`;

/** For MariaDB too. */
export const MYSQL_TYPES: DatabaseTypes = {
  url: 'jdbc:(mysql|mariadb):',
  // The driver would read every tinyint(1) but 0 as true, and take a TIMESTAMP in the server's zone for one in its own.
  options: { tinyInt1isBit: 'false', forceConnectionTimeZoneToSession: 'true' },
  nameQuote: '`',
  concat: { sql: `concat(${VALUE})`, separator: ', ', backslash: 'CHAR(92 USING utf8mb4)' },
  rules: [
    { type: TIMES, declared: ['text'], sql: AS_TEXT },
    { type: TIMES, sql: `CASE WHEN ${IS_DAY} THEN ${VALUE} END`, fault: { when: `NOT ${IS_DAY}`, ...NO_DAY } },
    { type: 'time\\(.*\\)', declared: ['time'], stored: 'time', sql: `TIMESTAMP('1970-01-01', ${VALUE})` },
    { type: 'time\\(.*\\)', sql: AS_TEXT },
    {
      type: 'year\\(.*\\)',
      declared: ['time'],
      stored: 'time',
      sql: `CASE WHEN ${VALUE} > 0 THEN MAKEDATE(${VALUE}, 1) END`,
      fault: { when: `${VALUE} = 0`, ...NO_DAY },
    },
    { type: 'year\\(.*\\)', sql: `CAST(${VALUE} AS SIGNED)`, inSpark: cast('INT') },
    {
      type: 'tinyint\\(.*\\)',
      declared: [],
      stored: 'boolean',
      sql: `CASE WHEN ${VALUE} IN (0, 1) THEN ${VALUE} END`,
      inSpark: cast('BOOLEAN'),
      fault: {
        when: `${VALUE} NOT IN (0, 1)`,
        text: QUOTED,
        reason: 'is neither 0 nor 1, and the table holds it as BOOLEAN. Load the table anew to store numbers.',
      },
    },
    // The server writes a FLOAT with six digits only. As a DOUBLE, it is to keep the digits that it was given.
    { type: FLOAT, declared: [], stored: 'float', sql: `${VALUE} * 1e0`, inSpark: cast('FLOAT') },
    { type: FLOAT, sql: `${VALUE} * 1e0`, inSpark: cast('DOUBLE', cast('STRING', cast('FLOAT'))) },
    // Spark would pad these with spaces, to the length of the longest.
    { type: '(char|enum|set)\\(.*\\)', sql: AS_TEXT },
    { type: 'bit\\(1\\)', declared: ['number', 'float'], sql: `CAST(${VALUE} AS SIGNED)` },
    // Spark 3 reads several bits as a number, which may come out negative, and Spark 4 as bytes.
    { type: 'bit\\((?!1\\)).*\\)', declared: ['binary'], stored: 'binary', sql: `CAST(${VALUE} AS BINARY)` },
    { type: 'bit\\(64\\)', sql: `CAST(${VALUE} AS UNSIGNED)`, inSpark: cast('DECIMAL(20,0)') },
    { type: 'bit\\((?!1\\)).*\\)', sql: `CAST(${VALUE} AS SIGNED)`, inSpark: cast('BIGINT') },
  ],
};
