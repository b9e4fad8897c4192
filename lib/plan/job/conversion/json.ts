import { JSON_TYPE, NUMBER_MARK, UP_TO_FRACTION, VALUE } from '../../../job-plan';
import { literal } from '../../sql/spark-sql';
import type { SparkType } from '../spark-types';
import { applied, bind, type Rules } from './sql';

/** Spark gives a partial result for broken JSON, and ignores what follows a value. Inside a wrapper, both show. */
export function openJson(): string {
  const marked = `regexp_replace(${VALUE}, ${literal(UP_TO_FRACTION)}, '$1"${NUMBER_MARK}$2"')`;
  const wrapped = `concat('{"v":[', ${marked}, ',null]}')`;
  const schema = `concat('v ARRAY<', ${JSON_TYPE}, '>, bad STRING')`;
  return bind(
    'json',
    `from_json(${wrapped}, ${schema}, map('columnNameOfCorruptRecord', 'bad'))`,
    (json) => `CASE WHEN ${json}.bad IS NULL AND size(${json}.v) = 2 AND ${json}.v[1] IS NULL THEN ${json}.v[0] END`,
  );
}

/** The names of a type's fields, at every depth. */
export function fieldNames(type: SparkType): string[] {
  if (type.kind === 'struct') return type.fields.flatMap((field) => [field.name, ...fieldNames(field.type)]);
  return type.kind === 'scalar' ? [] : fieldNames(type.kind === 'array' ? type.element : type.value);
}

/** A pattern for any of these keys. There is none if two differ only in case, or one would need an escape in JSON. */
export function anyName(names: readonly string[]): string | undefined {
  const distinct = [...new Set(names)];
  const lowered = new Set(distinct.map((name) => name.toLowerCase()));
  if (lowered.size < distinct.length || /["'\\]/.test(distinct.join())) return undefined;
  return distinct.map((name) => name.replace(/[^\w\P{ASCII}]/gu, '\\$&')).join('|');
}

/** Matches JSON with a key that is one of these names in another case, or that has an escape which may hide one. */
export function otherSpelling(names: readonly string[]): string {
  if (names.length === 0) return '^(?!)';
  const any = anyName(names);
  return any === undefined ? '' : `["'](?=[^"']*+["']\\s*+:)(?!(?:${any})["'])(?:(?iu:${any})["']|[^"'\\\\]*+\\\\)`;
}

/** A member of an opened JSON value as the text that was sent. */
export function memberText(): string {
  const unmarked = `regexp_replace(${VALUE}, '"${NUMBER_MARK}([^"]*)"|^${NUMBER_MARK}', '$1')`;
  return `IF(contains(${VALUE}, '${NUMBER_MARK}'), ${unmarked}, ${VALUE})`;
}

/** The rule for a member of an opened JSON value. A fraction is a real number, whatever separators text has. */
export function memberRule({ string = VALUE, other }: Rules): string {
  if (string === VALUE) return memberText();
  return bind('member', memberText(), (text) =>
    other === undefined
      ? applied(string, text)
      : `IF(startswith(${VALUE}, '${NUMBER_MARK}'), ${applied(other, text)}, ${applied(string, text)})`,
  );
}

/** The default formats would cut times to milliseconds, and leave out the fields that are NULL. */
export function toJson(value: string, nulls: 'kept' | 'dropped'): string {
  const moment = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS";
  const options = ['timestampFormat', `${moment}XXX`, 'timestampNTZFormat', moment, 'ignoreNullFields'];
  return `to_json(${value}, map(${options.map(literal).join(', ')}, '${nulls === 'dropped'}'))`;
}
