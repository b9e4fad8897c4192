import type { GivenRow } from '../../contract';
import type { SparkColumn, TableName } from '../../job-plan';
import { sparkName } from '../../plan/names/names';
import type { LocalSpark } from '../local-spark';
import { literalRows } from './literal-rows';

/** What the checks and tests of one project share. */
export interface Bench {
  /** Over a state folder of its own, with `givenMaps(givenFolder)` among its maps. */
  readonly spark: Pick<LocalSpark, 'checkColumns' | 'execute' | 'query' | 'runJob' | 'sourceColumns' | 'tableColumns'>;
  readonly projectRoot: string;
  readonly givenFolder: string;
  /** The project's own maps to sample data. */
  readonly maps: Readonly<Record<string, string>>;
}

/** Makes a table that holds just these rows. */
export function fillTable(
  { spark }: Bench,
  table: TableName,
  columns: readonly SparkColumn[],
  rows: readonly GivenRow[],
): Promise<void> {
  return spark.execute(`CREATE OR REPLACE TABLE ${sparkName(table)} USING iceberg AS ${literalRows(rows, columns)}`);
}
