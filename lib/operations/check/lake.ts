import { gunzipSync } from 'node:zlib';
import type { TableName } from '../../job-plan';

export interface ListedFile {
  readonly name: string;
  /** Changes whenever the file is written. */
  readonly version: string;
}

/** All that the check may ask of S3 and the catalog, or of their local stand-ins. None of it reads data. */
export interface Lake {
  /** The file at a source's address, or all below it, in a fixed order. `cuts` are names to list on from in parallel. */
  list(uri: string, cuts: readonly string[]): Promise<ListedFile[]>;
  /** A state or metadata file; undefined if there is none. */
  read(uri: string): Promise<Uint8Array | undefined>;
  /** Undefined if there is no such table. Throws if it is not Iceberg's. */
  metadataLocation(table: TableName): Promise<string | undefined>;
}

export interface Snapshot {
  readonly 'snapshot-id': number;
  readonly 'parent-snapshot-id'?: number;
  readonly 'sequence-number'?: number;
  readonly 'timestamp-ms': number;
  readonly summary?: Readonly<Record<string, string>>;
}

/** The members of Iceberg's table metadata that the check reads. Ids are rounded to 53 bits, which tells them apart. */
export interface TableMetadata {
  readonly 'table-uuid': string;
  readonly 'last-updated-ms': number;
  readonly 'current-schema-id': number;
  readonly 'current-snapshot-id'?: number | null;
  readonly snapshots?: readonly Snapshot[];
  readonly properties?: Readonly<Record<string, string>>;
}

export async function readJson<T>(lake: Lake, uri: string): Promise<T | undefined> {
  const bytes = await lake.read(uri);
  if (!bytes) return undefined;
  const gzipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  return JSON.parse((gzipped ? gunzipSync(bytes) : Buffer.from(bytes)).toString());
}

/** Undefined if there is no such table. */
export async function tableMetadata(lake: Lake, table: TableName): Promise<TableMetadata | undefined> {
  const location = await lake.metadataLocation(table);
  if (location === undefined) return undefined;
  const metadata = await readJson<TableMetadata>(lake, location);
  if (!metadata?.['table-uuid']) throw new Error(`${location} is not the metadata of a table.`);
  return metadata;
}

/** Whether the snapshot only rewrote files. One that a run of ours made is never taken for that. */
export function isCompaction(snapshot: Snapshot | undefined): snapshot is Snapshot {
  return snapshot?.summary?.operation === 'replace' && !('contractforge.run-id' in snapshot.summary);
}
