/* `extensions.aws.incremental`. A reader announces itself in its upstream's folder, so no plan depends on another. */

import type { TableName } from './tables';

/** Under a table's location: a `ReaderNote` for each step that follows it, and the rows that each MERGE changed. */
export const READERS_FOLDER = '_changes/readers';
export const CHANGED_ROWS_FOLDER = '_changes/rows';

/** Starts the name of a tag that keeps a snapshot until its readers have read it. */
export const UNREAD_TAG = 'contractforge-unread-';

export interface IncrementalPlan {
  readonly table: TableName;
  /** The query, cut where it names that table. */
  readonly before: string;
  readonly after: string;
  /** The other tables that the step reads. A change in one can change any row. */
  readonly others: readonly TableName[];
  /** The name of this step's note. */
  readonly reader: string;
  /**
   * What an upstream row that is updated or deleted leads to. `delete` removes its key unless the key is sent again.
   * `reconcile` reads everything, since another row of the key may take its place. `version` needs the key to be sent
   * again, and `stop` can take neither. Those two also stop where the changes can't be known.
   */
  readonly onRemoval: 'delete' | 'reconcile' | 'version' | 'stop';
  /** A digest of what turns upstream rows into the step's own. */
  readonly logic: string;
}

/** How far a step has read. Snapshot ids are text, since JSON's numbers can't hold them everywhere. */
export interface IncrementalProgress {
  readonly uuid: string;
  readonly snapshot: string | null;
  readonly sequence: number;
  readonly records: number;
  readonly schema: number;
  readonly others: Readonly<Record<string, string | null>>;
  readonly logic: string;
}

export interface ReaderNote {
  /** The reader has every commit up to this sequence number. */
  readonly sequence: number;
  /** When it last ran, in seconds since the epoch. */
  readonly at: number;
  /** Whether it has no way to go on once a snapshot that it hasn't read has expired. */
  readonly needsSnapshots: boolean;
}
