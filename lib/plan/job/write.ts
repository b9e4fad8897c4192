import { type Contract, traitsOf } from '../../contract';
import type { PreparationStep, WritePlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { operand } from '../sql/spark-sql';
import { castSteps } from './casts';
import { CONTROL_NAMES, loadTimeColumns } from './reserved-columns';

const without = (names: readonly string[], others: readonly string[]): string[] =>
  names.filter((name) => !others.some((other) => other.toLowerCase() === name.toLowerCase()));

export function planWrite(context: ContractContext): WritePlan {
  const { contract } = context;
  const { mode } = contract;
  const { action, keyed, control = {}, blind = false, replacesAll = false, unchangedReason } = traitsOf(mode);
  const loadTime = loadTimeColumns(contract);
  const policy = contract.schema_policy;
  return {
    mode,
    action,
    keys: keyed ? contract.merge_keys : [],
    control,
    loadTime,
    hash: planHash(contract, loadTime),
    history: action === 'version' ? planHistory(contract) : undefined,
    blind,
    replacesAll,
    unchangedReason,
    allowEmpty: contract.extensions.aws.allow_empty ?? false,
    schema: {
      policy,
      allowNew: policy !== 'strict',
      allowAbsent: policy === 'permissive',
      allowWidening: policy !== 'strict',
      mayBeAbsent: [...CONTROL_NAMES, 'ingestion_date', 'ingestion_sequence', 'source_system'],
    },
  };
}

/** Equal keys add nothing to a comparison. They stay in or out as the Python adapter and the Reference have them. */
function planHash(contract: Contract, loadTime: readonly string[]): WritePlan['hash'] {
  const exclude = [...contract.hash_exclude_columns, ...loadTime];
  switch (traitsOf(contract.mode).hashes) {
    case 'hash_keys':
      return contract.hash_strategy === 'explicit'
        ? { columns: without(contract.hash_keys, contract.merge_keys) }
        : {
            exclude: [...contract.merge_keys, ...exclude],
            excludeDerived: true,
            include: without(contract.hash_keys, contract.merge_keys),
          };
    case 'change_columns':
      return contract.scd2_change_columns.length > 0
        ? { columns: contract.scd2_change_columns }
        : { exclude: [...contract.merge_keys, ...exclude], excludeDerived: false, include: [] };
    case 'whole_row':
      return { exclude, excludeDerived: false, include: [] };
    default:
      return undefined;
  }
}

function planHistory(contract: Contract): WritePlan['history'] {
  const ordering = [contract.scd2_sequence_by, contract.scd2_effective_from_column].filter(
    (name) => name !== undefined,
  );
  return {
    orderedBy: without(ordering, ['valid_from'])[0],
    late: contract.scd2_late_arriving_policy,
    deletes: contract.scd2_apply_as_deletes !== undefined,
  };
}

/** What the mode adds to the end of the preparation. */
export function modeSteps(context: ContractContext, write: WritePlan): PreparationStep[] {
  const { scd2_effective_from_column: effective, scd2_sequence_by: sequence, ...contract } = context.contract;
  // An upstream table's `row_hash` is simply replaced, and a source's `valid_from` may be where versions start.
  const startsAt = effective?.toLowerCase() === 'valid_from' && sequence?.toLowerCase() !== 'valid_from';
  const reserved = without(Object.keys(write.control), startsAt ? ['row_hash', 'valid_from'] : ['row_hash']);
  const steps: PreparationStep[] = [];
  if (reserved.length > 0) steps.push({ op: 'forbid', field: 'mode', columns: reserved });
  if (!write.history) return steps;
  const field = 'scd2_apply_as_deletes';
  const deletes = contract[field] ? operand(context.expression(contract[field], [field])) : 'false';
  const columns = [{ name: '__cf_deletes', sql: `coalesce(${deletes}, false)` }];
  if (effective) {
    const cast = { name: effective, type: 'TIMESTAMP', into: '__cf_effective' };
    steps.push(...castSteps(context, [cast], ['scd2_effective_from_column']));
  } else {
    columns.push({ name: '__cf_effective', sql: 'CAST(NULL AS TIMESTAMP)' });
  }
  if (sequence) steps.push({ op: 'require', field: 'scd2_sequence_by', columns: [sequence] });
  return [...steps, { op: 'set', field, columns }];
}
