import { type Contract, hasTimeline, Numeral, type Scalar, traitsOf } from '../../contract';
import { DELETES, FAULTY, type QualityPlan, type QualityRule, type QuarantineLimit } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { identifier, literal, operand } from '../sql/spark-sql';
import { deleteCondition } from './deletes';
import { JOB_FINDINGS } from './findings';

const isNull = (column: string): string => `${identifier(column)} IS NULL`;

/** A flat list, since a chain of hundreds of ORs is too deep for Spark's optimizer. */
const anyOf = (tests: readonly string[]): string =>
  tests.length > 8 ? `array_contains(array(${tests.join(', ')}), true)` : `(${tests.join(' OR ')})`;

export function planQuality(context: ContractContext): QualityPlan {
  const { contract } = context;
  const { quality_rules: stated, on_quality_fail: policy } = contract;
  for (const name of Object.keys(stated.custom)) {
    context.report(
      JOB_FINDINGS.customRule,
      ['quality_rules', 'custom', name],
      `The custom rule '${name}' does not run on Glue.`,
      "Write it in Spark SQL under 'quality_rules.expressions'.",
    );
  }
  const keys = traitsOf(contract.mode).keyed ? contract.merge_keys : [];
  const notNull = [...new Set([...stated.not_null, ...keys])];
  const rejected = anyOf([FAULTY, ...notNull.map(isNull)]);
  const sequence = contract.extensions.aws.changes?.sequence_by ?? [];
  const forDeletes = new Set([...keys, ...sequence].map(isNull));
  const sparesDeletes = deleteCondition(contract) !== undefined;
  const rules = [
    ...contractRules(context, notNull, rejected).map((rule) =>
      sparesDeletes && rule.check === 'rows' && !forDeletes.has(rule.sql)
        ? { ...rule, sql: `NOT ${DELETES} AND (${rule.sql})` }
        : rule,
    ),
    ...sequenceRule(sequence, notNull),
  ].map((rule) =>
    policy === 'fail' && rule.severity === 'quarantine' ? { ...rule, severity: 'abort' as const } : rule,
  );
  const needs = {
    merge_keys: keys,
    'extensions.aws.changes.sequence_by': sequence,
    'quality_rules.not_null': notNull,
    'quality_rules.unique_key': stated.unique_key,
    'quality_rules.accepted_values': Object.keys(stated.accepted_values),
    'quality_rules.max_null_ratio': Object.keys(stated.max_null_ratio),
  };
  return {
    rules,
    guards: keyGuards(keys, policy === 'quarantine', sequence.length > 0 || hasTimeline(contract)),
    needs: Object.entries(needs).flatMap(([field, columns]) => (columns.length > 0 ? [{ field, columns }] : [])),
    faults: policy === 'fail' ? 'abort' : 'quarantine',
    maxQuarantined: quarantineLimit(contract),
    continueAfterAbort: policy === 'warn',
    quarantinedStatus: policy === 'warn' ? 'FAILED' : 'QUARANTINED',
  };
}

/** An overwrite that loses most of its rows to the quarantine would take them from the table too. */
function quarantineLimit({ mode, extensions }: Contract): QuarantineLimit | undefined {
  const ratio = extensions.aws.max_quarantined_ratio;
  if (ratio !== undefined) return { ratio, always: true };
  return traitsOf(mode).action === 'replace' ? { ratio: 0.5, always: false } : undefined;
}

function contractRules(context: ContractContext, notNull: readonly string[], rejected: string): QualityRule[] {
  const stated = context.contract.quality_rules;
  const rules: QualityRule[] = [];
  if (stated.required_columns.length > 0) {
    rules.push({ name: 'required_columns', severity: 'abort', check: 'columns', columns: stated.required_columns });
  }
  if (stated.unique_key.length > 0) {
    rules.push({ name: 'unique_key', severity: 'abort', check: 'unique', columns: stated.unique_key });
  }
  if (stated.min_rows !== undefined) {
    rules.push({ name: 'min_rows', severity: 'abort', check: 'count', minRows: stated.min_rows });
  }
  for (const column of notNull) {
    rules.push({ name: `${column}_not_null`, severity: 'quarantine', check: 'rows', sql: isNull(column) });
  }
  for (const [column, values] of Object.entries(stated.accepted_values)) {
    const sql = notAmong(identifier(column), values);
    rules.push({ name: `${column}_accepted_values`, severity: 'quarantine', check: 'rows', sql });
  }
  for (const [column, maxRatio] of Object.entries(stated.max_null_ratio)) {
    rules.push({ name: `${column}_max_null_ratio`, severity: 'warn', check: 'rows', sql: isNull(column), maxRatio });
  }
  const builtIn = new Set(rules.map(({ name }) => name));
  for (const [index, { name, expression, severity, message }] of stated.expressions.entries()) {
    const at = ['quality_rules', 'expressions', index];
    const holds = operand(context.expression(expression, [...at, 'expression']));
    const sql = `NOT coalesce(${holds}, ${severity === 'abort' ? rejected : 'false'})`;
    // The evidence has one row for each name.
    rules.push({ name: builtIn.has(name) ? `${name}_expression` : name, severity, message, check: 'rows', sql });
  }
  return rules;
}

/**
 * A value is accepted if its text is listed, or if it is a number or a time that equals a listed one. Left to itself,
 * Spark would compare large numbers as doubles, and a list of mixed kinds as text.
 */
function notAmong(column: string, values: readonly Scalar[]): string {
  if (values.length === 0) return `${column} IS NOT NULL`;
  const texts = values.map(String);
  const tests = [`CAST(${column} AS STRING) IN (${texts.map(literal).join(', ')})`];
  const equalAs = (types: string, type: string, listed: readonly string[]): void => {
    if (listed.length === 0) return;
    const casts = listed.map((text) => `try_cast(${literal(text)} AS ${type})`).join(', ');
    tests.push(
      `typeof(${column}) RLIKE '^(${types})' AND try_cast(CAST(${column} AS STRING) AS ${type}) IN (${casts})`,
    );
  };
  const numbers = values
    .filter((value) => value instanceof Numeral || /^-?\d+(\.\d+)?$/.test(String(value)))
    .map(String);
  equalAs('float|double', 'DOUBLE', numbers);
  equalAs('decimal|.*int$', 'DECIMAL(38,18)', numbers);
  equalAs(
    'timestamp',
    'TIMESTAMP',
    texts.filter((text) => /^\d{4}-\d\d-\d\d/.test(text)),
  );
  return `${column} IS NOT NULL AND NOT coalesce(${tests.join(' OR ')}, false)`;
}

/** A change without a sequence has no place among the others. One with a part of it is lowest in the rest. */
function sequenceRule(sequence: readonly string[], notNull: readonly string[]): QualityRule[] {
  if (sequence.length === 0 || sequence.some((column) => notNull.includes(column))) return [];
  const message = `The change has no ${sequence.join(' or ')}. If such rows are the oldest, give them a value under 'transform.derive'.`;
  const sql = sequence.map(isNull).join(' AND ');
  return [{ name: `${sequence.join('_')}_not_null`, severity: 'quarantine', message, check: 'rows', sql }];
}

/** `ordered` says that the write puts a key's rows in order, and so takes many of them. */
function keyGuards(keys: readonly string[], quarantinesNull: boolean, ordered: boolean): QualityRule[] {
  if (keys.length === 0) return [];
  const unique: QualityRule = {
    name: 'merge_keys_unique',
    severity: 'abort',
    message: "Each key may stand in one row of a batch; 'transform.deduplicate' can pick it.",
    check: 'unique',
    columns: keys,
  };
  const present: QualityRule = {
    name: 'merge_keys_not_null',
    severity: 'abort',
    message: `A merge key (${keys.join(', ')}) is NULL. Mend the source, or set 'on_quality_fail: quarantine'.`,
    check: 'rows',
    sql: `${anyOf(keys.map(isNull))} AND NOT (${FAULTY})`,
  };
  return [...(quarantinesNull ? [] : [present]), ...(ordered ? [] : [unique])];
}
