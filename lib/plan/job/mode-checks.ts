import { traitsOf } from '../../contract';
import type { WritePlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { JOB_FINDINGS } from './findings';

/** `partial` says why a run reads less than the whole source, if it does. */
export function checkMode(context: ContractContext, write: WritePlan, partial: string | undefined): void {
  const { contract } = context;
  const { mode } = contract;
  if (mode.startsWith('custom:')) {
    const fix = 'Use append, overwrite, upsert, hash_diff_upsert, historical or snapshot_reconcile_soft_delete.';
    context.report(JOB_FINDINGS.customMode, ['mode'], `The mode '${mode}' does not run on Glue.`, fix);
    return;
  }
  const { keyed, hashes, action } = traitsOf(mode);
  if (keyed && contract.merge_keys.length === 0) {
    const kind = hashes === 'hash_keys' ? JOB_FINDINGS.hashDiffKeys : JOB_FINDINGS.mergeKeys;
    context.report(kind, ['mode'], 'This mode matches rows by key.', "List the key's columns under 'merge_keys'.");
  }
  if (write.hash && 'columns' in write.hash && write.hash.columns.length === 0) {
    const fix = "List them under 'hash_keys', or set 'hash_strategy: all_columns_except'.";
    context.report(JOB_FINDINGS.hashKeys, ['mode'], 'Hash-diff compares columns other than the merge keys.', fix);
  }
  if (write.history && contract.scd2_late_arriving_policy !== 'apply' && !contract.scd2_sequence_by) {
    const fix = "Name the column that orders events in 'scd2_sequence_by'.";
    context.report(JOB_FINDINGS.sequence, ['scd2_late_arriving_policy'], 'Nothing says which rows are late.', fix);
  }
  if (action === 'reconcile') checkSnapshot(context, partial);
  if (action === 'replace' && partial) {
    const fix = 'Use append or upsert to keep the earlier rows.';
    context.report(JOB_FINDINGS.incrementalOverwrite, ['mode'], `Each run replaces the table, but ${partial}.`, fix);
  }
  checkUnused(context, write);
}

function checkSnapshot(context: ContractContext, partial: string | undefined): void {
  const { contract } = context;
  const deactivates = 'Snapshot mode deactivates every row that a run does not read';
  if (partial) {
    context.report(
      JOB_FINDINGS.incompleteSnapshot,
      ['mode'],
      `${deactivates}, and ${partial}.`,
      'Read the whole source, or use upsert.',
    );
  } else if (!(contract.source.read?.source_complete || contract.source.read?.full_snapshot)) {
    const fix = "If each read holds every row, set 'source.read.source_complete: true'.";
    context.report(JOB_FINDINGS.incompleteSnapshot, ['mode'], `${deactivates}.`, fix);
  }
}

function checkUnused(context: ContractContext, write: WritePlan): void {
  const { contract } = context;
  const history = {
    scd2_effective_from_column: contract.scd2_effective_from_column,
    scd2_sequence_by: contract.scd2_sequence_by,
    scd2_apply_as_deletes: contract.scd2_apply_as_deletes,
    scd2_late_arriving_policy: contract.scd2_late_arriving_policy !== 'apply',
  };
  for (const [field, stated] of Object.entries(history)) {
    if (!stated || write.history) continue;
    const fix = "Remove it, or set 'mode: historical'.";
    context.report(JOB_FINDINGS.historyFields, [field], `'${field}' belongs to historical mode.`, fix);
  }
  const diffs = traitsOf(contract.mode).hashes === 'hash_keys';
  const unused = {
    merge_keys: contract.merge_keys.length > 0 && write.keys.length === 0,
    hash_keys: contract.hash_keys.length > 0 && !diffs,
    hash_strategy: contract.hash_strategy !== 'explicit' && !write.hash,
    hash_exclude_columns: contract.hash_exclude_columns.length > 0 && !(write.hash && 'exclude' in write.hash),
    scd2_change_columns: contract.scd2_change_columns.length > 0 && !write.history,
    'extensions.aws.allow_empty': write.allowEmpty && !write.replacesAll,
  };
  for (const [field, isUnused] of Object.entries(unused)) {
    if (!isUnused) continue;
    const beside = write.hash && 'columns' in write.hash ? ', which compares exactly the listed columns' : '';
    context.report(
      JOB_FINDINGS.unused,
      field.split('.'),
      `'${field}' does nothing in this mode${beside}.`,
      'Remove it.',
    );
  }
}
