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

export interface HistoryPlan {
  /** The column that says which of a key's events is newer. */
  readonly orderedBy?: string;
  readonly late: 'apply' | 'ignore' | 'reject';
  readonly deletes: boolean;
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
  /** Whether the write adds rows without a look at the table, so that a batch loaded twice stands there twice. */
  readonly blind: boolean;
  /** Whether rows that the source lacks leave the table. */
  readonly replacesAll: boolean;
  /** The run's `skip_reason` when the batch changes no row. Without one, such a run is a success. */
  readonly unchangedReason?: string;
  readonly allowEmpty: boolean;
  readonly schema: SchemaPolicyPlan;
}
