import { serializeJobPlan } from '../../../lib/job-plan';
import { parseColumns } from '../../../lib/plan/job/spark-types';
import { contract, plan, planOne, raised, withAws } from '../support';

const jobOf = (fields) => planOne(fields).steps[0].job.plan;
const NEW_FILES = { type: 'incremental_files', path: 's3://landing/in/', format: 'parquet' };
const SNAPSHOT = { mode: 'snapshot_reconcile_soft_delete', merge_keys: ['id'] };
const explode = (path) => ({ path, mode: 'explode' });
const days = (more) => ({
  execution: { window: { column: 'day', start: '2026-01-01', end: '2026-01-03', every: '1 day', ...more } },
});

test.each([
  [{ mode: 'custom:mine' }, 'CUSTOM_MODE_UNSUPPORTED mode'],
  [{ mode: 'upsert' }, 'MERGE_KEYS_REQUIRED mode'],
  [{ mode: 'hash_diff_upsert', hash_keys: ['n'] }, 'AWS_HASH_DIFF_MERGE_KEYS_REQUIRED mode'],
  [{ mode: 'hash_diff_upsert', merge_keys: ['id'], hash_keys: ['id'] }, 'HASH_KEYS_REQUIRED mode'],
  [{ scd2_sequence_by: 'seq' }, 'SCD2_FIELDS_ON_NON_SCD2_MODE scd2_sequence_by'],
  [
    { mode: 'historical', merge_keys: ['id'], scd2_late_arriving_policy: 'reject' },
    'SCD2_SEQUENCE_BY_REQUIRED scd2_late_arriving_policy',
  ],
  [SNAPSHOT, 'SNAPSHOT_SOURCE_COMPLETE_REQUIRED mode'],
  [
    { ...SNAPSHOT, source: { ...NEW_FILES, read: { source_complete: true } } },
    'SNAPSHOT_SOURCE_COMPLETE_REQUIRED mode',
  ],
  [{ mode: 'overwrite', source: NEW_FILES }, 'INCREMENTAL_OVERWRITE mode'],
  [{ mode: 'overwrite', watermark_columns: 'at' }, 'INCREMENTAL_OVERWRITE mode'],
  [{ hash_keys: ['n'] }, 'FIELD_NOT_USED_BY_MODE hash_keys'],
  [{ idempotency_policy: 'skip_if_success' }, 'IDEMPOTENCY_KEY_REQUIRED idempotency_policy'],
  [{ quality_rules: { custom: { mine: { type: 'x' } } } }, 'CUSTOM_QUALITY_RULE_UNSUPPORTED quality_rules.custom.mine'],
  [{ transform: { custom: { name: 'x' } } }, 'CUSTOM_TRANSFORM_UNSUPPORTED transform.custom'],
  [{ transform: { cast: { n: 'INTGER' } } }, 'PREPARATION_INVALID transform.cast.n'],
  [{ transform: { cast: { n: 'ARRAY<DECIMAL(40,2)>' } } }, 'PREPARATION_INVALID transform.cast.n'],
  [{ transform: { cast: { n: 'INT) + (1' } } }, 'PREPARATION_INVALID transform.cast.n'],
  [
    { transform: { deduplicate: { keys: 'id', order_by: 'coalesce(a, b) desc' } } },
    'PREPARATION_INVALID transform.deduplicate.order_by',
  ],
  [{ column_mapping: { a: 'x', b: 'X' } }, 'PREPARATION_INVALID column_mapping.b'],
  [{ column_mapping: { a: 'row_hash' } }, 'PREPARATION_INVALID column_mapping.a'],
  [{ shape: { parse_json: [{ column: 'c', schema_ref: 's' }] } }, 'PREPARATION_INVALID shape.parse_json[0].schema_ref'],
  [withAws({ formats: { day: { date: 'dd/MM/yyyy' } } }), 'PREPARATION_INVALID extensions.aws.formats.day'],
  [{ shape: { arrays: [explode('a')] } }, 'ARRAY_EXPLOSION_NOT_ALLOWED shape.arrays[0].mode'],
  [
    { layer: 'silver', shape: { arrays: [{ ...explode('a'), allow_cartesian: true }, explode('b')] } },
    'ARRAY_EXPLOSION_NOT_ALLOWED shape.arrays[1].mode',
  ],
  [days({ end: '2026-02-30' }), 'BACKFILL_INVALID execution.window.end'],
  [days({ every: '1 fortnight' }), 'BACKFILL_INVALID execution.window.every'],
  [days({ end: '2036-01-01' }), 'BACKFILL_INVALID execution.window'],
  [
    withAws({ iceberg: { partition_by: ['week(at)'] } }),
    'ICEBERG_LAYOUT_INVALID extensions.aws.iceberg.partition_by[0]',
  ],
  [
    withAws({ iceberg: { table_properties: { 'format-version': '3' } } }),
    'ICEBERG_LAYOUT_INVALID extensions.aws.iceberg.table_properties.format-version',
  ],
  [
    withAws({ glue_job: { spark_conf: { 'spark.sql.ansi.enabled': 'true' } } }),
    'SPARK_SETTING_RESERVED extensions.aws.glue_job.spark_conf.spark.sql.ansi.enabled',
  ],
])('%j is %s', (fields, finding) => {
  expect(raised(planOne(fields))).toEqual([finding]);
});

test('a JobPlan is the same whatever else the project holds, and wherever it is', () => {
  const orders = contract('orders', { quality_rules: { not_null: ['id'] } });
  const [alone, among] = [{ orders }, { other: contract('other'), orders }].map(
    (contracts) => plan({ contracts }).steps.find(({ name }) => name === 'orders').job.plan,
  );
  expect(serializeJobPlan(among)).toBe(serializeJobPlan(alone));
});

test('derived columns share a step until one mentions another', () => {
  const { preparation } = jobOf({ transform: { derive: { a: 'x + 1', b: 'x + 2', c: '`A` * 2', d: 'x' } } });
  expect(preparation.map(({ columns }) => columns.map(({ name }) => name))).toEqual([
    ['a', 'b'],
    ['c', 'd'],
  ]);
});

test('a column is load-time if it, or what it comes from, changes with every load', () => {
  const derive = { at: 'now()', day: 'date(at)', note: "'now()'", amount: 'coalesce(amount, rand())' };
  const { loadTime } = jobOf({ transform: { derive } }).write;
  expect(Object.keys(derive).filter((name) => loadTime.includes(name))).toEqual(['at', 'day']);
});

test('the last window of a backfill stops at its end', () => {
  expect(jobOf(days({ end: '2026-01-02T06:00:00Z' })).run.backfill.windows.map(({ name }) => name)).toEqual([
    '2026-01-01T00:00:00Z/2026-01-02T00:00:00Z',
    '2026-01-02T00:00:00Z/2026-01-02T06:00:00Z',
  ]);
});

test('the bookmark switch turns progress off', () => {
  const tracked = (enabled) => jobOf({ source: NEW_FILES, ...withAws({ job_bookmarks: { enabled } }) }).progress.source;
  expect([tracked(true), tracked(false)]).toEqual([true, false]);
});

test.each(['a DECIMAL(9, 2) NOT NULL, `b c` MAP<INT, INT>', 'STRUCT<a: DECIMAL(9, 2), `b c`: MAP<INT, INT>>'])(
  'the columns of %s',
  (ddl) => {
    expect(parseColumns(ddl)).toEqual([
      { name: 'a', type: 'DECIMAL(9, 2)' },
      { name: 'b c', type: 'MAP<INT, INT>' },
    ]);
  },
);

test('a description becomes a comment that the Glue Data Catalog takes', () => {
  const columns = { a: { description: 'Two\nlines.\n' }, b: { description: 'x'.repeat(300) } };
  expect(jobOf({ annotations: { columns } }).target.comments).toEqual({ a: 'Two lines.', b: `${'x'.repeat(254)}…` });
});
