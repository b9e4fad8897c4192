import { type EvidenceTableName, JOB_EVIDENCE_TABLES } from '../../evidence/tables';
import { CATALOG, type JobPlan } from '../../job-plan';
import { COMMIT_TABLE, onTables } from './catalog';
import {
  APPEND_OBJECTS,
  bucketArn,
  listFolders,
  MANAGE_OBJECTS,
  onFolders,
  parseS3,
  READ_OBJECTS,
  type S3Address,
} from './s3';
import type { Statement } from './statement';

export const QUARANTINE: EvidenceTableName = 'ctrl_ingestion_quarantine';

export interface EvidenceDatabase {
  readonly database: string;
  readonly location: string;
}

/** Creating and appending to evidence tables. Of the quarantine table it reaches the metadata, and no rows. */
export function appendEvidence(
  { database, location }: EvidenceDatabase,
  tables: readonly string[] = JOB_EVIDENCE_TABLES,
): Statement[] {
  const names = tables.map((table) => ({ database, table }));
  const folders = tables.map((table) => `${location}/${table}${table === QUARANTINE ? '/metadata' : ''}`);
  return [onTables(COMMIT_TABLE, names), onFolders(APPEND_OBJECTS, folders)];
}

/** What one job needs in its evidence database, beyond what all of them do. */
export function ownEvidence({ evidence, target }: JobPlan): Statement[] {
  const common: readonly string[] = JOB_EVIDENCE_TABLES;
  const others = Object.keys(evidence.tables).filter((table) => !common.includes(table));
  // An erasure deletes the files that held the job's own rejected rows.
  const partition = `${evidence.location}/${QUARANTINE}/data/target_table=${CATALOG}.${target.database}.${target.table}`;
  return [onFolders(MANAGE_OBJECTS, [partition]), ...listFolders([partition]), ...appendEvidence(evidence, others)];
}

function enclosed(folder: S3Address, readPaths: readonly string[]): boolean {
  return readPaths.some((uri) => {
    const source = parseS3(uri.replace(/\/?$/, '/'));
    return source !== undefined && source.bucket === folder.bucket && folder.key.startsWith(source.key);
  });
}

/** A source folder that encloses other steps' folders for repairs must not expose the records that they keep. */
export function hideKeptRecords(otherFolders: readonly string[], readPaths: readonly string[]): Statement {
  const exposed = otherFolders.filter((uri) => {
    const folder = parseS3(`${uri}/`);
    return folder !== undefined && enclosed(folder, readPaths);
  });
  return { ...onFolders(READ_OBJECTS, exposed), deny: true };
}

/** A source folder that encloses the evidence, such as the root of a shared bucket, must not expose rejected rows. */
export function hideRejectedRows({ location }: EvidenceDatabase, readPaths: readonly string[]): Statement[] {
  const evidence = parseS3(`${location}/${QUARANTINE}/data/`);
  if (!evidence || !enclosed(evidence, readPaths)) return [];
  return [{ deny: true, actions: READ_OBJECTS, resources: [`${bucketArn(evidence.bucket)}/*/${QUARANTINE}/data/*`] }];
}
