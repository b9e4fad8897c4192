/* Projects in which fields can show their effect. Each is a valid project: the standard one, with these files changed. */

const target = { catalog: 'shop', schema: 'bronze', table: 'orders' };
const SECRET = '{{ secret:shop/key }}';
const CONTRACT_PATH = 'contracts/aws/orders.ingestion.yaml';

export const FILES = {
  project: 'project.yaml',
  environment: 'aws.yaml',
  ingestion: CONTRACT_PATH,
  acceptance: 'shop_acceptance.yaml',
};

const standard = {
  project: {
    name: 'shop',
    environments: { aws: 'aws.yaml' },
    execution_order: [{ name: 'orders', contracts: { aws: CONTRACT_PATH } }],
  },
  environment: { adapter: 'aws' },
  ingestion: { source: { type: 'parquet', path: 's3://landing/orders/' }, target },
};

const ingestion = (fields) => ({ ...standard, ingestion: { ...standard.ingestion, ...fields } });
const source = (fields) => ingestion({ source: fields });
const project = (fields, files = {}) => ({ ...standard, ...files, project: { ...standard.project, ...fields } });
const rest = (fields) => source({ type: 'rest_api', url: 'https://api.example.com/orders', ...fields });
const jdbc = (fields) =>
  source({ type: 'postgres', url: 'jdbc:postgresql://db.example.com/shop', table: 'orders', ...fields });
const day = { column: 'a', start: '2026-01-01', end: '2026-01-03', every: '1 day' };
const bare = { ...standard.ingestion, target: { table: 'orders' } };

export const SETTINGS = {
  ingestion: [
    standard,
    source({ type: 'incremental_files', format: 'json', path: 's3://landing/orders/', read: { file_regex: 'x' } }),
    ingestion({ mode: 'hash_diff_upsert', merge_keys: ['id'], hash_keys: ['n'] }),
    ingestion({ mode: 'historical', merge_keys: ['id'], scd2_sequence_by: 'n' }),
    ingestion({ idempotency_key: 'k', watermark_columns: ['a'], transform: { cast: { a: 'DOUBLE' } } }),
    ingestion({
      layer: 'silver',
      shape: { parse_json: [{ column: 'a', schema: 'x INT', alias: 'y' }], flatten: { enabled: true } },
    }),
    ingestion({ schemas: { a: 'x INT', b: 'y INT' }, shape: { parse_json: [{ column: 'a', schema_ref: 'a' }] } }),
    ingestion({
      shape: {
        allow_cardinality_change_on_bronze: true,
        arrays: [
          { path: 'a', mode: 'explode', allow_cartesian: true },
          { path: 'b', mode: 'explode', allow_cartesian: true },
        ],
        zip_arrays: [{ alias: 'z', columns: { p: 'p', q: 'q' } }],
      },
    }),
    ingestion({
      mode: 'snapshot_reconcile_soft_delete',
      merge_keys: ['id'],
      source: { ...standard.ingestion.source, read: { full_snapshot: true } },
    }),
    ingestion({
      mode: 'snapshot_reconcile_soft_delete',
      merge_keys: ['id'],
      source: { ...standard.ingestion.source, read: { source_complete: true } },
    }),
    ingestion({
      source: { type: 'sql', query: 'SELECT 1' },
      extensions: { aws: { reads: [{ table: 'crm.people' }] } },
    }),
    ingestion({ execution: { preferred: 'continuous', window: day } }),
    ingestion({ execution: { window: { column: 'a', windows: [{ start: day.start, end: day.end }] } } }),
    source({ type: 'table', table_ref: { layer: 'gold', table: 'totals' } }),
    ingestion({ source: { type: 'table', table: 'crm.people' }, extensions: { aws: { incremental: true } } }),
    source({ type: 'connector', connector: 'parquet', path: 's3://landing/orders/' }),
    ingestion({ execution: { catchup: { enabled: true, ...day } } }),
    ingestion({
      access: {
        grants: [{ principal: 'a', privileges: ['SELECT'] }],
        row_filters: [{ name: 'f', function: 'f' }],
      },
    }),
    rest({ auth: { type: 'api_key', value: SECRET }, pagination: { type: 'cursor', next_cursor_path: 'next' } }),
    jdbc({ incremental: { watermark_column: 'n' } }),
    source({ type: 'kafka_bounded', bootstrap_servers: 'broker:9092', topic: 'orders' }),
  ],
  project: [
    standard,
    project({ schedule: { cron: '0 6 * * *' } }),
    project({}, { ingestion: bare }),
    project({ defaults: { schemas: { a: 'x', b: 'y' } } }, { ingestion: bare }),
    project({ environments: { a: 'aws.yaml', b: 'aws.yaml' }, default_environment: 'a' }),
  ],
  environment: [
    standard,
    project({ schedule: { cron: '0 6 * * *' } }, { ingestion: bare }),
    { ...standard, ingestion: bare, environment: { adapter: 'aws', defaults: { schemas: { a: 'x', b: 'y' } } } },
    source({ type: 'incremental_files', format: 'json', path: 's3://landing/orders/' }),
    rest({}),
  ],
  acceptance: [
    {
      ...standard,
      acceptance: {
        task_key: 'orders',
        pending_count_sql: 'SELECT 0',
        zero_window: 2,
        sleep_between_s: 1,
        max_attempts: 9,
      },
    },
  ],
};

/** Values for the fields that only take, or only respond to, certain ones. */
export const VALUES = [
  [/\.at_most_every$/, ['1 day']],
  [/\.connector$/, ['parquet', 'orc']],
  [/\.provider$/, ['s3', 'gcs']],
  [/^schemas$/, [{ a: 'x INT' }, { a: 'x STRING' }]],
  [
    /zip_arrays\[0\]\.columns$/,
    [
      { p: 'p', q: 'q' },
      { p: 'x', q: 'y' },
    ],
  ],
  [/\.(start|end)$/, ['2026-01-01 06:00:00', '2026-01-02']],
  [/\.reads\[0\]\.location$/, ['s3://lake/a', 's3://lake/b']],
  [/\.local\.map$/, [{ 's3://landing': 'a' }, { 's3://landing': 'b' }]],
  [/\.region$/, ['eu-west-1', 'us-east-1']],
  [/^defaults\.(.*\.)?schemas$/, [{ bronze: 'a' }, { bronze: 'b' }]],
  [/^defaults\.(.*\.)?mode$/, ['append', 'overwrite']],
  [/^defaults\.(.*\.)?schema_policy$/, ['permissive', 'strict']],
  [/^defaults\.(.*\.)?on_quality_fail$/, ['fail', 'warn']],
];
