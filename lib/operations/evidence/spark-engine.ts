import { EVIDENCE_TABLES, type EvidenceTable, type EvidenceTableName, type SqlDialect } from '../../evidence';
import { CATALOG } from '../../job-plan';
import { identifier, literal } from '../../plan/sql/spark-sql';
import { QueryError, type QueryOptions, type Row, type SqlEngine } from './sql-engine';

export const SPARK: SqlDialect = {
  name: 'spark',
  identifier,
  literal,
  table: (database, table) => `${CATALOG}.${identifier(database)}.${identifier(table)}`,
  type: (type) => type,
  jsonScalar: (expression, path) => `get_json_object(${expression}, ${literal(path)})`,
  utcText: (expression) => `date_format(${expression}, ${literal("yyyy-MM-dd'T'HH:mm:ss'Z'")})`,
};

/** The part of a Spark session that evidence needs. */
export interface SparkSql {
  query(sql: string): Promise<readonly Row[]>;
  execute(sql: string): Promise<unknown>;
}

/** Spark's error classes for a statement that is wrong in itself. A table that is missing may yet appear. */
const WRONG_STATEMENT = /PARSE_|UNRESOLVED_|AMBIGUOUS_|DATATYPE_MISMATCH|WRONG_NUM_ARGS|MISSING_(AGGREGATION|GROUP_BY)/;

/** Reads and writes the tables of local runs. */
export class SparkEngine implements SqlEngine {
  public readonly dialect = SPARK;
  public readonly origin = 'local';

  constructor(private readonly spark: SparkSql) {}

  public async query(sql: string, { maxRows }: QueryOptions = {}): Promise<Row[]> {
    return (await this.spark.query(sql).catch(asQueryError)).slice(0, maxRows);
  }

  public async execute(sql: string): Promise<void> {
    await this.spark.execute(sql).catch(asQueryError);
  }

  public async tables(database: string): Promise<string[]> {
    const databases = await this.query(`SHOW NAMESPACES IN ${CATALOG}`);
    if (!databases.some((row) => row.namespace === database || row.namespace === identifier(database))) return [];
    const tables = await this.query(`SHOW TABLES IN ${CATALOG}.${identifier(database)}`);
    return tables.map((row) => String(row.tableName));
  }

  public async createEvidenceTable(database: string, table: EvidenceTableName): Promise<void> {
    const { columns, partitionBy }: EvidenceTable = EVIDENCE_TABLES[table];
    const definitions = columns.map(({ name, type }) => `${identifier(name)} ${type}`).join(', ');
    const layout = partitionBy ? ` PARTITIONED BY (${identifier(partitionBy)})` : '';
    await this.execute(`CREATE NAMESPACE IF NOT EXISTS ${CATALOG}.${identifier(database)}`);
    await this.execute(
      `CREATE TABLE IF NOT EXISTS ${SPARK.table(database, table)} (${definitions}) USING iceberg${layout}`,
    );
  }
}

function asQueryError(error: Error): never {
  throw new QueryError(error.message, !WRONG_STATEMENT.test(error.message));
}
