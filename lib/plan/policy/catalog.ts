import type { JobPlan, TableName } from '../../job-plan';
import type { AccessNeeds } from '../project-plan';
import { listFolders, onFolders, READ_OBJECTS } from './s3';
import { literal, localArn, type Statement } from './statement';

export const READ_TABLE = ['glue:GetDatabase', 'glue:GetTable'];
export const COMMIT_TABLE = [...READ_TABLE, 'glue:CreateTable', 'glue:UpdateTable'];

/** The actions on these tables. Glue checks the catalog and the database along with each table. */
export function onTables(actions: readonly string[], tables: readonly TableName[]): Statement {
  const paths = tables.flatMap(({ database, table }) => [
    'catalog',
    `database/${literal(database)}`,
    `table/${literal(database)}/${literal(table)}`,
  ]);
  return { actions, resources: [...new Set(paths)].map((path) => localArn('glue', path)) };
}

/** Reading Iceberg tables. Their metadata names every file, so nothing is listed. */
export function readTables(tables: AccessNeeds['readTables']): Statement[] {
  const locations = tables.flatMap(({ location }) => location ?? []);
  return [onTables(READ_TABLE, tables), onFolders(READ_OBJECTS, locations)];
}

/** Whether a plan's SQL names Spark's own catalog, where the tables and views that aren't Iceberg's are found. */
export function readsHiveTables({ source, preparation, quality }: JobPlan): boolean {
  return /spark_catalog/i.test(JSON.stringify([source, preparation, quality]));
}

/** What Hive tables need besides: partitions, listing, and the databases that Spark looks up or creates as it connects. */
export function readHiveTables(tables: AccessNeeds['readTables']): Statement[] {
  return [
    onTables(['glue:GetPartition', 'glue:GetPartitions', 'glue:BatchGetPartition'], tables),
    ...listFolders(tables.flatMap(({ location }) => location ?? [])),
    { actions: ['glue:CreateDatabase'], resources: ['catalog', 'database/default'].map((x) => localArn('glue', x)) },
    {
      actions: ['glue:GetDatabase'],
      resources: ['default', 'global_temp'].map((x) => localArn('glue', `database/${x}`)),
    },
  ];
}
