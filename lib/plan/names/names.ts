import { CATALOG, type TableName } from '../../job-plan';
import { identifier } from '../sql/spark-sql';

/** A target as its contract spells it. */
export interface LogicalName {
  readonly catalog?: string;
  readonly schema?: string;
  readonly table: string;
}

/** Letters, digits and underscores only, as the Python adapter makes them. */
export function safeName(text: string): string {
  const name = text.replace(/[^A-Za-z0-9_]+/g, '_');
  return /[^_](?:.*[^_])?/.exec(name)?.[0] ?? 'contractforge';
}

/** Where a target with no catalog or schema goes. Athena and Spark create it on first use, so no project owns it. */
export const DEFAULT_DATABASE = 'default';

function namespace({ catalog, schema }: LogicalName): string {
  return [catalog, schema].filter(Boolean).join('_') || DEFAULT_DATABASE;
}

/** Glue folds names to lower case, and Iceberg refuses any other. */
export function glueName(text: string): string {
  return safeName(text).toLowerCase();
}

export function tableName(target: LogicalName): TableName {
  return { database: glueName(namespace(target)), table: glueName(target.table) };
}

/** Job names keep their case, so a job that the Python adapter made has the same name. */
export function defaultJobName(target: LogicalName): string {
  return `contractforge_${safeName(`${namespace(target)}_${target.table}`)}`;
}

/** A name under the environment's `name_prefix`. One underscore joins them, unless the prefix ends in a separator. */
export function prefixed(prefix: string, name: string): string {
  return prefix === '' || /[-_]$/.test(prefix) ? prefix + name : `${prefix}_${name}`;
}

export function prefixedDatabase(prefix: string, database: string): string {
  return prefixed(prefix.toLowerCase().replaceAll('-', '_'), database);
}

/** A folder with the environment's `name_prefix` as one more level, and no trailing slash. */
export function prefixedFolder(prefix: string, uri: string): string {
  const folder = uri.replace(/(?<!\/)\/+$/, '');
  return prefix === '' ? folder : `${folder}/${prefix.replace(/[-_]$/, '')}`;
}

/** `database.table`, as people and Athena name it. */
export function dotted({ database, table }: TableName): string {
  return `${database}.${table}`;
}

/** `glue_catalog.database.table`, as the evidence names it. */
export function evidenceName(name: TableName): string {
  return `${CATALOG}.${dotted(name)}`;
}

/** The quoted name by which Spark knows an Iceberg table. */
export function sparkName({ database, table }: TableName): string {
  return [CATALOG, database, table].map(identifier).join('.');
}
