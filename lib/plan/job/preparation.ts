import type { Contract } from '../../contract';
import { DELETES, FAULTY, type NamedSql, type PreparationStep, type SourcePlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { identifier, literal, operand } from '../sql/spark-sql';
import { castSteps } from './casts';
import { deleteSteps } from './deletes';
import { JOB_FINDINGS } from './findings';
import { CONTROL_NAMES, namesIn } from './reserved-columns';
import { shapeSteps } from './shape';

type Transform = Contract['transform'];

/** The contract's preparation, in the order that the format defines. Deduplication comes later. */
export function planPreparation(context: ContractContext): PreparationStep[] {
  const { shape, transform, filter_expression: filter } = context.contract;
  if (transform.custom) {
    const fix = "Express it with 'transform.derive', or as a 'sql' source.";
    context.report(JOB_FINDINGS.customTransform, ['transform', 'custom'], 'Custom transforms do not run on Glue.', fix);
  }
  const casts = Object.entries(transform.cast).map(([name, type]) => ({
    name,
    type,
    path: ['transform', 'cast', name],
  }));
  const deletes = deleteSteps(context);
  const keys = Object.entries(transform.composite_keys);
  // The filter lets a delete pass that it can't judge, so it must know the deletes, if they can be known by then.
  const knownFirst = deletes && !keys.some(([name]) => deletes.names.includes(name.toLowerCase()));
  return [
    ...(deletes?.early ?? []),
    ...select(context.contract.select_columns),
    ...rename(context),
    ...(shape ? shapeSteps(context, shape) : []),
    ...castSteps(context, casts, ['transform', 'cast']),
    ...standardize(transform.standardize),
    ...derive(context),
    ...(knownFirst ? deletes.late : []),
    ...(filter ? [keepWhere(context.expression(filter, ['filter_expression']), Boolean(knownFirst))] : []),
    ...keys.flatMap(([name, parts]) => compositeKey(name, parts)),
    ...(deletes && !knownFirst ? deletes.late : []),
  ];
}

/** A table or database applies a filter itself, unless a conversion before it may find a fault in any row. */
export function countingFilters(steps: readonly PreparationStep[], source: SourcePlan): PreparationStep[] {
  const counted = !['query', 'jdbc'].includes(source.kind) || steps.some(({ op }) => op === 'convert');
  return steps.map((step) => (step.op === 'filter' && counted ? { ...step, counted } : step));
}

function select(names: readonly string[]): PreparationStep[] {
  if (names.length === 0) return [];
  const field = 'select_columns';
  const columns = names.map((name) => ({ name, sql: identifier(name) }));
  return [
    { op: 'require', field, columns: names },
    { op: 'select', field, columns },
  ];
}

function rename(context: ContractContext): PreparationStep[] {
  const columns = Object.entries(context.contract.column_mapping).map(([name, to]) => ({ name, to }));
  if (columns.length === 0) return [];
  const field = 'column_mapping';
  for (const { name, to } of columns) {
    const report = (problem: string): void =>
      context.report(JOB_FINDINGS.preparation, [field, name], `'${to}' ${problem}.`, 'Choose another name.');
    const first = columns.find((other) => other.to.toLowerCase() === to.toLowerCase());
    if (CONTROL_NAMES.includes(to.toLowerCase())) report('is reserved for a control column');
    else if (first?.to !== to) report(`differs only in case from '${first?.to}'`);
    else if (columns.some((other) => other.name.toLowerCase() === to.toLowerCase() && other.to !== to)) {
      report('is itself given another name');
    }
  }
  return [{ op: 'rename', field, columns }];
}

function standardize(settings: Transform['standardize']): PreparationStep[] {
  const columns = Object.entries(settings).map(([name, wanted]) => {
    let sql = identifier(name);
    if (wanted.normalize_whitespace) sql = `regexp_replace(${sql}, ${literal('\\s+')}, ' ')`;
    if (wanted.trim) sql = `trim(${sql})`;
    if (wanted.lower) sql = `lower(${sql})`;
    if (wanted.upper) sql = `upper(${sql})`;
    if (wanted.empty_as_null) sql = `nullif(${sql}, '')`;
    return { name, sql };
  });
  if (columns.length === 0) return [];
  const field = 'transform.standardize';
  return [
    { op: 'require', field, columns: columns.map(({ name }) => name) },
    { op: 'set', field, columns },
  ];
}

/** Each column sees those before it. Ones that don't mention each other share a step, which Spark plans faster. */
function derive(context: ContractContext): PreparationStep[] {
  const groups: NamedSql[][] = [];
  let pending = new Set<string>();
  for (const [name, text] of Object.entries(context.contract.transform.derive)) {
    const sql = operand(context.expression(text, ['transform', 'derive', name]));
    // A star stands for every column, and Spark allows one generator in a step.
    const alone = /\*\s*[),]|explode|inline|stack/i.test(sql);
    if (groups.length === 0 || alone || [name.toLowerCase(), ...namesIn(sql)].some((each) => pending.has(each))) {
      groups.push([]);
      pending = new Set();
    }
    groups.at(-1)?.push({ name, sql });
    pending.add(name.toLowerCase());
  }
  return groups.map((columns) => ({ op: 'set', field: 'transform.derive', columns, derives: true }));
}

/** A row with a fault stays: the filter may have judged a NULL that stands for an unreadable value. */
function keepWhere(predicate: string, sparesDeletes: boolean): PreparationStep {
  const holds = sparesDeletes ? `coalesce(${operand(predicate)}, ${DELETES})` : operand(predicate);
  return { op: 'filter', field: 'filter_expression', sql: `${FAULTY} OR ${holds}` };
}

/**
 * Ordinary parts are joined by `|`, with NULL as nothing. If a part holds `|` or is empty text, all parts are escaped
 * and one more `|` ends the key, so that it has more of them than any ordinary key.
 */
function compositeKey(name: string, columns: readonly string[]): PreparationStep[] {
  const field = `transform.composite_keys.${name}`;
  const parts = columns.map((column) => `CAST(${identifier(column)} AS STRING)`);
  const joined = (values: string[]): string => `concat_ws('|', ${values.map((v) => `coalesce(${v}, '')`).join(', ')})`;
  const escaped = (part: string): string => {
    const slashes = `replace(${part}, ${literal('\\')}, ${literal('\\\\')})`;
    return `CASE WHEN ${part} = '' THEN ${literal('\\e')} ELSE replace(${slashes}, '|', ${literal('\\|')}) END`;
  };
  const unusual = parts.map((part) => `${part} = '' OR contains(${part}, '|')`).join(' OR ');
  const sql = `CASE WHEN ${unusual} THEN concat(${joined(parts.map(escaped))}, '|') ELSE ${joined(parts)} END`;
  return [
    { op: 'require', field, columns },
    { op: 'set', field, columns: [{ name, sql }], derives: true },
  ];
}
