import { VALUE } from '../../../job-plan';
import { literal } from '../../sql/spark-sql';
import { toJson } from './json';
import { bind, forEach, type Rules } from './sql';

const BASE64 = '^(?:[A-Za-z0-9+/]{4}\\s*+)*+(?:[A-Za-z0-9+/]{2}(?:==)?+|[A-Za-z0-9+/]{3}=?+)?\\s*+\\z';

/** The text of a value of each type. Bytes that are not UTF-8 have none. */
export function asText(): Rules {
  // Java would write 12345678.9 as 1.23456789E7.
  const float = bind('digits', `CAST(${VALUE} AS STRING)`, (text) => {
    const full = `try_cast(CAST(${text} AS DECIMAL(38,22)) AS STRING)`;
    const plain = `regexp_replace(${full}, ${literal('(?<=\\.\\d{1,22})0+$')}, '')`;
    return `IF(contains(${text}, 'E') AND abs(${VALUE}) >= 1e-4 AND abs(${VALUE}) < 1e16, ${plain}, ${text})`;
  });
  const decoded = `decode(${VALUE}, 'UTF-8')`;
  return {
    string: VALUE,
    ...forEach(['float', 'double'], float),
    binary: `CASE WHEN CAST(${decoded} AS BINARY) = ${VALUE} THEN ${decoded} END`,
    ...forEach(['struct', 'array', 'map'], toJson(VALUE, 'kept')),
    // Unlike CAST, this writes a small decimal without an exponent.
    other: `try_cast(${VALUE} AS STRING)`,
  };
}

export function stringRules(length: number | undefined): Rules {
  return { string: length === undefined ? VALUE : `CASE WHEN length(${VALUE}) <= ${length} THEN ${VALUE} END` };
}

/** Text becomes its UTF-8 bytes, except in JSON, which writes bytes as base64. */
export function binaryRules(inJson: boolean): Rules {
  const decoded = `CASE WHEN ${VALUE} RLIKE ${literal(BASE64)} THEN unbase64(${VALUE}) END`;
  return { string: inJson ? decoded : `CAST(${VALUE} AS BINARY)`, binary: VALUE };
}
