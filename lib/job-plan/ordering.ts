/** A column that rows are put in order by. */
export interface OrderColumn {
  readonly name: string;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
  /** True if the contract gives it no type. Should it then be text, numbers and ISO times in it order by value. */
  readonly undeclared: boolean;
}

/** The first row of each key wins, and a tie goes to the later delivery. Rejected rows take no part. */
export interface DeduplicationPlan {
  readonly field: string;
  readonly keys: readonly string[];
  readonly order: readonly OrderColumn[];
}
