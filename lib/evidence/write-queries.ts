import type { SqlDialect } from './athena-sql';
import { CTRL_SCHEMA_VERSION, EVIDENCE_TABLES, type EvidenceColumn, type EvidenceTableName, FRAMEWORK } from './tables';

export type EvidenceValue = string | number | boolean | Date | null | undefined;
export type EvidenceRow = Readonly<Record<string, EvidenceValue>>;

export interface EvidenceWrite {
  readonly database: string;
  readonly table: EvidenceTableName;
  readonly rows: readonly EvidenceRow[];
  /** Columns that identify a row. Rows that the table already holds are left out, so the write can be repeated. */
  readonly keys?: readonly string[];
  /** Leaves out the columns that no row has a value for, which makes the text much shorter. */
  readonly sparse?: boolean;
}

/** Athena takes 262,144 bytes of query text; the rest is room for the clauses around the values. */
const MAX_VALUES_BYTES = 250_000;

const STAMP: EvidenceRow = { framework_version: FRAMEWORK, ctrl_schema_version: CTRL_SCHEMA_VERSION };

/** The statements that append these rows: one, unless they exceed Athena's limit on query text. */
export function evidenceWriteSql({ database, table, rows, keys, sparse }: EvidenceWrite, sql: SqlDialect): string[] {
  const columns = EVIDENCE_TABLES[table].columns.filter(
    ({ name }) => !sparse || rows.some((row) => (row[name] ?? STAMP[name]) !== undefined),
  );
  const target = sql.table(database, table);
  const names = columns.map((column) => sql.identifier(column.name));
  const tuples = rows.map(
    (row) => `(${columns.map((c) => valueSql(row[c.name] ?? STAMP[c.name], c, sql)).join(', ')})`,
  );
  return batches(tuples).map((batch) => {
    const values = `VALUES\n${batch.join(',\n')}`;
    if (!keys) return `INSERT INTO ${target} (${names.join(', ')}) ${values}`;
    const same = keys.map(sql.identifier).map((key) => `existing.${key} = incoming.${key}`);
    return `MERGE INTO ${target} AS existing
USING (SELECT * FROM (${values}) AS batch (${names.join(', ')})) AS incoming
ON ${same.join(' AND ')}
WHEN NOT MATCHED THEN INSERT (${names.join(', ')}) VALUES (${names.map((name) => `incoming.${name}`).join(', ')})`;
  });
}

function valueSql(value: EvidenceValue, { type }: EvidenceColumn, sql: SqlDialect): string {
  if (value === null || value === undefined) return `CAST(NULL AS ${sql.type(type)})`;
  if (type === 'string') return sql.literal(String(value));
  const text = value instanceof Date ? utcText(value, type) : String(value);
  return `CAST(${sql.literal(text)} AS ${sql.type(type)})`;
}

function utcText(time: Date, type: EvidenceColumn['type']): string {
  return time
    .toISOString()
    .slice(0, type === 'date' ? 10 : 23)
    .replace('T', ' ');
}

function batches(tuples: readonly string[]): string[][] {
  const all: string[][] = [];
  let room = 0;
  for (const tuple of tuples) {
    const bytes = Buffer.byteLength(tuple) + 2;
    if (bytes > room) {
      all.push([]);
      room = MAX_VALUES_BYTES;
    }
    all.at(-1)?.push(tuple);
    room -= bytes;
  }
  return all;
}
