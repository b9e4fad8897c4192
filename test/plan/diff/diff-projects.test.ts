import { diffProjects, readVersion } from '../../../lib/plan/diff';
import { contract, fromSql, withAws, writeProject } from '../support';

const version = (description) => readVersion({ projectFile: writeProject(description) });
const diff = (before, after) => diffProjects(version(before), version(after));
const one = (fields) => ({ contracts: { orders: contract('orders', fields) } });
const brief = (changes) => changes.map(({ step, path, breaking }) => `${step} ${path}${breaking ? ' !' : ''}`);

const hashed = { mode: 'hash_diff_upsert', merge_keys: ['id'], hash_keys: ['a', 'b'] };
const sequenced = (sequence_by) => ({ ...hashed, ...withAws({ changes: { sequence_by } }) });
const derive = (columns) => ({ transform: { derive: columns } });
const rules = (quality_rules) => ({ quality_rules });
const rule = (fields) => rules({ expressions: [{ name: 'r', expression: 'a > 0', ...fields }] });
const schema = (ddl) => ({ source: { type: 'json', path: 's3://landing/o/', read: { schema: ddl } } });

function changeAt(path, before, after) {
  const change = diff(one(before), one(after)).find((each) => each.path === path);
  expect(change).toBeDefined();
  return change;
}

test.each([
  ['target.table', {}, { target: { catalog: 'shop', schema: 'bronze', table: 'other' } }],
  ['mode', {}, { mode: 'overwrite' }],
  ['merge_keys', hashed, { ...hashed, merge_keys: ['id', 'day'] }],
  ['extensions.aws.changes.sequence_by', sequenced('a'), sequenced('b')],
  ['hash_keys', hashed, { ...hashed, hash_keys: ['b', 'a'] }],
  ['transform.cast.a', { transform: { cast: { a: 'INT' } } }, { transform: { cast: { a: 'STRING' } } }],
  ['transform.standardize.id.trim', hashed, { ...hashed, transform: { standardize: { id: { trim: true } } } }],
  ['transform.derive.a', { ...hashed, ...derive({ a: 'a + 1' }) }, { ...hashed, ...derive({ a: 'a + 2' }) }],
  ['transform.derive.x', derive({ x: 'CAST(a AS DECIMAL(9,2))' }), derive({ x: 'CAST(a AS DECIMAL(9,1))' })],
  ['transform.derive.x', derive({ x: '1' }), {}],
  ['transform.derive.x', { schema_policy: 'strict' }, { schema_policy: 'strict', ...derive({ x: '1' }) }],
  [
    'shape.columns.a.cast',
    { shape: { columns: { a: 'a' } } },
    { shape: { columns: { a: { alias: 'a', cast: 'INT' } } } },
  ],
  ['select_columns', { select_columns: ['a', 'b'] }, { select_columns: ['a'] }],
  ['source.path', {}, { source: { type: 'parquet', path: 's3://elsewhere/orders/' } }],
  ['source.read.schema', schema('a INT'), schema('a STRING')],
  ['source.query', fromSql('SELECT * FROM glue_catalog.db.a'), fromSql('SELECT * FROM glue_catalog.db.b')],
  ['target_location', {}, withAws({ iceberg: { warehouse: 's3://other/lake' } })],
])('%s is breaking (%#)', (path, before, after) => {
  expect(changeAt(path, before, after).breaking).toBe(true);
});

test.each([
  ['description', {}, { description: 'x' }, /label/],
  ['target.table', {}, { target: { catalog: 'shop', schema: 'bronze', table: 'Orders' } }, /same table/],
  ['transform.derive.x', {}, derive({ x: '1' }), /Adds a column/],
  ['transform.derive', derive({ x: '1', y: '2' }), derive({ y: '2', x: '1' }), /order/],
  [
    'shape.columns.b',
    { shape: { columns: { a: 'a' } } },
    { shape: { columns: { a: 'a', b: { cast: 'INT' } } } },
    /Adds a column/,
  ],
  ['source.read.schema', schema('a INT'), schema('a int, b STRING'), /Adds a column/],
  [
    'source.query',
    fromSql('SELECT a FROM glue_catalog.db.a'),
    fromSql('SELECT a FROM glue_catalog.db.a WHERE a > 0'),
    /same tables/,
  ],
  ['quality_rules.not_null', rules({ not_null: ['a', 'b'] }), rules({ not_null: ['a', 'c'] }), /Weakens.* b/],
  ['quality_rules.not_null', rules({ not_null: ['a'] }), rules({ not_null: ['a', 'b'] }), /Tightens/],
  ['quality_rules.unique_key', rules({ unique_key: ['a'] }), rules({ unique_key: ['a', 'b'] }), /Weakens/],
  ['quality_rules.min_rows', rules({ min_rows: 10 }), rules({ min_rows: 9 }), /Weakens/],
  [
    'quality_rules.accepted_values.a',
    rules({ accepted_values: { a: [1] } }),
    rules({ accepted_values: { a: [1, 2] } }),
    /Weakens/,
  ],
  [
    'quality_rules.max_null_ratio.a.b',
    rules({ max_null_ratio: { 'a.b': 0.1 } }),
    rules({ max_null_ratio: { 'a.b': 0.2 } }),
    /Weakens/,
  ],
  ['quality_rules.expressions.r', rule({}), {}, /Weakens/],
  ['quality_rules.expressions.r.severity', rule({}), rule({ severity: 'warn' }), /Weakens/],
  ['quality_rules.expressions.r.message', rule({ message: 'x' }), rule({}), /message/],
  ['on_quality_fail', { on_quality_fail: 'fail' }, {}, /Weakens/],
  ['access.grants', {}, { access: { grants: [{ principal: 'p', privileges: ['SELECT'] }] } }, /New permission/],
])('%s is noted (%#)', (path, before, after, reason) => {
  expect(changeAt(path, before, after)).toMatchObject({ breaking: false, reason: expect.stringMatching(reason) });
});

test('comments, layout, spelling and stated defaults are no change', () => {
  const before = `source: {type: connector, connector: parquet, path: s3://landing/o/}
target: {table: t}
mode: upsert
merge_keys: id
transform: {cast: {a: "decimal(9, 2)", b: int}, shape: {flatten: true}}
quality_rules: {not_null: [a, b], expressions: [{name: x, expression: a>0 and b>0}, {name: y, expression: "true"}]}`;
  const after = `# Orders
layer: bronze
mode: MERGE-CURRENT
merge_keys: [id]
shape: {flatten: {enabled: yes}}
quality_rules:
  not_null: [b, a]
  expressions:
    - {name: y, expression: "true", severity: quarantine}
    - name: x
      expression: |
        a > 0 -- why
        AND b > 0
transform: {cast: {b: INT, a: "DECIMAL(9,2)"}}
target: {table: "t"}
source: {path: "s3://landing/o/", type: parquet}`;
  expect(diff({ contracts: { orders: before } }, { contracts: { orders: after } })).toEqual([]);
});

test('the text inside a SQL string counts', () => {
  expect(brief(diff(one({ filter_expression: "a = 'x y'" }), one({ filter_expression: "a = 'X  y'" })))).toEqual([
    'orders filter_expression',
  ]);
});

test('steps are added, renamed and removed', () => {
  const before = { contracts: { a: contract('a'), b: contract('b') } };
  const after = { contracts: { first: contract('a'), c: contract('c') } };
  expect(brief(diff(before, after))).toEqual(['c ', 'c permissions', 'first name', 'b  !']);
});

test('new permissions name what the role gains, and only that', () => {
  const { after } = changeAt('permissions', {}, { source: { type: 'parquet', path: 's3://payroll/x/' } });
  expect(after).toContainEqual(expect.stringMatching(/^s3:GetObject on .*:payroll\/x/));
  expect(after.filter((line) => !line.includes('payroll'))).toEqual([]);
});

test('a change to the environment shows in the steps that it moves', () => {
  const changes = brief(diff({}, { aws: { name_prefix: 'dev' } }));
  expect(changes).toEqual(expect.arrayContaining(['null parameters.aws.name_prefix', 'orders target !']));
});

test('a refused contract is still compared, and its credential is not shown', () => {
  const api = (value) => ({
    source: { type: 'rest_api', url: 'https://api.example.com/o', auth: { type: 'api_key', value } },
  });
  const changes = diff(one(api('{{ secret:api/key }}')), one(api('hunter2-literal')));
  expect(brief(changes)).toEqual(['orders source.auth.value']);
  expect(JSON.stringify(changes)).not.toContain('hunter2');
});

test('a contract that cannot be read is never called safe', () => {
  expect(brief(diff(one({}), one({ mode: 'upsret' })))).toEqual(['orders  !']);
});
