import { VALUE } from '../../../job-plan';
import { literal } from '../../sql/spark-sql';

/** SQL for each source type, as `ScalarConversion` describes it. */
export type Rules = Record<string, string>;

export const WHOLE_TYPES = ['byte', 'short', 'integer', 'long'];

export function forEach(types: readonly string[], sql: string): Rules {
  return Object.fromEntries(types.map((type) => [type, sql]));
}

/**
 * Evaluates `value` once, for a `body` that uses it often. Spark interprets the body instead of generating code for
 * it, so it suits the rare spellings, whose code would crowd out that of the common ones.
 */
export function bind(name: string, value: string, body: (name: string) => string): string {
  return `transform(array(${value}), __cf_${name} -> ${body(`__cf_${name}`)})[0]`;
}

/** A rule's SQL for another value than `VALUE`. */
export function applied(rule: string, value: string): string {
  return rule.replaceAll(VALUE, () => value);
}

/** Whether the pattern matches all of the text, but for the space around it. */
export function spelled(text: string, pattern: string): string {
  return `${text} RLIKE ${literal(`^\\s*+(?:${pattern})\\s*+\\z`)}`;
}
