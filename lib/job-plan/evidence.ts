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

export interface LineagePlan {
  readonly job: LineageName;
  readonly inputs: readonly LineageName[];
  readonly output: LineageName;
}

export interface EvidencePlan {
  readonly database: string;
  readonly location: string;
  readonly tables: Readonly<Record<string, EvidenceTablePlan>>;
  /** Column values that are the same in every run, for whichever tables have such a column. */
  readonly labels: Readonly<Record<string, string | number | boolean>>;
  readonly lineage: LineagePlan;
}
