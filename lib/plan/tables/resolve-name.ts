import { CATALOG, type TableName } from '../../job-plan';
import { glueName, tableName } from '../names/names';
import type { ProjectTables } from './project-tables';

/** Spark's own catalog, through which Glue jobs read Hive tables and views. */
export const HIVE_CATALOG = 'spark_catalog';

const GLUE_CATALOGS = [CATALOG, 'awsdatacatalog', HIVE_CATALOG];
const METADATA_TABLE =
  /^(?:(?:all_)?(?:(?:data_|delete_)?files|entries|manifests)|history|partitions|refs|snapshots|(?:branch|tag)_.+)$/;

export interface ResolvedName {
  /** As the contract names it, without the environment's prefix. */
  readonly declared: TableName;
  /** How many parts of the dotted name it took. The rest name a metadata table or a column. */
  readonly length: number;
}

/**
 * Reads a dotted name as a Glue table: `database.table`, that with a name of the Glue catalog in front, or
 * `catalog.schema.table` as targets are written. `ownCatalog` is the reading contract's `target.catalog`.
 */
export function resolveName(
  name: readonly string[],
  tables: ProjectTables,
  ownCatalog: string | undefined,
): ResolvedName | undefined {
  const [first = '', second, third] = name.map((part) => part.toLowerCase());
  if (second === undefined) {
    const declared = tableName({ table: first });
    return tables.find(declared) && { declared, length: 1 };
  }
  const twoParts = { declared: { database: first, table: second }, length: 2 };
  if (third === undefined) return twoParts;
  if (GLUE_CATALOGS.includes(first)) return { declared: { database: second, table: third }, length: 3 };

  const logical = { declared: tableName({ catalog: first, schema: second, table: third }), length: 3 };
  if (tables.find(logical.declared)) return logical;
  if (tables.find(twoParts.declared)) return twoParts;
  if (ownCatalog && glueName(ownCatalog) === glueName(first)) return logical;
  return METADATA_TABLE.test(third) ? twoParts : undefined;
}

/** The parts of a name that stands alone in a field. Only a part with a dot in it needs backticks. */
export function splitName(text: string): string[] {
  return Array.from(text.matchAll(/((?:`[^`]*`)+)|[^.]+/g), ([part, quoted]) =>
    quoted ? quoted.slice(1, -1).replaceAll('``', '`') : part.trim(),
  );
}
