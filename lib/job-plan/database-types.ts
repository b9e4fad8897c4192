/** The broad kinds of type that decide how a database's column is best read. */
export type TypeFamily = 'text' | 'number' | 'float' | 'boolean' | 'time' | 'binary' | 'nested';

/** How to select a column that the driver would get wrong. All SQL is the database's own, and calls the column `VALUE`. */
export interface ColumnRule {
  /** Matches the whole of the database's `name(precision)`, in lower case. An array has `[]` after that. */
  readonly type: string;
  /** The rule holds only where the contract declares a type of one of these families. */
  readonly declared?: readonly TypeFamily[];
  /** It also holds for a column that has no declared type and that the table holds as this. */
  readonly stored?: TypeFamily;
  readonly sql: string;
  /** Spark SQL that is applied to what the database gives. */
  readonly inSpark?: string;
  /** `when` is true for a value that has no place in the column's type. `sql` gives NULL for it. */
  readonly fault?: { readonly when: string; readonly text: string; readonly reason: string };
}

export interface DatabaseTypes {
  /** Matches the start of the URLs of this database. */
  readonly url: string;
  /** Driver properties that a contract may override. */
  readonly options: Readonly<Record<string, string>>;
  readonly nameQuote: string;
  /** `separator` stands between the texts that `sql` joins, and `backslash` is SQL for that character. */
  readonly concat: { readonly sql: string; readonly separator: string; readonly backslash: string };
  /** The first that fits a column is used. */
  readonly rules: readonly ColumnRule[];
}

/** Each name is a source column's, in lower case. */
export interface ColumnTypesPlan {
  /** More than one if the URL is a secret and the source's type doesn't name the database. */
  readonly databases: readonly DatabaseTypes[];
  readonly declared: Readonly<Record<string, TypeFamily>>;
  /** The table's name for each column that is renamed. */
  readonly storedAs: Readonly<Record<string, string>>;
  /** Columns that `customSchema` types, which no rule touches. */
  readonly custom: readonly string[];
}
