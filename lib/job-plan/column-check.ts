/* What local Spark answers when it is asked about columns. No deployed job uses these. */

export interface SparkColumn {
  readonly name: string;
  /** As Spark DDL. */
  readonly type: string;
}

/** A column of `database.table`, or of the step's own source if `table` is empty. */
export interface ReadColumn {
  readonly table: string;
  readonly column: string;
}

export interface TracedColumn extends SparkColumn {
  /** The columns whose values it holds, though perhaps cast, trimmed or in another case. */
  readonly copies: readonly ReadColumn[];
  readonly computedFrom: readonly ReadColumn[];
}

export interface ColumnFault {
  /** The contract's field, as the JobPlan names it. */
  readonly field: string;
  /** The column or rule within that field. */
  readonly item?: string;
  /** Spark's words. Without them, `item` is a column that is missing. */
  readonly message?: string;
  /** The columns that the rows had at that point. */
  readonly available: readonly string[];
}

export interface ColumnCheck {
  readonly faults: readonly ColumnFault[];
  /** The table's columns, the mode's own included. Absent if a fault hides them. */
  readonly columns?: readonly TracedColumn[];
  /** The columns that the rows have before they are written. */
  readonly prepared?: readonly string[];
  /** Whether some of them could not be computed, and are given as text. */
  readonly hasPlaceholders?: boolean;
  /** The columns that decide which rows there are. */
  readonly uses: readonly ReadColumn[];
}

export interface DatabaseTable {
  readonly name: string;
  /** With its schema, quoted as the database wants. */
  readonly sqlName: string;
  readonly keys: readonly string[];
  readonly comment?: string;
}

export interface DatabaseSchema {
  readonly name: string;
  readonly tables: readonly DatabaseTable[];
}

/** What the rows of a sample show of one column. */
export interface ColumnProfile extends SparkColumn {
  readonly nulls: number;
  readonly distinct: number;
  /** Its values as text, if there are few. */
  readonly values?: readonly string[];
  /** For a column of numbers: whether none is below zero. */
  readonly notNegative?: boolean;
}

export interface SampleProfile {
  readonly rows: number;
  readonly columns: readonly ColumnProfile[];
}
