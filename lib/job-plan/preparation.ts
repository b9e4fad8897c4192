import type { ConvertStep } from './conversion';

/**
 * The working column that says what was unreadable in a row: JSON objects `{rule, column, text, reason}` joined by
 * commas, or the empty string. `hex` may stand for `text`. A row with a fault is quarantined, and no preparation step drops it.
 */
export const FAULTS = '__cf_faults';

/** True for a row with a fault. */
export const FAULTY = `${FAULTS} <> ''`;

/**
 * The working column that lists, in lower case, the columns that a row's file lacks in its header or schema. It follows
 * a column through renames, and into the columns made from it. It exists only when some file of the batch lacks something.
 */
export const ABSENT = '__cf_absent';

/** The working column that is greater in rows delivered later. A source adds it only when it is asked to. */
export const DELIVERY = '__cf_delivery';

/** The working column that is true where a row deletes its key. It exists if the contract has such a condition. */
export const DELETES = '__cf_deletes';

/** The working column with `scd2_effective_from_column` as a timestamp, or NULL. It exists for a sequenced history. */
export const EFFECTIVE = '__cf_effective';

export interface NamedSql {
  readonly name: string;
  readonly sql: string;
  /** For a `posexplode`, the column for each item's position. */
  readonly position?: string;
}

/** A column that must exist, and the contract field that says so. */
export interface NeededColumns {
  readonly field: string;
  readonly columns: readonly string[];
}

/** Fails the run if one of the columns is missing (`require`) or present (`forbid`). */
export interface ColumnCheckStep extends NeededColumns {
  readonly op: 'require' | 'forbid';
}

/** `select` keeps only these columns; `set` adds or replaces them. All of them see the same input. */
export interface ProjectionStep {
  readonly op: 'select' | 'set';
  readonly field: string;
  readonly columns: readonly NamedSql[];
  /** Whether the columns that it adds are derived ones, which `row_hash` may leave out. */
  readonly derives?: true;
}

export interface RenameStep {
  readonly op: 'rename';
  readonly field: string;
  readonly columns: readonly { readonly name: string; readonly to: string }[];
}

export interface DropStep {
  readonly op: 'drop';
  readonly field: string;
  readonly columns: readonly string[];
}

export interface FilterStep {
  readonly op: 'filter';
  readonly field: string;
  readonly sql: string;
  /** Whether the rows that it drops are counted. Otherwise Spark may hand it to the source, which never sends them. */
  readonly counted?: true;
}

/** Sets `DELETES`. If the SQL doesn't fit the columns, a tentative step does nothing, and a later one keeps its result. */
export interface DeleteStep {
  readonly op: 'deletes';
  readonly field: string;
  readonly sql: string;
  readonly tentative: boolean;
}

export interface FlattenStep {
  readonly op: 'flatten';
  readonly field: string;
  readonly separator: string;
  readonly maxDepth: number;
  readonly include: readonly string[];
  readonly exclude: readonly string[];
}

/** Each step has the `field` of the contract that its errors name. */
export type PreparationStep =
  ColumnCheckStep | ProjectionStep | ConvertStep | RenameStep | DropStep | FilterStep | DeleteStep | FlattenStep;
