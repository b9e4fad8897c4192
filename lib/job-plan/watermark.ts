import type { PreparationStep } from './preparation';
import type { TableName } from './tables';

/** The table property that lists, as JSON, the columns that the table's own job stamps anew at each load. */
export const LOAD_TIME_COLUMNS = 'contractforge.load-time-columns';

export interface TimeLookback {
  readonly seconds: number;
  /** A default applies only if the watermark turns out to be a date or time. */
  readonly isDefault?: true;
}

export interface NumberLookback {
  readonly amount: string;
}

export type Lookback = TimeLookback | NumberLookback;

/** The source's column that becomes the watermark's first, so that the source can leave out the rows before the floor. */
export interface BoundColumn {
  readonly name: string;
  /** Whether a type is declared for it. The source can then compare it only if it has that type already. */
  readonly converted: boolean;
}

/** The bound that moves from run to run: `watermark_columns`, or the watermark of a database or an API. */
export interface WatermarkPlan {
  /** What errors call it. */
  readonly field: string;
  readonly columns: readonly string[];
  /** Those that are declared as text, in lower case. Other text may order by the number or time that it holds. */
  readonly text: readonly string[];
  /** For a source's own watermark that comes as text in a declared spelling: the steps that read it as a time. */
  readonly conversion?: readonly PreparationStep[];
  readonly descending: boolean;
  readonly lookback?: Lookback;
  /** Where to start when there is no progress, with a value for each column. */
  readonly startAfter?: readonly string[];
  readonly bound?: BoundColumn;
  /** Whether each run can be given rows that an earlier one was given. New files and offsets come once. */
  readonly rereads: boolean;
  /**
   * Which rows from the floor on are remembered: those of the last `read`, those of `every` read, or, where a row that
   * is delivered again should be written again, only the `rejected` ones.
   */
  readonly remembers: 'read' | 'every' | 'rejected';
  /** The source columns that tell one row from another, in lower case: `only` these if stated, and never `ignored` ones. */
  readonly only?: readonly string[];
  readonly ignored: readonly string[];
  /** The tables that the source reads, whose `LOAD_TIME_COLUMNS` are ignored too. */
  readonly tables: readonly TableName[];
}
