export interface CsvPlan {
  readonly header: boolean;
  /** Lines above the header, or above the data. */
  readonly skipRows: number;
  readonly quote: string;
  readonly escape: string;
  readonly separator: string;
  /** Whether the spaces after a separator are no part of the value. The runner finds out if the contract doesn't say. */
  readonly padded?: boolean;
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

export interface FileColumn {
  readonly name: string;
  readonly type: string;
}

/** What the contract says about a file's columns before any is read. */
export interface FileColumnsPlan {
  /** The columns of `read.schema`, each with the type to parse it as. Others are left out. */
  readonly columns?: readonly FileColumn[];
  /** Spellings that a file's column takes when it differs from one only in case. The first match counts. */
  readonly names: readonly string[];
  /** Columns that are read as text and never inferred, because a later step types or cleans them. */
  readonly text: readonly string[];
  /** Those of `text` whose JSON numbers must keep every digit. */
  readonly exact: readonly string[];
  /** The table's name for each source column that is renamed, or null for one that is computed anew. */
  readonly storedAs: Readonly<Record<string, string | null>>;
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
}
