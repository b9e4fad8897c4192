import type { NamedSql } from './preparation';

/** `sql` also takes in the rows whose own time is unreadable, if this is the first window. */
export interface BackfillWindow extends NamedSql {
  readonly bounds: string;
  /** True for the stored rows of the window. */
  readonly inside: string;
}

/** One commit for each window. Regular progress is neither read nor moved. */
export interface BackfillPlan {
  readonly field: string;
  readonly column: string;
  /** True for the rows of any window. */
  readonly span: string;
  /** True for the stored rows that lie after the last window. */
  readonly beyond: string;
  readonly windows: readonly BackfillWindow[];
  readonly stopOnFailure: boolean;
}
