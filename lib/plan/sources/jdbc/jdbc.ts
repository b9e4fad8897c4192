import type { JdbcPlan } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { castSteps, parseColumns } from '../../job/casts';
import { redactedText } from '../../placeholders/secrets';
import { operand } from '../../sql/spark-sql';
import { SOURCE_FINDINGS } from '../findings';
import type { PlannedSource } from '../planned-source';
import { hasPlaceholder, SourceChecks, sourcePath, within } from '../source-checks';
import type { SourceKind } from '../source-kind';
import { planColumnTypes } from './column-types';
import { DIALECTS, type Dialect, dialectOf } from './dialects';
import { planSignIn, SIGN_IN_FIELDS } from './sign-in';
import { planWatermark, WATERMARK_FIELDS } from './watermark';

/** Unasked, PostgreSQL's driver fetches the whole result at once, and Oracle's ten rows at a time. */
const DEFAULT_FETCH_SIZE = '10000';

const PARTITIONING = {
  partition_column: 'partitionColumn',
  lower_bound: 'lowerBound',
  upper_bound: 'upperBound',
  num_partitions: 'numPartitions',
};

const OWN_OPTIONS = ['url', 'dbtable', 'query', 'driver', 'fetchsize', 'schema', 'customSchema'];

export const JDBC_SOURCE: SourceKind = {
  names: ['jdbc', ...DIALECTS.map(({ kind }) => kind)],
  summary: "A database's table or query, whole or from a watermark.",
  fields: [
    ...['url', 'table', 'query', 'options'],
    ...within('read', ['schema', 'fetchsize', ...Object.keys(PARTITIONING)]),
    ...SIGN_IN_FIELDS,
    ...WATERMARK_FIELDS,
  ],
  plan: planJdbc,
};

function planJdbc(context: ContractContext, kind: string): PlannedSource {
  const checks = new SourceChecks(context);
  const url = jdbcUrl(checks);
  const dialect = dialectOf(url, kind);
  const signIn = planSignIn(checks, url, dialect, context.contract.source.auth);
  const { predicate, bound, watermark } = planWatermark(context, checks);
  const { dbtable, name } = relation(checks, predicate);
  const partitions = partitioning(checks);
  const driver = driverClass(context, checks, dialect);
  const customSchema = checks.first(checks.option('customSchema'))?.value;
  const columns = declaredColumns(checks);
  const compared = [watermark?.column ?? [], partitions.partitionColumn ?? []].flat();

  const plan: JdbcPlan = {
    kind: 'jdbc',
    address: name,
    options: {
      url,
      ...(driver && { driver }),
      dbtable,
      fetchsize: checks.first('read.fetchsize', checks.option('fetchsize'))?.value ?? DEFAULT_FETCH_SIZE,
      ...dialect?.defaults,
      ...checks.optionsExcept(...OWN_OPTIONS, ...Object.values(PARTITIONING), ...Object.keys(signIn.options)),
      ...(customSchema && { customSchema }),
      ...partitions,
      ...signIn.options,
    },
    rdsIam: signIn.rdsIam,
    types: planColumnTypes(context, dialect, columns, parseColumns(customSchema ?? '') ?? []),
    readAsIs: compared,
    bound,
  };
  return {
    plan,
    preparation: columns.length > 0 ? castSteps(context, columns, sourcePath('read.schema')) : [],
    access: { statements: signIn.statements ?? [] },
    incremental: watermark !== undefined,
    watermark,
    address: name,
  };
}

function jdbcUrl(checks: SourceChecks): string {
  const url = checks.one('url', checks.option('url'));
  if (!url) checks.missing('url', 'A JDBC source');
  else if (!/^(jdbc:|\{\{)/.test(url.value)) {
    checks.invalid(url.field, "The URL doesn't start with 'jdbc:'.", "Write it as 'jdbc:postgresql://host/database'.");
  }
  return url?.value ?? '';
}

/** A query goes to Spark as a subquery, because Spark won't partition its own `query` option. */
function relation(checks: SourceChecks, predicate: string | undefined): { dbtable: string; name: string } {
  const table = checks.one('table', checks.option('dbtable'));
  const query = checks.one('query', checks.option('query'));
  if (table && query) checks.invalid(query.field, 'The source has both a table and a query.', 'Keep one of them.');
  if (!table && !query) checks.missing('table', 'A JDBC source', "Set 'source.table' or 'source.query'.");
  const alias = checks.first('incremental.alias')?.value ?? 'cf_src';
  if (!/^[A-Za-z_]\w*$/.test(alias)) {
    checks.invalid('incremental.alias', `'${alias}' is not a plain name.`, "Use letters, digits and '_'.");
  }
  const from = table?.value ?? `${operand(query?.value.trim().replace(/;$/, '') ?? '')} ${alias}`;
  const named = table && !from.startsWith('(');
  if (table && !predicate) checks.unused(['incremental.alias'], "without a 'query' or a 'predicate'");
  return {
    dbtable: predicate
      ? `(SELECT * FROM ${from}${named ? ` ${alias}` : ''} WHERE ${operand(predicate)}) ${alias}`
      : from,
    name: named ? redactedText(from) : 'the JDBC query',
  };
}

function partitioning(checks: SourceChecks): Record<string, string> {
  const settings = Object.entries(PARTITIONING).map(([field, option]) => ({
    field: `read.${field}`,
    option,
    value: checks.one(`read.${field}`, checks.option(option))?.value,
  }));
  // Spark's own numPartitions may stand alone, as a cap on connections.
  if (settings.some(({ field, option, value }) => value && (option !== 'numPartitions' || checks.first(field)))) {
    for (const { field } of settings.filter(({ value }) => !value)) checks.missing(field, 'A partitioned read');
  }
  const [, lower, upper] = settings;
  if (Number(lower?.value) > Number(upper?.value)) {
    checks.invalid('read.lower_bound', "It is above 'upper_bound'.", 'Swap the two.');
  }
  return Object.fromEntries(settings.flatMap(({ option, value }) => (value ? [[option, value]] : [])));
}

function driverClass(context: ContractContext, checks: SourceChecks, dialect?: Dialect): string | undefined {
  const { version, extraJars } = context.glue;
  const driver = checks.first(checks.option('driver'))?.value ?? dialect?.driver;
  const url = checks.first('url', checks.option('url'));
  const unknown = !dialect && (!url?.value.startsWith('jdbc:') || hasPlaceholder(url.value.split(':')[1] ?? ''));
  if (url && !unknown && !dialect?.bundledIn.includes(version) && extraJars.length === 0) {
    const message = `Glue ${version} doesn't list ${driver ?? 'a driver for this URL'} among its JDBC drivers.`;
    const fix = "Add the driver's jar to 'extensions.aws.dependencies.extra_jars'.";
    context.report(SOURCE_FINDINGS.packageRequired, sourcePath(url.field), message, fix);
  }
  return driver;
}

function declaredColumns(checks: SourceChecks): { name: string; type: string }[] {
  const schema = checks.one('read.schema', checks.option('schema'));
  const columns = schema && parseColumns(schema.value);
  if (schema && !columns)
    checks.invalid(schema.field, 'This is not Spark DDL.', "Write it as 'id BIGINT, name STRING'.");
  return columns ?? [];
}
