import { planOne, raised, withAws } from '../support';

const URL = 'jdbc:postgresql://shop.c1x2.eu-west-1.rds.amazonaws.com/shop';
const jdbc = (fields, more = {}) =>
  planOne({ source: { type: 'jdbc', url: URL, table: 'sales.orders', ...fields }, ...more });
const job = (planned) => planned.steps[0].job;
const source = (fields, more = {}) => job(jdbc(fields, more)).plan.source;

describe('the driver', () => {
  test('follows from the URL, or from the kind when the URL is a secret', () => {
    expect(source({ url: 'jdbc:sqlserver://db;databaseName=a' }).options.driver).toMatch(/SQLServerDriver$/);
    expect(source({ type: 'oracle', url: '{{ secret:db/url }}' }).options.driver).toBe('oracle.jdbc.OracleDriver');
    expect(source({ options: { Driver: 'my.Driver' } }).options).toMatchObject({ driver: 'my.Driver' });
  });

  test('needs a jar where that Glue version has none', () => {
    const mariadb = (aws) => raised(jdbc({ url: 'jdbc:mariadb://db/shop' }, withAws(aws)));
    expect(mariadb({})).toEqual(['AWS_SOURCE_CONNECTOR_PACKAGE_REQUIRED source.url']);
    expect(mariadb({ glue_job: { glue_version: '6.0' } })).toEqual([]);
    expect(mariadb({ dependencies: { extra_jars: ['s3://libs/mariadb.jar'] } })).toEqual([]);
  });
});

test('read.fetchsize beats the option, and other options pass through', () => {
  const { options } = source({ read: { fetchsize: 5 }, options: { fetchSize: 9, queryTimeout: 30 } });
  expect(options).toEqual({
    url: URL,
    driver: 'org.postgresql.Driver',
    dbtable: 'sales.orders',
    fetchsize: '5',
    queryTimeout: '30',
  });
});

test("a predicate takes the value with its quotes doubled, in a subquery of the contract's name", () => {
  const incremental = { predicate: "o.name > '{watermark}'", watermark_value: "O'Neil $&", alias: 'o' };
  expect(source({ incremental }).options.dbtable).toBe(
    "(SELECT * FROM sales.orders o WHERE (o.name > 'O''Neil $&')) o",
  );
});

test.each([
  ['90', { amount: '90' }],
  ['15 minutes', { seconds: 900 }],
  ['1.5h', { seconds: 5400 }],
])('the lookback %s is understood', (lookback, expected) => {
  const planned = jdbc({ incremental: { watermark_column: 'o."Changed.At"' } }, withAws({ jdbc: { lookback } }));
  expect(job(planned).plan.progress.sourceWatermark).toMatchObject({ columns: ['Changed.At'], lookback: expected });
});

test('a lookback needs a known unit and a watermark', () => {
  const incremental = { watermark_column: 'at' };
  expect(raised(jdbc({ incremental }, withAws({ jdbc: { lookback: '2 months' } })))).toEqual([
    'SOURCE_FIELD_INVALID extensions.aws.jdbc.lookback',
  ]);
  expect(raised(jdbc({}, withAws({ jdbc: { lookback: '5' } })))).toEqual([
    'SOURCE_FIELD_REQUIRED source.incremental.watermark_column',
  ]);
});

test("RDS IAM signs for the URL's host, over TLS, and grants that one user", () => {
  const { plan, access } = job(jdbc({ auth: { type: 'rds_iam', username: 'loader' } }));
  expect(plan.source.rdsIam).toEqual({
    host: 'shop.c1x2.eu-west-1.rds.amazonaws.com',
    port: 5432,
    region: 'eu-west-1',
    username: 'loader',
  });
  expect(plan.source.options).toMatchObject({ user: 'loader', ssl: 'true', sslmode: 'require' });
  expect(access.statements).toMatchObject([
    { actions: ['rds-db:connect'], resources: [expect.stringMatching(/:rds-db:eu-west-1:.*:dbuser:\*\/loader$/)] },
  ]);
});

test.each([
  [{ url: undefined }, 'REQUIRED source.url'],
  [{ url: 'postgresql://db/shop' }, 'INVALID source.url'],
  [{ table: undefined }, 'REQUIRED source.table'],
  [{ query: 'SELECT 1' }, 'INVALID source.query'],
  [{ read: { partition_column: 'id', lower_bound: 1, upper_bound: 9 } }, 'REQUIRED source.read.num_partitions'],
  [{ auth: { type: 'kerberos' } }, 'INVALID source.auth.type'],
  [{ url: 'jdbc:mysql://db/shop', auth: { type: 'rds_iam', username: 'a' } }, 'REQUIRED source.auth.region'],
  [{ url: '{{ secret:db/url }}', auth: { type: 'rds_iam', username: 'a' } }, 'INVALID source.auth.type'],
  [{ auth: { type: 'rds_iam', username: 'a', sslmode: 'disable' } }, 'INVALID source.auth.sslmode'],
  [{ incremental: { predicate: 'id > {value}' } }, 'REQUIRED source.incremental.initial_value'],
  [{ incremental: { initial_value: 5 } }, 'REQUIRED source.incremental.watermark_column'],
])('%j raises SOURCE_FIELD_%s', (fields, finding) => {
  expect(raised(jdbc(fields))).toEqual([`SOURCE_FIELD_${finding}`]);
});
