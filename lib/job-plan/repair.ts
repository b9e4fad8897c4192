/* Rejected records, personal data and repairs. */

import type { BackfillPlan } from './backfill';

/** The working column that holds a row's record as the source gave it. It is NULL once the row has passed its rules. */
export const AS_READ = '__cf_read';

/** The working column that tells the rows of one record apart: the position in each exploded array, then a slash. */
export const PART = '__cf_part';

/** What the shared evidence shows in place of a personal value. */
export const MASKED = '***MASKED***';

/** How a quarantine row's `reason` starts once the record no longer awaits replay. */
export const RESOLVED = 'Resolved by ';

/** The job argument that names a request in the step's folder of requests. */
export const REPAIR_ARGUMENT = '--CONTRACTFORGE_REPAIR';

/** Folders under a step's `repair.location`. */
export const REJECTED_FOLDER = 'rejected';
export const REQUESTS_FOLDER = 'requests';

/** Present when the contract marks personal data or leaves columns out. */
export interface PrivacyPlan {
  /** In lower case: the marked columns, those made from them, and those that they are made from. */
  readonly masked: readonly string[];
}

export interface RepairPlan {
  /** The folder for rejected records and requests, which only the step's role and explicit grants reach. */
  readonly location: string;
  readonly keepDays: number;
  /** The only columns that are read from a source that can skip the others. */
  readonly columns?: readonly string[];
  /** Whether preparing a prepared row again leaves it as it is, so that a quarantine row's payload can be replayed. */
  readonly payloadSuffices: boolean;
}

export interface Asked {
  /** Without it, the job only reports what it would do. */
  readonly execute: boolean;
  readonly requestedBy: string;
}

export interface ReplayRequest extends Asked {
  readonly kind: 'replay';
}

export interface BackfillRequest extends Asked {
  readonly kind: 'backfill';
  readonly range: BackfillPlan;
  readonly allowLoss: boolean;
}

export interface UndoRequest extends Asked {
  readonly kind: 'undo';
  readonly run?: string;
}

export interface RebuildRequest extends Asked {
  readonly kind: 'rebuild';
  readonly allowLoss: boolean;
}

export interface EraseRequest extends Asked {
  readonly kind: 'erase';
  readonly where: string;
  /** The literals in `where`. They find records that can't be parsed, and are hidden in errors. */
  readonly values: readonly string[];
}

export type RepairRequest = ReplayRequest | BackfillRequest | UndoRequest | RebuildRequest | EraseRequest;

/** The records that one commit rejected, as Parquet in a folder under `REJECTED_FOLDER`. */
export interface KeptBatch {
  readonly folder: string;
  /** What each record's `record_ref` starts with. It outlives the folder, which an erasure replaces. */
  readonly name: string;
  /** A digest of the records' schema, so that like batches are read together. */
  readonly layout: string;
  /** Milliseconds since the epoch. */
  readonly at: number;
  /** The table's snapshot before the commit, as text. */
  readonly snapshot: string | null;
  readonly waiting: number;
}

/** A folder under `REJECTED_FOLDER` that lists the records that one commit took care of. */
export interface SettledList {
  readonly folder: string;
  readonly at: number;
}

export interface KeptState {
  readonly batches: readonly KeptBatch[];
  readonly settled: readonly SettledList[];
}

/** The table as a run found it. */
export interface UndoPoint {
  readonly run: string;
  readonly stage: string | null;
  readonly snapshot: string | null;
  readonly schema: number | null;
  /** The table's own record of its contract and generation. */
  readonly properties: Readonly<Record<string, string>>;
  /** The other folders that the stage's state needs. */
  readonly folders: readonly string[];
}

/** What a commit leaves to be done to files and evidence. Doing it twice does no harm. */
export interface Aftermath {
  readonly run: string;
  /** A Parquet folder of changes to quarantine rows. */
  readonly amendments?: string;
  /** Runs that were undone. Their rejected rows are withdrawn, and those that they resolved await replay again. */
  readonly undone?: readonly string[];
  /** Whether every earlier rejected row is withdrawn. */
  readonly rebuilt?: boolean;
  /** Whether all but the current files of the table and its quarantine rows are deleted. */
  readonly purge?: boolean;
}
