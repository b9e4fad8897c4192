export interface CsvDialect {
  readonly separator: string;
  /** RFC 4180 for this dialect, in the syntax that Java and Python share. They cut records; Spark parses them. */
  readonly patterns: {
    /** Finds the next record. One with broken quotes ends with its line, so it can't swallow those after it. */
    readonly record: string;
    readonly wellFormed: string;
    readonly wellFormedPadded: string;
    /** Finds the next field of a header, as group 1. */
    readonly field: string;
    /** Matches a comment, or a record that is nothing but separators and spaces. */
    readonly ignored: string;
    /** Matches all but the quotes that open, close or double. */
    readonly notQuote: string;
  };
}

export interface CsvPlan {
  readonly header: boolean;
  /** Lines above the header, or above the data. The runner finds the header if the contract doesn't say. */
  readonly skipRows?: number;
  readonly quote: string;
  readonly escape: string;
  /** Whether the spaces after a separator are no part of the value. The runner finds out if the contract doesn't say. */
  readonly padded?: boolean;
  /** The first, unless another makes a header of columns that the contract or the table names. */
  readonly dialects: readonly CsvDialect[];
}

export interface FileColumn {
  readonly name: string;
  readonly type: string;
}

/** What the contract says about a file's columns before any is read. The name of a nested field has dots. */
export interface FileColumnsPlan {
  /** The columns of `read.schema`. Others are left out. */
  readonly columns?: readonly FileColumn[];
  /** The columns of `schema_hints`. */
  readonly hints: readonly FileColumn[];
  /** `select_columns`. If there are any, no other column reaches the table. */
  readonly selected: readonly string[];
  /** The columns that the contract works on. A file's column takes the first spelling that differs only in case. */
  readonly needs: readonly string[];
  /** The columns that `derive` and `composite_keys` compute. */
  readonly derived: readonly string[];
  /** The words of the contract's expressions, in lower case. Some may name columns. */
  readonly words: readonly string[];
  /** The nested fields that `shape` reads. */
  readonly paths: readonly string[];
  /** Columns for which NULL can't stand in, in lower case. */
  readonly required: readonly string[];
  /** Fields whose plain values are read as text, because a later step types or cleans them. In lower case. */
  readonly text: readonly string[];
  /** Those of `text` whose objects and arrays are read as JSON text too. */
  readonly whole: readonly string[];
  /** JSON columns whose fractions keep `NUMBER_MARK`, so that their cast doesn't read them with its separators. */
  readonly marked: readonly string[];
  /** As in `ConvertStep`, for a column that is read as text because its type differs between files. */
  readonly asText: Readonly<Record<string, string>>;
  /** The name under which a column is read, by each lower-case name that `column_mapping` gives it. */
  readonly aliases: Readonly<Record<string, string>>;
  /** By lower-case name: the table's name for a field that is renamed, or null for one that is computed anew. */
  readonly storedAs: Readonly<Record<string, string | null>>;
  /** What joins the names of nested fields, if the contract flattens them. */
  readonly flattenSeparator?: string;
  readonly schemaPolicy: 'permissive' | 'additive_only' | 'strict';
}

export interface FormatSettings {
  /** For Spark's reader or parser, under lower-case names. */
  readonly options: Readonly<Record<string, string>>;
  readonly encoding?: string;
  /** Whether a record may span lines. The runner finds out when the contract doesn't say. */
  readonly multiLine?: boolean;
  /** Whether a malformed record fails the run instead of being quarantined. */
  readonly failFast?: boolean;
  /** Whether columns of text are given the types that their values fit. */
  readonly infer?: boolean;
  readonly csv?: CsvPlan;
}

/** How the runner's `parse_files` turns files into rows. */
export interface FileFormatPlan extends FormatSettings, FileColumnsPlan {
  readonly name: string;
  /** The ending, such as `.snappy`, of the compression that the contract states. */
  readonly compressedAs?: string;
}
