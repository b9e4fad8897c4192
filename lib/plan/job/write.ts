import { type Contract, hasTimeline, traitsOf } from '../../contract';
import { EFFECTIVE, type PreparationStep, type WritePlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { castSteps } from './casts';
import { deleteCondition, faultAmong } from './deletes';
import { orderColumn } from './ordering';
import { CONTROL_NAMES, loadTimeColumns } from './reserved-columns';
import { deduplicatesKeys, planSequence } from './sequence';

const without = (names: readonly string[], others: readonly string[]): string[] =>
  names.filter((name) => !others.some((other) => other.toLowerCase() === name.toLowerCase()));

/** `incremental` says whether a run reads only what is new. */
export function planWrite(context: ContractContext, incremental: boolean): WritePlan {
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
    sequence: planSequence(context, incremental),
    deletes: deleteCondition(contract) !== undefined,
    deduplicatesKeys: deduplicatesKeys(contract),
    keyInDoubt: action === 'reconcile' ? faultAmong(contract, contract.merge_keys) : undefined,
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
  const { scd2_sequence_by: column, scd2_effective_from_column: effective } = contract;
  // As the effective time, the column is read as a timestamp, in whatever spelling the contract declares.
  const isOwn = column !== undefined && column.toLowerCase() !== effective?.toLowerCase();
  return {
    sequence: isOwn ? orderColumn(contract, { column }) : undefined,
    effective,
    late: contract.scd2_late_arriving_policy,
  };
}

/** What the mode adds to the end of the preparation. */
export function modeSteps(context: ContractContext, write: WritePlan): PreparationStep[] {
  const { scd2_effective_from_column: effective, scd2_sequence_by: sequence } = context.contract;
  // An upstream table's `row_hash` is simply replaced, and a source's `valid_from` may be where versions start.
  const startsAt = effective?.toLowerCase() === 'valid_from' && sequence?.toLowerCase() !== 'valid_from';
  const reserved = without(Object.keys(write.control), startsAt ? ['row_hash', 'valid_from'] : ['row_hash']);
  const steps: PreparationStep[] = [];
  if (reserved.length > 0) steps.push({ op: 'forbid', field: 'mode', columns: reserved });
  if (!hasTimeline(context.contract)) return steps;
  const field = 'scd2_sequence_by';
  if (sequence) steps.push({ op: 'require', field, columns: [sequence] });
  if (!effective)
    return [...steps, { op: 'set', field, columns: [{ name: EFFECTIVE, sql: 'CAST(NULL AS TIMESTAMP)' }] }];
  const cast = { name: effective, type: 'TIMESTAMP', into: EFFECTIVE };
  return [...steps, ...castSteps(context, [cast], ['scd2_effective_from_column'])];
}
