import type { NeededColumns } from './preparation';

export type Severity = 'warn' | 'quarantine' | 'abort';

export interface Rule {
  readonly name: string;
  readonly severity: Severity;
  readonly message?: string;
}

export interface ColumnsRule extends Rule {
  readonly check: 'columns';
  readonly columns: readonly string[];
}

/** Fails for each row where `sql` is true; with `maxRatio`, only when more than that share of the rows do. */
export interface RowRule extends Rule {
  readonly check: 'rows';
  readonly sql: string;
  readonly maxRatio?: number;
}

/** Fails for each value of `columns` that several of the rows to be written share. */
export interface UniqueRule extends Rule {
  readonly check: 'unique';
  readonly columns: readonly string[];
}

export interface CountRule extends Rule {
  readonly check: 'count';
  readonly minRows: number;
}

export type QualityRule = ColumnsRule | RowRule | UniqueRule | CountRule;

/** The greatest share of a batch that may be quarantined. */
export interface QuarantineLimit {
  readonly ratio: number;
  /** If false, the limit holds only while the table has rows. */
  readonly always: boolean;
}

export interface QualityPlan {
  /** The contract's rules. Each gets a row in `ctrl_ingestion_quality`. */
  readonly rules: readonly QualityRule[];
  /** Checks that the write mode needs. They are recorded only when they fail. */
  readonly guards: readonly QualityRule[];
  readonly needs: readonly NeededColumns[];
  /** What a row with a fault does to the run. */
  readonly faults: 'quarantine' | 'abort';
  readonly maxQuarantined?: QuarantineLimit;
  /** Under `on_quality_fail: warn`, a failed abort rule is recorded and the run goes on. */
  readonly continueAfterAbort: boolean;
  /** The run's `quality_status` when rows were quarantined. */
  readonly quarantinedStatus: 'QUARANTINED' | 'FAILED';
}
