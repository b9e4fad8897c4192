import type { LayoutPlan } from './tables';

export interface EvidenceTablePlan extends LayoutPlan {
  /** `name:type` words, with `!` after a required column. A column without a type is a string. */
  readonly columns: string;
  /** Whether a table that something else created must be given this layout, because jobs' roles rely on it. */
  readonly isolated?: true;
}

export interface LineageName {
  readonly namespace: string;
  readonly name: string;
}

/** A column of an input that a column of the target comes of. */
export interface ColumnOrigin extends LineageName {
  readonly field: string;
  /** Whether the target holds its values, and not something computed from them. */
  readonly copied: boolean;
}

export interface ColumnLineage {
  readonly name: string;
  readonly origins: readonly ColumnOrigin[];
}

export interface LineagePlan {
  readonly job: LineageName;
  readonly inputs: readonly LineageName[];
  readonly output: LineageName;
  /** From the project's column lock, while that is current. */
  readonly columns?: readonly ColumnLineage[];
}

export interface EvidencePlan {
  readonly database: string;
  readonly location: string;
  readonly tables: Readonly<Record<string, EvidenceTablePlan>>;
  /** Column values that are the same in every run, for whichever tables have such a column. */
  readonly labels: Readonly<Record<string, string | number | boolean>>;
  readonly lineage: LineagePlan;
}
