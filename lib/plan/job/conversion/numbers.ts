import { NUMBER_MARK, VALUE } from '../../../job-plan';
import { literal } from '../../sql/spark-sql';
import type { Separators } from '../formats';
import { applied, bind, forEach, type Rules, spelled, WHOLE_TYPES } from './sql';

/** The exponent is short, because Java would write out every zero that it stands for. */
export const NUMBER = '[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d{1,3})?';

const SPACES = '[ \u00a0\u202f]';

/** A number's digits without the zeros around them. Rounding always changes these. */
function digits(text: string): string {
  return `trim(BOTH '0' FROM regexp_replace(${text}, ${literal('[eE].*|\\D')}, ''))`;
}

/** `5.0` and `1e3` are whole numbers, and `5.7` is not. */
export function wholeRules(type: string): Rules {
  const cast = `try_cast(${VALUE} AS ${type})`;
  const rounded = `CASE WHEN ${spelled(VALUE, NUMBER)} THEN try_cast(trim(${VALUE}) AS DECIMAL(19,0)) END`;
  const exact = bind(
    'whole',
    rounded,
    (whole) =>
      `CASE WHEN ${digits(`CAST(${whole} AS STRING)`)} = ${digits(VALUE)} THEN try_cast(${whole} AS ${type}) END`,
  );
  return {
    string: `CASE WHEN ${VALUE} <> '' THEN coalesce(${cast}, ${exact}) END`,
    ...forEach(WHOLE_TYPES, cast),
    decimal: `CASE WHEN ${VALUE} % 1 = 0 THEN ${cast} END`,
    // Spark would take 2^63 for the greatest BIGINT.
    ...forEach(['float', 'double'], `CASE WHEN ${VALUE} = rint(${VALUE}) AND ${VALUE} < pow(2, 63) THEN ${cast} END`),
  };
}

export function decimalRules(type: string): Rules {
  const cast = `try_cast(${VALUE} AS ${type})`;
  const plain = `NOT contains(${VALUE}, 'e') AND NOT contains(${VALUE}, 'E')`;
  return {
    string: `CASE WHEN ${plain} OR ${spelled(VALUE, NUMBER)} THEN ${cast} END`,
    ...forEach([...WHOLE_TYPES, 'decimal', 'double'], cast),
  };
}

/** A fraction becomes the nearest float. A whole number must come out with the digits that it went in with. */
export function floatRules(type: 'float' | 'double'): Rules {
  const cast = `try_cast(${VALUE} AS ${type})`;
  const safeDigits = type === 'float' ? 7 : 15;
  const checked = bind('float', cast, (float) => {
    const sent = digits(VALUE);
    const printed = `format_string(concat('%.', greatest(length(${sent}) - 1, 0), 'e'), ${float})`;
    const exact = `CAST(CASE WHEN ${float} < pow(2, 63) THEN try_cast(${float} AS BIGINT) END AS STRING)`;
    const kept = `${sent} IN (${digits(printed)}, ${digits(exact)})`;
    const cases = [
      `WHEN ${spelled(VALUE, '(?i)nan|[+-]?inf(?:inity)?')} THEN ${float}`,
      `WHEN abs(${float}) = CAST('Infinity' AS DOUBLE) THEN NULL`,
      `WHEN ${spelled(VALUE, '[+-]?\\d++(?:\\.0*+)?')} THEN IF(${kept}, ${float}, NULL)`,
      `WHEN ${spelled(VALUE, NUMBER)} THEN ${float}`,
    ];
    return `CASE ${cases.join(' ')} END`;
  });
  const short = literal(`^-?\\d{1,${safeDigits}}+(?:\\.\\d++)?+\\z`);
  const string = `CASE WHEN ${VALUE} RLIKE ${short} THEN ${cast} WHEN ${VALUE} <> '' THEN ${checked} END`;
  const viaText = bind('text', `try_cast(${VALUE} AS STRING)`, (text) => applied(checked, text));
  const small = `${VALUE} > -1e${safeDigits} AND ${VALUE} < 1e${safeDigits}`;
  return {
    string,
    ...forEach(
      [...WHOLE_TYPES, 'decimal'],
      `CASE WHEN ${small} THEN ${cast} WHEN ${VALUE} IS NOT NULL THEN ${viaText} END`,
    ),
    float: cast,
    [type]: VALUE,
  };
}

/** Separators count only where they belong, so that `5,2` never becomes 52. They don't apply to real numbers. */
export function withSeparators(rules: Rules, { decimal, group }: Separators): Rules {
  const plain = rules.string ?? VALUE;
  const quote = (mark: string): string => (/^\s$/.test(mark) ? SPACES : `\\Q${mark}\\E`);
  const whole = group ? `(\\d{1,3}(${quote(group)}\\d{3})+|\\d*)` : '\\d*';
  const shape = `[+-]?${whole}(${quote(decimal)}\\d+)?([eE][+-]?\\d+)?`;
  const ungrouped = group ? `regexp_replace(trim(${VALUE}), ${literal(quote(group))}, '')` : VALUE;
  const number = bind('number', `replace(${ungrouped}, ${literal(decimal)}, '.')`, (text) => applied(plain, text));
  const real = bind('number', `substr(${VALUE}, ${NUMBER_MARK.length + 1})`, (text) => applied(plain, text));
  const cases = `WHEN ${spelled(VALUE, shape)} THEN ${number} WHEN startswith(${VALUE}, '${NUMBER_MARK}') THEN ${real}`;
  return { ...rules, other: plain, string: `CASE ${cases} END` };
}

/** A number is a boolean only if it is 0 or 1. */
export function booleanRules(): Rules {
  const whole = `try_cast(regexp_extract(${VALUE}, ${literal('^\\s*([01])\\.0+\\s*$')}, 1) AS BOOLEAN)`;
  return { string: `coalesce(try_cast(${VALUE} AS BOOLEAN), ${whole})`, boolean: VALUE };
}
