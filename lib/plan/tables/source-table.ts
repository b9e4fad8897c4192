import { LOAD_FINDINGS, type Source } from '../../contract';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import { dotted, sparkName } from '../names/names';
import { identifier } from '../sql/spark-sql';
import { HIVE_CATALOG, splitName } from './resolve-name';
import type { TableReads } from './table-reads';
import { TABLE_REF } from './table-ref';

const FIELDS = ['table_ref', 'ref', 'table', 'path'] as const;

/** Kinds of table that Iceberg's catalog can't load. */
const HIVE_KINDS = ['view', 'delta_table'];

/** Resolves and records the table that a table source names. Returns its quoted Spark name. */
export function bindSourceTable(source: Source, reads: TableReads): string {
  const field = FIELDS.find((candidate) => source[candidate] !== undefined);
  const stated = field && source[field];
  if (!field || !stated) {
    reads.report(LOAD_FINDINGS.missingField, ['source'], 'The source names no table.', "Set 'table' or 'table_ref'.");
    return '';
  }
  const path = ['source', field];
  const text =
    typeof stated === 'string' && (field === 'table' || field === 'path')
      ? stated.replace(TABLE_REF, (_, ref: string) => dotted(reads.reference(ref, path)))
      : dotted(reads.reference(stated, path));

  if (text.includes('{{')) {
    const { code } = PROJECT_FINDINGS.sqlUnparsed;
    const fix = `Write the name out, or acknowledge ${code} with a reason and list it under 'extensions.aws.reads'.`;
    reads.report(PROJECT_FINDINGS.sqlUnparsed, path, "The table's name is known only when the job runs.", fix);
    return text;
  }
  if (text.includes('://')) {
    const fix = "Name its Glue table as 'database.table', or read the files with a file source.";
    reads.report(PROJECT_FINDINGS.tableUnresolved, path, 'This is a location, not the name of a table.', fix);
    return '';
  }

  const name = splitName(text);
  const table = reads.read(name, path);
  if (!table) return name.map(identifier).join('.');
  const rest = name.slice(table.length).map(identifier);
  const isHive = !table.isOwn && (name[0] === HIVE_CATALOG || (table.length === 2 && HIVE_KINDS.includes(source.type)));
  const head = isHive ? [HIVE_CATALOG, table.database, table.table].map(identifier) : [sparkName(table)];
  return [...head, ...rest].join('.');
}
