import { jobPolicy } from '../../../lib/plan/policy';
import { planOne, raised } from '../support';

const ORDERS = 'glue_catalog.shop.orders';
const READS = ['orders', 'customers'].map((table) => ({ table: `shop.${table}`, location: `s3://lake/${table}` }));
const KEYED = { mode: 'upsert', merge_keys: ['id'] };

function plan(query: string, fields = {}) {
  const reads = READS.filter(({ table }) => table === 'shop.orders' || query.includes(table));
  const source = { type: 'sql', query: query.replaceAll('ORDERS', ORDERS) };
  return planOne({ source, ...KEYED, extensions: { aws: { incremental: 'shop.orders', reads } }, ...fields });
}

const REFUSED = ['INCREMENTAL_INVALID extensions.aws.incremental'];

test.each([
  'SELECT id, current_timestamp() AS loaded_at FROM ORDERS WHERE n IS DISTINCT FROM 1 ORDER BY id',
  'SELECT o.id, c.name FROM ORDERS o LEFT JOIN shop.customers c ON c.id = o.customer',
  'SELECT o.id FROM shop.customers c JOIN ORDERS o USING (id)',
  'SELECT id FROM ORDERS JOIN (SELECT id, max(n) FROM shop.customers GROUP BY id) c USING (id)',
  'WITH open AS (SELECT * FROM ORDERS WHERE n > 0) SELECT open.id, item FROM open LATERAL VIEW explode(items) AS item',
  'SELECT id FROM (SELECT id FROM ORDERS) t WHERE id IN (SELECT DISTINCT id FROM shop.customers)',
])('%s gives the same from changes alone', (query) => {
  expect(raised(plan(query))).toEqual([]);
});

test.each([
  'SELECT sum(n) AS id FROM ORDERS',
  'SELECT coalesce(max(n), 0) AS id FROM (SELECT * FROM ORDERS) t',
  'SELECT id FROM ORDERS GROUP BY id',
  'SELECT DISTINCT id FROM ORDERS',
  'SELECT id FROM ORDERS LIMIT 5',
  'SELECT id, row_number() OVER (ORDER BY n) AS place FROM ORDERS',
  'SELECT id FROM ORDERS UNION ALL SELECT 1',
  'SELECT a.id FROM ORDERS a JOIN ORDERS b ON a.parent = b.id',
  'WITH o AS (SELECT * FROM ORDERS) SELECT a.id FROM o a, o b',
  'WITH o AS (SELECT * FROM ORDERS) SELECT count(*) AS id FROM o',
  'SELECT c.id FROM shop.customers c LEFT OUTER JOIN ORDERS o USING (id)',
  'SELECT c.id FROM ORDERS o FULL JOIN shop.customers c USING (id)',
  'SELECT id FROM shop.customers WHERE id IN (SELECT customer FROM ORDERS)',
  'SELECT id FROM ORDERS WHERE day > current_date() - 7',
  'SELECT id FROM ORDERS VERSION AS OF 1',
  'SELECT id FROM shop.customers',
])('%s is refused', (query) => {
  expect(raised(plan(query))).toEqual(REFUSED);
});

test.each([
  { watermark_columns: 'id' },
  { filter_expression: 'day > current_date()' },
  { transform: { derive: { total: 'sum(n) OVER ()' } } },
  { transform: { deduplicate: { keys: ['id'], order_by: 'n asc' } } },
  { mode: 'append', merge_keys: [], transform: { deduplicate: { keys: ['id'], order_by: 'n' } } },
  { source: { type: 'csv', path: 's3://landing/in/', options: { header: true } } },
])('%j is refused', (fields) => {
  expect(raised(plan('SELECT * FROM ORDERS', fields))).toEqual(REFUSED);
});

test('an append may not depend on a second table, and an overwrite may not read changes', () => {
  const unkeyed = (mode: string) => ({ mode, merge_keys: [] });
  expect(raised(plan('SELECT * FROM ORDERS JOIN shop.customers USING (id)', unkeyed('append')))).toEqual(REFUSED);
  expect(raised(plan('SELECT * FROM ORDERS', unkeyed('overwrite')))).toContain(REFUSED[0]);
});

test("the role may write its own note in the upstream's folder, and nothing else there", () => {
  const { job } = plan('SELECT * FROM ORDERS').steps[0];
  const { Statement: statements } = jobPolicy(job) as { Statement: { Action: string[]; Resource: string[] }[] };
  const written = statements.filter(({ Action }) => /Put|Delete/.test(String(Action))).flatMap((each) => each.Resource);
  const { database, table } = job.plan.target;
  expect(written.filter((arn) => arn.includes('lake/orders')).map((arn) => arn.split(':::')[1])).toEqual([
    `lake/orders/_changes/readers/${database}.${table}`,
  ]);
});
