import type { Contract } from '../../contract';
import { FAULTY, PART, type PreparationStep, type RepairPlan, type SourcePlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { selectedColumns } from './deletes';
import { namesIn } from './reserved-columns';

/** The folder of a warehouse under which each step keeps its rejected records and its requests for repairs. */
export const REPAIRS_FOLDER = '_contractforge/repairs';
export const DEFAULT_KEEP_DAYS = 90;

const POSITION = '__cf_position';
const EXPLOSION = /^\(?\s*(explode(?:_outer)?\s*\([\s\S]*\))$/i;

export function planRepair({ contract, stateLocation, target }: ContractContext, source: SourcePlan): RepairPlan {
  const warehouse = stateLocation.slice(0, stateLocation.lastIndexOf('/_contractforge/'));
  const selects = contract.select_columns.length > 0 && skipsColumns(source);
  return {
    location: `${warehouse}/${REPAIRS_FOLDER}/${target.database}/${target.table}`,
    keepDays: contract.extensions.aws.keep_rejected_days ?? DEFAULT_KEEP_DAYS,
    columns: selects ? [...selectedColumns(contract), ...Object.keys(contract.column_mapping)] : undefined,
    payloadSuffices: payloadSuffices(contract),
  };
}

/** Keeping whole records of such a source would have every run fetch the columns that the contract leaves out. */
function skipsColumns(source: SourcePlan): boolean {
  if (source.kind === 'files') return ['parquet', 'orc'].includes(source.format.name);
  return ['jdbc', 'query', 'pass_through'].includes(source.kind);
}

function payloadSuffices({ shape, transform, column_mapping, select_columns }: Contract): boolean {
  const rewrites = Object.entries(transform.derive).some(([name, sql]) => namesIn(sql).includes(name.toLowerCase()));
  const rekeys = Object.entries(transform.composite_keys).some(([name, parts]) => parts.includes(name));
  const selectsOldNames = select_columns.length > 0 && Object.keys(column_mapping).length > 0;
  return !(shape || rewrites || rekeys || selectsOldNames);
}

/** Has each explosion note its rows' positions, so that a replay loads a rejected item without its siblings. */
export function withParts(steps: readonly PreparationStep[]): PreparationStep[] {
  let started = false;
  return steps.flatMap((step): PreparationStep[] => {
    if (step.op !== 'set') return [step];
    const columns = step.columns.map((column) => {
      const call = EXPLOSION.exec(column.sql.startsWith('(') ? column.sql.slice(0, -1).trimEnd() : column.sql)?.[1];
      return call ? { name: column.name, sql: `pos${call}`, position: POSITION } : column;
    });
    if (columns.every((column, index) => column === step.columns[index])) return [step];
    const earlier = started ? PART : "''";
    started = true;
    // A row with a fault was not exploded, and so still stands for all of its items.
    const part = `IF(${FAULTY}, ${earlier}, concat(${earlier}, coalesce(${POSITION}, 0), '/'))`;
    return [
      { ...step, columns },
      { op: 'set', field: step.field, columns: [{ name: PART, sql: part }] },
      { op: 'drop', field: step.field, columns: [POSITION] },
    ];
  });
}
