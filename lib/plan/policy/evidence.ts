import { type EvidenceTableName, JOB_EVIDENCE_TABLES } from '../../evidence/tables';
import { CATALOG, type JobPlan } from '../../job-plan';
import { COMMIT_TABLE, onTables } from './catalog';
import { APPEND_OBJECTS, bucketArn, onFolders, parseS3, READ_OBJECTS } from './s3';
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
  const partition = `target_table=${CATALOG}.${target.database}.${target.table}`;
  return [
    onFolders(APPEND_OBJECTS, [`${evidence.location}/${QUARANTINE}/data/${partition}`]),
    ...appendEvidence(evidence, others),
  ];
}

/** A source folder that encloses the evidence, such as the root of a shared bucket, must not expose rejected rows. */
export function hideRejectedRows({ location }: EvidenceDatabase, readPaths: readonly string[]): Statement[] {
  const evidence = parseS3(`${location}/${QUARANTINE}/data/`);
  const encloses = (uri: string): boolean => {
    const source = parseS3(uri.replace(/\/?$/, '/'));
    return source !== undefined && source.bucket === evidence?.bucket && evidence.key.startsWith(source.key);
  };
  if (!evidence || !readPaths.some(encloses)) return [];
  return [{ deny: true, actions: READ_OBJECTS, resources: [`${bucketArn(evidence.bucket)}/*/${QUARANTINE}/data/*`] }];
}
