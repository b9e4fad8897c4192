import { serializeJobPlan } from '../../lib/job-plan';
import { allFindings } from '../../lib/plan';
import { contract, fromSql, plan, planOne, raised, stepOf, withAws } from './support';

test.each([
  [{ catalog: 'shop', schema: 'sales', table: 'orders' }, 'shop_sales', 'orders', 'contractforge_shop_sales_orders'],
  [{ schema: 'sales-eu', table: 'Orders' }, 'sales_eu', 'orders', 'contractforge_sales_eu_Orders'],
  [{ table: '_order lines_' }, 'default', 'order_lines', 'contractforge_default__order_lines'],
])('names the table and job of %j', (target, database, table, jobName) => {
  const planned = planOne({ target });

  expect(planned.status).toBe('SUPPORTED');
  expect(planned.steps[0]).toMatchObject({ target: { database, table }, jobName });
});

test("without a warehouse, tables go to the project's own bucket", () => {
  const { databases, steps } = planOne({});

  expect(databases).toEqual([
    { name: 'shop_bronze', location: '{{ deploy:contractforge.warehouse }}/shop_bronze.db', holdsEvidence: false },
    {
      name: 'shop_bronze_ops',
      location: '{{ deploy:contractforge.warehouse }}/shop_bronze_ops.db',
      holdsEvidence: true,
    },
  ]);
  expect(steps[0].job.deployValues).toEqual(['contractforge.warehouse']);
});

test("state is kept outside every table's folder", () => {
  const { job } = planOne({}, { aws: { iceberg: { warehouse: 's3://lake/w/' } } }).steps[0];

  expect(job.plan.target.location).toBe('s3://lake/w/shop_bronze.db/orders');
  expect(job.plan.progress.location).toBe('s3://lake/w/_contractforge/state/shop_bronze/orders');
  expect(job.deployValues).toEqual([]);
});

test.each(['lake/w', 's3://Lake/w', 's3://replace-with-bucket/', 's3://<bucket>/', 's3://lake/a b', 's3://lake/*'])(
  'refuses the warehouse %s once',
  (warehouse) => {
    expect(raised(planOne({}, { aws: { iceberg: { warehouse } } }))).toEqual([
      'AWS_LOCATION_INVALID parameters.aws.iceberg.warehouse',
    ]);
  },
);

test('names that are equal after normalising clash', () => {
  const planned = plan({
    contracts: {
      first: contract('a', { target: { schema: 'sales-eu', table: 'Orders' } }),
      second: contract('b', { target: { schema: 'sales_eu', table: 'orders' } }),
    },
  });

  expect(allFindings(planned)).toMatchObject([
    { code: 'NAME_CLASH', message: "Steps 'first' and 'second' both write 'sales_eu.orders'." },
  ]);
});

test.each([
  [
    'two tables with one job name',
    {
      a: contract('a', { target: { schema: 'x_y', table: 'z' } }),
      b: contract('b', { target: { schema: 'x', table: 'y_z' } }),
    },
    'NAME_CLASH target',
  ],
  [
    'an evidence table as a target',
    { a: contract('a'), b: contract('b', { target: { schema: 'shop_bronze_ops', table: 'ctrl_ingestion_runs' } }) },
    'NAME_CLASH target.table',
  ],
  [
    'one database in two warehouses',
    {
      a: contract('a', withAws({ iceberg: { warehouse: 's3://one' } })),
      b: contract('b', withAws({ iceberg: { warehouse: 's3://two' } })),
    },
    'AWS_DATABASE_LOCATION_CONFLICT extensions.aws.iceberg.warehouse',
  ],
  ['a name longer than Glue allows', { a: contract('t'.repeat(256)) }, 'NAME_INVALID target.table'],
])('refuses %s', (_, contracts, finding) => {
  expect(raised(plan({ contracts }))).toContain(finding);
});

test('a name cannot come from a deploy-time value', () => {
  const planned = planOne(
    { target: { schema: '{{ parameter:db }}', table: 'orders' } },
    {},
    { deployParameters: ['db'] },
  );

  expect(raised(planned)).toEqual(['NAME_INVALID target.schema']);
});

test('other steps do not change a job plan', () => {
  const alone = plan({ contracts: { orders: contract('orders') } });
  const among = plan({ contracts: { first: contract('first'), orders: contract('orders') } });

  expect(serializeJobPlan(stepOf(among, 'orders').job.plan)).toBe(serializeJobPlan(alone.steps[0].job.plan));
});

describe('name_prefix', () => {
  const description = (name_prefix) => ({
    contracts: {
      orders: contract('orders'),
      named: contract('named', { source: { type: 'table', table: 'glue_catalog.shop_bronze.orders' } }),
      totals: contract('totals', {
        layer: 'gold',
        ...fromSql(
          "SELECT shop_bronze.orders.id, 'shop_bronze.orders' FROM shop_bronze.orders, {{ table_ref:bronze.named }}, crm.people",
        ),
        ...withAws({ reads: [{ table: 'crm.people', location: 's3://crm/people/' }] }),
      }),
    },
    project: { schedule: { cron: '0 6 * * *' } },
    environment: { evidence: { database: 'ops' }, artifacts: { uri: 's3://assets/shop/' } },
    aws: { name_prefix, iceberg: { warehouse: 's3://lake/w' } },
  });

  test('goes before every name and folder', () => {
    const dev = plan(description('dev'));

    expect(dev).toMatchObject({
      // `crm.people` is the one table that it shares with other environments.
      status: 'SUPPORTED_WITH_WARNINGS',
      name: 'dev_web_shop',
      artifacts: { uri: 's3://assets/shop/dev/' },
      orchestration: { stateMachineName: 'dev_web_shop' },
      schedule: { name: 'dev-web-shop-schedule' },
    });
    expect(dev.databases.map(({ location }) => location)).toEqual([
      's3://lake/w/dev/dev_ops.db',
      's3://lake/w/dev/dev_shop_bronze.db',
      's3://lake/w/dev/dev_shop_gold.db',
    ]);
    expect(stepOf(dev, 'orders').jobName).toBe('dev_contractforge_shop_bronze_orders');
    expect(stepOf(dev, 'orders').job.plan.progress.location).toMatch(/^s3:\/\/lake\/w\/dev\//);
  });

  test("rewrites the project's own tables, and leaves strings and other tables alone", () => {
    const dev = plan(description('Dev-'));
    const orders = '`glue_catalog`.`dev_shop_bronze`.`orders`';

    expect(JSON.stringify(stepOf(dev, 'named').job.plan.source)).toContain(orders);
    expect(JSON.stringify(stepOf(dev, 'totals').job.plan.source)).toContain(
      `SELECT ${orders}.id, 'shop_bronze.orders' FROM ${orders}, \`glue_catalog\`.\`dev_shop_bronze\`.\`named\`, \`glue_catalog\`.\`crm\`.\`people\``,
    );
    expect(stepOf(dev, 'totals').job.access.readTables).toEqual([
      { database: 'crm', table: 'people', location: 's3://crm/people' },
      { database: 'dev_shop_bronze', table: 'named', location: 's3://lake/w/Dev/dev_shop_bronze.db/named' },
      { database: 'dev_shop_bronze', table: 'orders', location: 's3://lake/w/Dev/dev_shop_bronze.db/orders' },
    ]);
  });

  test('holds in SQL that the parser cannot read', () => {
    const contracts = {
      orders: contract('orders'),
      copy: contract('copy', fromSql('FROM shop_bronze.orders SELECT id')),
    };
    const copy = stepOf(plan({ contracts, aws: { name_prefix: 'dev' } }), 'copy');

    expect(copy).toMatchObject({ status: 'REVIEW_REQUIRED', dependsOn: ['orders'] });
    expect(JSON.stringify(copy.job.plan.source)).toContain('FROM `glue_catalog`.`dev_shop_bronze`.`orders` SELECT');
  });

  test.each([
    { type: 'incremental_files', format: 'parquet', path: 's3://landing/in/', progress_location: 's3://state/orders' },
    {
      type: 'kafka_available_now',
      bootstrap_servers: 'broker:9092',
      topic: 't',
      checkpoint_location: 's3://state/orders',
    },
  ])('separates the progress that a $type source keeps in a folder of its own', (source) => {
    const folder = (name_prefix) => planOne({ source }, { aws: { name_prefix } }).steps[0].job.plan.progress.location;

    expect(new Set([folder(''), folder('dev'), folder('test')]).size).toBe(3);
  });

  test('must be a word', () => {
    expect(raised(planOne({}, { aws: { name_prefix: '../prod' } }))).toContain(
      'NAME_INVALID parameters.aws.name_prefix',
    );
  });
});
