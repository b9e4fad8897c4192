/* What a run does when its contract is not the one that wrote the table. */

/** The table property that holds a `Writer` as JSON. A table without it is adopted as it is. */
export const WRITTEN_BY = 'contractforge.written-by';

export interface Writer {
  readonly mode: string;
  /** In lower case, and sorted. */
  readonly keys: readonly string[];
  /** What tells new records from loaded ones: the kind of source, `watermark`, both joined by `+`, or nothing. */
  readonly follows: string;
  readonly source: string;
  /** The declared type of each column that has one, by its name in lower case. */
  readonly types: Readonly<Record<string, string>>;
}

/**
 * `keep` leaves the stored rows as they are. `check` does too, if their keys are whole and unique. `convert` checks
 * the same, and writes them again with the new mode's columns.
 */
export interface ChangeVerdict {
  readonly action: 'keep' | 'check' | 'convert' | 'refuse';
  readonly reason: string;
  /** The old mode's own columns. */
  readonly drops?: readonly string[];
}

/** The step of the preparation, and the column there, that give one of the table's columns its type. */
export interface TypeOrigin {
  readonly step: number;
  readonly column: number;
}

/** The verdict on each way in which the table's writer may differ from this one. A missing verdict is `keep`. */
export interface ChangePlan {
  readonly writer: Writer;
  readonly fromMode: Readonly<Record<string, ChangeVerdict>>;
  readonly fromKeys?: ChangeVerdict;
  /** For a table whose `follows` is none of `goesOnFrom`. */
  readonly fromProgress?: ChangeVerdict;
  readonly goesOnFrom: readonly string[];
  readonly fromSource?: ChangeVerdict;
  /** For each column of `writer.types`, but for text that a reader hands over as it is. */
  readonly origins: Readonly<Record<string, TypeOrigin>>;
  /** In lower case, the columns that `derive` and `composite_keys` add. */
  readonly derived: readonly string[];
  /** How many steps at the end of the preparation are the mode's own. */
  readonly modeSteps: number;
}
