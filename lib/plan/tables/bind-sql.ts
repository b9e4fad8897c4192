import type { FieldPath } from '../../contract';
import type { TableName } from '../../job-plan';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import { evidenceName, sparkName } from '../names/names';
import { analyzeSql, type SqlAnalysis, type SqlForm } from '../sql/analyze';
import { applyEdits, type Dialect, dottedName, type Edit, endOf, keyword, nameOf, type Token } from '../sql/tokens';
import { HIVE_CATALOG } from './resolve-name';
import type { TableReads } from './table-reads';
import { TABLE_REF } from './table-ref';

const FILE_FORMATS = ['avro', 'binaryfile', 'csv', 'delta', 'json', 'orc', 'parquet', 'text'];

/** Checked SQL, whose table names can be written for an engine. */
export interface BoundSql {
  readonly isParsed: boolean;
  /** `spell` also gets the name of Athena's metadata table, as in `"orders$snapshots"`. */
  render(spell: (table: TableName, metadata: string) => string): string;
}

interface Mention extends Omit<Edit, 'text'> {
  readonly table: TableName;
  readonly metadata: string;
}

/** Checks SQL, records what it reads, and finds where it names tables. */
export function bindSql(text: string, form: SqlForm, dialect: Dialect, path: FieldPath, reads: TableReads): BoundSql {
  const withRefs = text.replace(TABLE_REF, (_, ref: string) => evidenceName(reads.reference(ref, path)));
  const analysis = analyzeSql(withRefs, form, dialect);
  reportFault(analysis, form, dialect, path, reads);

  const mention = (name: readonly Token[]): Mention[] => {
    const parts = name.map(nameOf);
    const [format = '', file = ''] = parts;
    if (parts.length === 2 && FILE_FORMATS.includes(format.toLowerCase()) && file.includes('/')) {
      reads.paths.add(file.replace(/^s3a:/, 's3:').replace(/(?:[*?[]|(?<!\{)\{(?!\{)).*/s, ''));
      return [];
    }
    const metadata = (dialect === 'athena' && /\$\w+$/.exec(parts.at(-1) ?? '')?.[0]) || '';
    const table = reads.read(metadata ? parts.with(-1, parts.at(-1)?.slice(0, -metadata.length) ?? '') : parts, path);
    const [first, last] = [name[0], table && name[table.length - 1]];
    if (!table || !first || !last || (!table.isOwn && format.toLowerCase() === HIVE_CATALOG)) return [];
    return [{ start: first.start, end: endOf(last), table, metadata }];
  };

  const mentions = analysis.relations.flatMap(mention);
  if (analysis.fault || mentions.length > 0) mentions.push(...otherNames(analysis, reads).flatMap(mention));
  return {
    isParsed: !analysis.fault,
    render: (spell) =>
      applyEdits(
        analysis.sql,
        mentions.map(({ start, end, table, metadata }) => ({ start, end, text: spell(table, metadata) })),
      ),
  };
}

/** Checks Spark SQL, and returns the text to run. */
export function bindSparkSql(text: string, form: SqlForm, path: FieldPath, reads: TableReads): string {
  return bindSql(text, form, 'spark', path, reads).render(sparkName);
}

/**
 * Columns that are qualified with one of the project's tables, as in `sales.orders.id`. In SQL that didn't parse,
 * every name of such a table, so that it still can't reach another environment.
 */
function otherNames({ tokens, relations, fault }: SqlAnalysis, reads: TableReads): Token[][] {
  const known = new Set(relations.map(([first]) => first));
  return tokens.flatMap((token, index) => {
    if (known.has(token) || keyword(tokens[index - 1]) === '.' || keyword(tokens[index + 1]) !== '.') return [];
    const name = dottedName(tokens, index);
    const table = name.length > 1 ? reads.own(name.map(nameOf)) : undefined;
    const qualifies = name.length > 2 || keyword(tokens[index + 3]) === '.';
    return table && (fault || (qualifies && reads.has(table))) ? [name] : [];
  });
}

function reportFault(
  { fault }: SqlAnalysis,
  form: SqlForm,
  dialect: Dialect,
  path: FieldPath,
  reads: TableReads,
): void {
  if (fault?.kind === 'writes') {
    const message = `This is not one read-only ${form}: ${fault.reason}.`;
    reads.report(PROJECT_FINDINGS.sqlWrites, path, message, `Write one ${form} that only reads.`);
  } else if (fault) {
    const { code } = PROJECT_FINDINGS.sqlUnparsed;
    const engine = dialect === 'spark' ? 'Spark' : 'Athena';
    reads.report(
      PROJECT_FINDINGS.sqlUnparsed,
      path,
      `The ${form} can't be checked as ${engine} SQL: ${fault.reason}.`,
      `Correct it. If ${engine} accepts it, acknowledge ${code} with a reason and list the tables that it reads ` +
        "under 'extensions.aws.reads'.",
    );
  }
}
