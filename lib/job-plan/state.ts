/* What the runner stores in a contract's state folder. Released formats must stay readable. */

import type { IncrementalProgress } from './incremental';
import type { Aftermath, KeptState, UndoPoint } from './repair';

/** The runner migrates earlier formats as it reads them, in `commit/stored.py`, and refuses later ones. */
export const STATE_FORMAT = 2;

/** Files by folder and name, each as `size:modified:digest`. A deleted file stays, in case it comes back. */
export interface FilesProgress {
  readonly files_format: number;
  readonly folders: Readonly<Record<string, Readonly<Record<string, string>>>>;
}

export interface KafkaProgress {
  readonly batch: number;
  /** The next offset to read, by topic and partition. */
  readonly offsets: Readonly<Record<string, Readonly<Record<string, number>>>>;
  readonly topicIds?: Readonly<Record<string, string>>;
}

/** A mark is a value for each column, as text. An API's ends with the value as JSON, which is what it is sent. */
export interface WatermarkState {
  readonly columns: readonly string[];
  readonly descending: boolean;
  readonly types: readonly string[];
  /** For each column of undeclared text, whether it holds a `number`, a `time` or `text`. */
  readonly orders: readonly (string | null)[];
  /** The furthest mark of a valid row, and where the next read starts. Neither ever moves back. */
  readonly value: readonly string[] | null;
  readonly floor: readonly string[] | null;
  /** The soonest mark that lay in the future when it was loaded. */
  readonly ahead: readonly string[] | null;
  /** The contract's starting point. */
  readonly after: readonly string[] | null;
  /** The columns that fingerprints cover, and the type that each was hashed as. */
  readonly hashed: Readonly<Record<string, string>>;
  /** A line for each row from the floor on: its fingerprint, and its mark as JSON. Many lines go to a folder instead. */
  readonly remembered: string;
  readonly folder: string | null;
  /** From format 1: the marks that `watermark_columns` had loaded or rejected, or the columns that a database's hashed. */
  readonly inheritedMarks?: readonly (readonly string[])[];
  readonly inheritedColumns?: readonly string[];
}

export type SourceProgress = FilesProgress | IncrementalProgress | WatermarkState | KafkaProgress;

/** A folder of Parquet with a row for each key: `k0`, `k1` and so on, and then `marks`. It never changes. */
export interface SequenceSegment {
  readonly folder: string;
  readonly rows: number;
  /** A Spark schema in JSON. */
  readonly schema: string;
}

/** The sequences of deletes, and of repeats that changed no row. A key's row in a later segment replaces earlier ones. */
export interface SequenceState {
  /** The merge keys and sequence columns that they are about. */
  readonly ordering: string;
  readonly segments: readonly SequenceSegment[];
}

/** `state.json.gz`: the progress as of one commit. */
export interface State {
  /** By the kind of source. */
  readonly sources: Readonly<Record<string, SourceProgress>>;
  readonly watermark: WatermarkState | null;
  /** The fields that the source has had so far, as a Spark schema in JSON. */
  readonly fields?: string;
  readonly sequences?: SequenceState;
  /** The bounds of the backfill windows that are loaded. */
  readonly windows: readonly string[];
  /** SQL for the ranges that a backfill has loaded, until regular loading has caught up with the source. */
  readonly ahead?: readonly string[];
  /** The same for good, since a backfill may have loaded a record that still awaits replay. */
  readonly reloaded?: readonly string[];
  readonly rejected?: KeptState;
  /** The oldest first. */
  readonly undo?: readonly UndoPoint[];
  /** The run that loaded each idempotency key, and each run group. */
  readonly keys: Readonly<Record<string, string>>;
  readonly groups: Readonly<Record<string, string>>;
  /** The sequence number and time of the snapshot that the progress belongs to. */
  readonly snapshot: readonly number[] | null;
}

/** A folder of rejected rows, and the values that all of them share. */
export interface StagedQuarantine {
  readonly uri: string;
  readonly labels: Readonly<Record<string, string>>;
}

/** `pending/evidence.json.gz`: what a commit has yet to publish. */
export interface PendingEvidence {
  /** By the short name of their table. */
  readonly rows: Readonly<Record<string, readonly Readonly<Record<string, unknown>>[]>>;
  readonly rejected: StagedQuarantine | null;
  readonly fingerprint: string | null;
  readonly aftermath?: Aftermath;
}
