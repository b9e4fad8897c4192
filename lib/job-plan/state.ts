/* What the runner stores in a contract's state folder. Released formats must stay readable. */

/** The runner migrates earlier formats as it reads them, in `commit/stored.py`, and refuses later ones. */
export const STATE_FORMAT = 2;

/** Files by folder and name, each as `size:modified:digest`. A deleted file stays, in case it comes back. */
export interface FilesProgress {
  readonly files_format: number;
  readonly folders: Readonly<Record<string, Readonly<Record<string, string>>>>;
}

export interface JdbcProgress {
  readonly column: string;
  readonly descending: boolean;
  /** The furthest value, and where the next read starts. */
  readonly value: string | null;
  readonly floor: string | null;
  /** The contract's starting point. */
  readonly after: string | null;
  /** The columns that were fingerprinted, and a line for each loaded row from the floor on. */
  readonly columns: readonly string[];
  readonly loaded: string;
}

/** The highest value, as JSON text, with fingerprints of the records that carry it or carry none. */
export interface RestProgress {
  readonly value: string;
  readonly atValue: readonly string[];
  readonly withoutValue: readonly string[];
}

export interface KafkaProgress {
  readonly batch: number;
  /** The next offset to read, by topic and partition. */
  readonly offsets: Readonly<Record<string, Readonly<Record<string, number>>>>;
  readonly topicIds?: Readonly<Record<string, string>>;
}

export type SourceProgress = FilesProgress | JdbcProgress | RestProgress | KafkaProgress;

/** Each value is text, with one for each column. */
export interface WatermarkState {
  readonly columns: readonly string[];
  readonly types: readonly string[];
  readonly loaded: readonly string[] | null;
  readonly rejected: readonly (readonly string[])[];
}

/** `state.json.gz`: the progress as of one commit. */
export interface State {
  /** By the kind of source. */
  readonly sources: Readonly<Record<string, SourceProgress>>;
  readonly watermark: WatermarkState | null;
  /** The bounds of the backfill windows that are loaded. */
  readonly windows: readonly string[];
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
}
