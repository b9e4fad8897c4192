import type { QueryPlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { SOURCE_FINDINGS } from './findings';
import type { PlannedSource } from './planned-source';
import { REFUSED } from './refused';
import type { SourceKind } from './source-kind';

/** In order of precedence. */
const TABLE_FIELDS = ['table_ref', 'ref', 'table', 'path'] as const;

export const TABLE_SOURCE: SourceKind = {
  names: ['table', 'view', 'iceberg_table', 'delta_table'],
  summary: 'A table or view in the Glue Data Catalog.',
  fields: TABLE_FIELDS,
  plan(context, name) {
    const [used, ...beaten] = TABLE_FIELDS.filter((field) => context.contract.source[field] !== undefined);
    if (used === undefined) {
      context.report(
        SOURCE_FINDINGS.fieldRequired,
        ['source'],
        'The source names no table.',
        "Set 'ref' to layer.table for a table of this project, or 'table' to database.table.",
      );
      return REFUSED;
    }
    for (const field of beaten) reportBeaten(context, [field], used);
    if (name === 'delta_table') {
      context.report(
        SOURCE_FINDINGS.runtimeConfigRequired,
        ['source', 'type'],
        'The job is set up for Iceberg tables. This works only if the table is one on AWS.',
        "For a table in Delta format, use 'type: delta' with its path.",
      );
    }
    const table = context.sourceTable();
    return { ...planned(context, `SELECT * FROM ${table}`), address: table.replaceAll('`', '') };
  },
};

export const SQL_SOURCE: SourceKind = {
  names: ['sql'],
  summary: 'A Spark SQL query over tables in the Glue Data Catalog.',
  fields: ['query', 'options.query'],
  plan(context) {
    const { query, options } = context.contract.source;
    if (query !== undefined) {
      if (options?.query !== undefined && options.query.trim() !== query) {
        reportBeaten(context, ['options', 'query'], 'query');
      }
      return planned(context, context.query(query, ['source', 'query']));
    }
    if (options?.query !== undefined)
      return planned(context, context.query(options.query, ['source', 'options', 'query']));
    context.report(SOURCE_FINDINGS.fieldRequired, ['source'], 'The source has no query.', "Set 'query' to Spark SQL.");
    return REFUSED;
  },
};

function planned(context: ContractContext, sql: string): PlannedSource {
  const plan: QueryPlan = { kind: 'query', sql };
  return { plan, incremental: Boolean(context.contract.extensions.aws.incremental) };
}

function reportBeaten(context: ContractContext, field: readonly string[], winner: string): void {
  context.report(
    SOURCE_FINDINGS.fieldUnused,
    ['source', ...field],
    `'${winner}' says what to read, so '${field.join('.')}' is not used.`,
    'Keep one of them.',
  );
}
