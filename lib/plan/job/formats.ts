import type { ContractContext } from '../contract-context';
import { literal } from '../sql/spark-sql';
import { JOB_FINDINGS } from './findings';

const SPACES = '[ \u00a0\u202f]';

/** SQL that reads `text`, a string, as `type` in its column's declared format; undefined if none is declared. */
export function formattedCast(
  context: ContractContext,
  column: string,
  type: string,
  text: string,
): string | undefined {
  const declared = Object.entries(context.contract.extensions.aws.formats ?? {});
  const format = declared.find(([name]) => name.toLowerCase() === column.toLowerCase())?.[1];
  if (isTemporal(type)) {
    const [own, other] = /^date$/i.test(type) ? (['date', 'timestamp'] as const) : (['timestamp', 'date'] as const);
    const pattern = format?.[own] ?? format?.[other] ?? option(context, `${own}Format`);
    return pattern === undefined ? undefined : temporal(text, pattern, type);
  }
  if (!isNumeric(type)) return undefined;
  const stated = format?.decimal_separator !== undefined || format?.group_separator !== undefined;
  const marks = stated ? { decimal: format.decimal_separator, group: format.group_separator } : localeMarks(context);
  return marks && numeric(text, marks.decimal ?? (marks.group === '.' ? ',' : '.'), marks.group, type);
}

export function isTemporal(type: string): boolean {
  return /^(date|timestamp(_[ln]tz)?)$/i.test(type);
}

export function isIntegral(type: string): boolean {
  return /^(tinyint|byte|smallint|short|int|integer|bigint|long)$/i.test(type);
}

export function isNumeric(type: string): boolean {
  return isIntegral(type) || /^(float|real|double|dec|decimal|numeric)\b/i.test(type);
}

/** ISO text is still read, unless the pattern also starts with the year and so could be mistaken for it. */
function temporal(text: string, pattern: string, type: string): string {
  const parsed = `CAST(try_to_timestamp(trim(${text}), ${literal(pattern)}) AS ${type})`;
  return pattern.startsWith('y') ? parsed : `coalesce(${parsed}, ${isoCast(text, type)})`;
}

/** Spark alone would read `260131` as a year, and `10:30` as a time today. */
export function isoCast(text: string, type: string): string {
  const value = /^date$/i.test(type) ? text : withoutZulu(text);
  return `CASE WHEN substr(ltrim(${text}), 5, 1) = '-' THEN try_cast(${value} AS ${type}) END`;
}

/** The session's zone is UTC anyway, and Spark 3 compiles two regular expressions for each value that names a zone. */
function withoutZulu(text: string): string {
  const zulu = `endswith(${text}, 'Z') AND ${text} RLIKE ${literal('^[-\\d]{10}[T ]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d++)?+Z\\z')}`;
  return `IF(${zulu}, substring_index(${text}, 'Z', 1), ${text})`;
}

/** Separators count only where they belong, so that `5,2` never becomes 52. */
function numeric(text: string, decimal: string, group: string | undefined, type: string): string {
  const quote = (mark: string): string => (/^\s$/.test(mark) ? SPACES : `\\Q${mark}\\E`);
  const whole = group ? `(\\d{1,3}(${quote(group)}\\d{3})+|\\d*)` : '\\d*';
  const shape = `^[+-]?${whole}(${quote(decimal)}\\d+)?([eE][+-]?\\d+)?$`;
  const digits = group ? `regexp_replace(trim(${text}), ${literal(quote(group))}, '')` : `trim(${text})`;
  const plain = `replace(${digits}, ${literal(decimal)}, '.')`;
  const value = isIntegral(type) ? withoutZeroFraction(plain) : plain;
  return `CASE WHEN trim(${text}) RLIKE ${literal(shape)} THEN try_cast(${value} AS ${type}) END`;
}

/** Spreadsheets save the whole number 5 as `5.0`. */
export function withoutZeroFraction(text: string): string {
  return `regexp_replace(${text}, ${literal('(?<=\\d)\\.0+\\s*$')}, '')`;
}

function option(context: ContractContext, name: string): string | undefined {
  const options = Object.entries(context.contract.source.options ?? {});
  return options.find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

function localeMarks(context: ContractContext): { decimal?: string; group?: string } | undefined {
  const locale = option(context, 'locale')?.replaceAll('_', '-');
  if (locale === undefined) return undefined;
  if (
    !/^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2})?$/i.test(locale) ||
    Intl.NumberFormat.supportedLocalesOf(locale).length === 0
  ) {
    const fix = "Use a language tag such as 'de-DE', or state the separators under extensions.aws.formats.";
    context.report(JOB_FINDINGS.preparation, ['source', 'options', 'locale'], `'${locale}' is no known locale.`, fix);
    return undefined;
  }
  const parts = new Intl.NumberFormat(locale).formatToParts(1234567.5);
  const mark = (part: string): string | undefined => parts.find(({ type }) => type === part)?.value;
  return { decimal: mark('decimal'), group: mark('group') };
}
