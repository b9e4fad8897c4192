import type { Data } from '../../contract';

/** What a difference means for the data. */
export interface Verdict {
  /** Whether rows already loaded, or those who read them, are affected in a way that needs a decision. */
  readonly breaking: boolean;
  readonly reason: string;
}

export interface Change extends Verdict {
  /** Null for a change to the project or its environment. */
  readonly step: string | null;
  /** The field, or the empty string for a whole step. */
  readonly path: string;
  readonly before: Data;
  readonly after: Data;
  /** For a dropped or retyped column: the downstream steps, and each `step.column`, that use it. */
  readonly used_by?: readonly string[];
}

export const breaking = (reason: string): Verdict => ({ breaking: true, reason });
export const harmless = (reason: string): Verdict => ({ breaking: false, reason });
