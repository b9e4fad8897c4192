import { type Contract, type FieldPath, formatPath, traitsOf } from '../../contract';
import { DELETES, FAULTS, FAULTY, type PreparationStep } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { literal, operand } from '../sql/spark-sql';
import { namesIn } from './reserved-columns';

/** The contract's condition for a row that deletes its key, if its mode takes one. */
export function deleteCondition(contract: Contract): { text: string; path: FieldPath } | undefined {
  const { action } = traitsOf(contract.mode);
  const [text, path] =
    action === 'version'
      ? [contract.scd2_apply_as_deletes, ['scd2_apply_as_deletes']]
      : [contract.extensions.aws.changes?.delete_when, ['extensions', 'aws', 'changes', 'delete_when']];
  return text !== undefined && (action === 'version' || action === 'merge') ? { text, path } : undefined;
}

/** The source's columns that a run must read, or none if it needs all. Some of the condition's words may be no columns. */
export function selectedColumns(contract: Contract): string[] {
  const { select_columns: selected } = contract;
  return selected.length > 0 ? [...selected, ...namesIn(deleteCondition(contract)?.text ?? '')] : [];
}

export interface DeleteSteps {
  /** For the source's own columns, since the contract may leave out those that the condition names. */
  readonly early: readonly PreparationStep[];
  /** For the prepared columns, which win if they have what it names. */
  readonly late: readonly PreparationStep[];
  readonly names: readonly string[];
}

/** A delete is checked only for its keys and sequence, so faults in its other columns are forgiven. */
export function deleteSteps(context: ContractContext): DeleteSteps | undefined {
  const { contract } = context;
  const condition = deleteCondition(contract);
  if (!condition) return undefined;
  const field = formatPath(condition.path);
  const sql = `coalesce(${operand(context.expression(condition.text, condition.path))}, false)`;
  const names = namesIn(sql);
  const sequence = contract.extensions.aws.changes?.sequence_by ?? [];
  const dates = [contract.scd2_sequence_by, contract.scd2_effective_from_column].filter((name) => name !== undefined);
  const inDoubt = faultAmong(contract, [...contract.merge_keys, ...sequence, ...dates, ...names]);
  const forgiven = { name: FAULTS, sql: `IF(${DELETES} AND ${FAULTY} AND NOT ${inDoubt}, '', ${FAULTS})` };
  return {
    early: [{ op: 'deletes', field, sql, tentative: true }],
    late: [
      { op: 'deletes', field, sql, tentative: false },
      { op: 'set', field, columns: [forgiven] },
    ],
    names,
  };
}

/** SQL for whether a row is a malformed record, or has a fault in one of these columns or in what they are made from. */
export function faultAmong(contract: Contract, columns: readonly string[]): string {
  const count = (member: string): string => `regexp_count(${FAULTS}, '"${member}": ?"')`;
  const names = [...origins(contract, columns)].map(
    (name) => `\\Q${JSON.stringify(name).replaceAll('\\E', '\\E\\\\E\\Q')}\\E`,
  );
  const named = `${FAULTS} RLIKE ${literal(`(?iu)"column": ?(${names.join('|')})`)}`;
  return `(${count('rule')} > ${count('column')} OR ${named})`;
}

/** These columns and all that preparation makes them from, in lower case. */
function origins({ column_mapping: mapping, shape, transform }: Contract, columns: readonly string[]): Set<string> {
  const inputs: (readonly [string, readonly string[]])[] = [
    ...Object.entries(mapping).map(([from, to]) => [to, [from]] as const),
    ...(shape?.parse_json ?? []).map(({ alias, column }) => [alias ?? column, [column]] as const),
    ...Object.entries(shape?.columns ?? {}).flatMap(([path, { alias, expression }]) =>
      expression ? [[alias ?? path, namesIn(expression)] as const] : [],
    ),
    ...Object.entries(transform.derive).map(([name, sql]) => [name, namesIn(sql)] as const),
    ...Object.entries(transform.composite_keys),
  ];
  const found = new Set(columns.map((name) => name.toLowerCase()));
  for (const name of found) {
    for (const [, from] of inputs.filter(([made]) => made.toLowerCase() === name)) {
      for (const each of from) found.add(each.toLowerCase());
    }
  }
  return found;
}
