import type { WriteAction } from '../job-plan';
import type { Mode } from './schema/write-policy';

/** What a write mode does. Code asks this, and never goes by a mode's name. */
export interface ModeTraits {
  readonly action: WriteAction;
  /** What `capabilities` calls it. */
  readonly capability: string;
  /** Whether it tells rows apart by `merge_keys`, so that loading a row again leaves the table as it was. */
  readonly keyed: boolean;
  /** Whether it adds rows without a look at the table. */
  readonly blind?: true;
  /** Whether rows that the source lacks leave the table. */
  readonly replacesAll?: true;
  /** What says which columns `row_hash` covers: `hash_keys` and its strategy, `scd2_change_columns`, or nothing. */
  readonly hashes?: 'hash_keys' | 'change_columns' | 'whole_row';
  /** The `skip_reason` of a run that changes no row. */
  readonly unchangedReason?: string;
  /** Its own columns and their types, in table order. */
  readonly control?: Readonly<Record<string, string>>;
}

export const WRITE_MODES: Readonly<Record<Exclude<Mode, `custom:${string}`>, ModeTraits>> = {
  scd0_append: { action: 'add', capability: 'append', keyed: false, blind: true },
  scd0_overwrite: { action: 'replace', capability: 'overwrite', keyed: false, replacesAll: true },
  scd1_upsert: { action: 'merge', capability: 'upsert', keyed: true },
  scd1_hash_diff: {
    action: 'merge',
    capability: 'hash_diff',
    keyed: true,
    hashes: 'hash_keys',
    unchangedReason: 'no_hash_changes',
    control: { row_hash: 'string' },
  },
  scd2_historical: {
    action: 'version',
    capability: 'historical',
    keyed: true,
    hashes: 'change_columns',
    control: {
      row_hash: 'string',
      valid_from: 'timestamp',
      valid_to: 'timestamp',
      is_current: 'boolean',
      changed_columns: 'string',
    },
  },
  snapshot_soft_delete: {
    action: 'reconcile',
    capability: 'snapshot_soft_delete',
    keyed: true,
    replacesAll: true,
    hashes: 'whole_row',
    control: { row_hash: 'string', is_active: 'boolean', deleted_at: 'timestamp' },
  },
};

/** A custom mode is refused; planning goes on, so that the contract's other faults are found too. */
const CUSTOM: ModeTraits = { action: 'add', capability: 'custom', keyed: false };

export function traitsOf(mode: Mode): ModeTraits {
  return (WRITE_MODES as Partial<Record<Mode, ModeTraits>>)[mode] ?? CUSTOM;
}

/** Whether a history puts a key's events in order itself, and so takes many of them in a batch. */
export function hasTimeline(contract: {
  readonly mode: Mode;
  readonly scd2_sequence_by?: string;
  readonly scd2_effective_from_column?: string;
}): boolean {
  const orderedBy = contract.scd2_sequence_by ?? contract.scd2_effective_from_column;
  return traitsOf(contract.mode).action === 'version' && orderedBy !== undefined;
}
