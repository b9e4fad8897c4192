import type { DeduplicationPlan, OrderColumn } from './ordering';

/** `row_hash` covers exactly these columns. */
export interface ListedHash {
  readonly columns: readonly string[];
}

/** `row_hash` covers all columns but the excluded ones that `include` doesn't list. */
export interface OpenHash {
  readonly exclude: readonly string[];
  readonly excludeDerived: boolean;
  readonly include: readonly string[];
}

export type HashPlan = ListedHash | OpenHash;

/** With a sequence, or else an effective time, a key's events are put in that order. Without either, the clock decides. */
export interface HistoryPlan {
  readonly sequence?: OrderColumn;
  readonly effective?: string;
  readonly late: 'apply' | 'ignore' | 'reject';
}

/** The order in which a key's row wins, over the stored row and those that earlier runs have seen too. */
export interface SequencePlan extends DeduplicationPlan {
  /** True if it comes from `deduplicate`, which has ordered the batch already. It then counts as far as it is of times. */
  readonly timesOnly: boolean;
}

export interface SchemaPolicyPlan {
  readonly policy: string;
  readonly allowNew: boolean;
  readonly allowAbsent: boolean;
  readonly allowWidening: boolean;
  readonly mayBeAbsent: readonly string[];
}

/** How a batch changes the table. */
export type WriteAction = 'add' | 'replace' | 'merge' | 'version' | 'reconcile';

export interface WritePlan {
  /** The mode's name, for reports. The runner goes by the fields below. */
  readonly mode: string;
  readonly action: WriteAction;
  readonly keys: readonly string[];
  /** The mode's own columns and their types, in table order. */
  readonly control: Readonly<Record<string, string>>;
  /** Columns that differ from load to load, though the source is the same. */
  readonly loadTime: readonly string[];
  readonly hash?: HashPlan;
  readonly history?: HistoryPlan;
  readonly sequence?: SequencePlan;
  /** Whether the rows have the working column `DELETES`. */
  readonly deletes: boolean;
  /** Set by the runner for a batch that holds all that the source has, and so beats any stored sequence. */
  readonly restates?: boolean;
  /** Whether `deduplicate` goes by the merge keys, so that the rows that it drops are earlier states of a kept one. */
  readonly deduplicatesKeys: boolean;
  /** SQL for whether a row with a fault may have another key than it seems to. */
  readonly keyInDoubt?: string;
  /** Whether the write adds rows without a look at the table, so that a batch loaded twice stands there twice. */
  readonly blind: boolean;
  /** Whether rows that the source lacks leave the table. */
  readonly replacesAll: boolean;
  /** The run's `skip_reason` when the batch changes no row. Without one, such a run is a success. */
  readonly unchangedReason?: string;
  readonly allowEmpty: boolean;
  readonly schema: SchemaPolicyPlan;
}
