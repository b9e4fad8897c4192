import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse, stringify } from 'yaml';
import { junitXml } from '../../lib/cli/support/junit';
import { LocalSpark } from '../../lib/local';
import { givenMaps } from '../../lib/local/testing/given-source';
import { testProject } from '../../lib/local/testing/test-project';
import { testGate } from '../../lib/operations/stabilization/test-gate';
import { PACKAGE_ROOT } from '../../lib/package-root';
import { diffProjects, readVersion } from '../../lib/plan/diff';
import { writeFiles } from '../contract/support';
import { contract, fromSql, writeProject } from '../plan/support';
import { example, planted } from '../support/examples';

jest.setTimeout(180_000);

const EXAMPLES = readdirSync(join(PACKAGE_ROOT, 'projects'));
const givenFolder = writeFiles({});
const maps = Object.assign({}, ...EXAMPLES.map((name) => readVersion({ projectFile: example(name) }).plan.localMap));
const started = LocalSpark.start({ stateDir: writeFiles({}), plans: [], maps: { ...maps, ...givenMaps(givenFolder) } });
afterAll(async () => (await started).close());

async function test_(projectFile, options = {}) {
  const version = readVersion({ projectFile });
  return testProject(version, { spark: await started, maps, givenFolder, projectRoot: version.loaded.root }, options);
}
const check = (projectFile, update = false) => test_(projectFile, { steps: [], update });

/** Each fault as its file, the text of its line, and its message. */
const faultsIn = ({ steps }) =>
  steps
    .flatMap(({ faults }) => faults)
    .map(({ place, message }) => [
      basename(place.file, '.yaml'),
      readFileSync(place.file, 'utf8').split('\n')[place.line - 1].trim(),
      message,
    ]);

test.each(EXAMPLES)('the example %s passes its tests, and its lock is current', async (name) => {
  const { tests, lock, status } = await test_(example(name));
  expect(tests.filter(({ failure }) => failure)).toEqual([]);
  expect(lock).toMatchObject({ status: 'CURRENT', differences: [] });
  expect([status, tests.length > 0]).toEqual(['PASSED', true]);
});

describe('mistakes planted in an example', () => {
  const [BRONZE, SILVER, GOLD] = [
    'bronze_shipments.ingestion',
    'silver_depot_days.ingestion',
    'gold_depot_revenue.ingestion',
  ];
  const ANNOTATIONS = 'bronze_shipments.annotations';
  const shipments = (...edits) => planted('s3-file-medallion', ...edits);
  const changesTo = (projectFile, old = example('s3-file-medallion')) =>
    diffProjects(readVersion({ projectFile: old }), readVersion({ projectFile }));

  test('are all found in one pass, each at its line', async () => {
    const root = shipments(
      [BRONZE, 'on_quality_fail', 'hash_exclude_columns: [updatd_at]\non_quality_fail'],
      [BRONZE, 'depot: { trim', 'depott: { trim'],
      [BRONZE, 'substring_index', 'substring_indx'],
      [BRONZE, 'fee >= 0', 'fees >= 0'],
      [ANNOTATIONS, '  postcode:', '  postcod:'],
      ['bronze_shipments.access', '', 'column_masks:\n  - { column: notes, function: hide }\n'],
      [SILVER, 'SUM(fee)', 'SUM(fe)'],
      [GOLD, '[depot, revenue]', '[depot, revenu]'],
    );
    const report = await check(root);
    const missing = (name) => `No column is named '${name}'.`;
    expect(faultsIn(report)).toEqual([
      [BRONZE, 'depott: { trim: true, upper: true }', missing('depott')],
      [BRONZE, expect.stringMatching(/^source_file:/), expect.stringContaining('`substring_indx`')],
      [BRONZE, 'expression: fees >= 0', missing('fees')],
      [BRONZE, 'hash_exclude_columns: [updatd_at]', missing('updatd_at')],
      [ANNOTATIONS, 'postcod:', missing('postcod')],
      ['bronze_shipments.access', '- { column: notes, function: hide }', missing('notes')],
      [SILVER, 'SUM(fe) AS fees', missing('fe')],
      [GOLD, 'not_null: [depot, revenu]', missing('revenu')],
    ]);
    expect(report.status).toBe('FAILED');
  });

  test('in the fields of a change feed are found', async () => {
    const edits = [
      ['orders.ingestion', 'by: changed_at', 'by: changd_at'],
      ['orders.ingestion', "Op = 'D'", "Opp = 'D'"],
    ];
    const lines = faultsIn(await check(planted('cdc-orders', ...edits))).map(([, line]) => line);
    expect(lines.sort()).toEqual(["delete_when: Opp = 'D'", 'sequence_by: changd_at']);
  });

  test('a column dropped from upstream SQL fails its reader, and diff names that', async () => {
    const root = shipments([SILVER, ',\n      SUM(fee) AS fees', '']);
    const report = await check(root);
    expect(faultsIn(report)).toEqual([[GOLD, expect.stringContaining('SUM(fees)'), "No column is named 'fees'."]]);
    expect(report.lock).toMatchObject({ status: 'OUT_OF_DATE', differences: ['silver_depot_days.fees: is gone'] });

    await check(root, true);
    expect(changesTo(root).filter(({ breaking }) => breaking)).toMatchObject([
      { step: 'silver_depot_days', path: 'columns.fees', after: null, used_by: ['gold_depot_revenue.revenue'] },
    ]);
  });

  test('a column retyped in upstream SQL is breaking, and diff names its reader', async () => {
    const root = shipments([SILVER, 'SUM(fee)', 'CAST(SUM(fee) AS DOUBLE)']);
    await check(root, true);
    expect(changesTo(root).find(({ path }) => path === 'columns.fees')).toMatchObject({
      breaking: true,
      before: 'decimal(20,2)',
      after: 'double',
      used_by: ['gold_depot_revenue.revenue'],
    });
  });

  test('personal data that flows on unhashed is reported by test and by diff', async () => {
    const selecting = (sql) => shipments([SILVER, 'COUNT(*) AS', `${sql} AS area, COUNT(*) AS`]);
    const [hashed, clear] = [selecting('max(sha2(postcode, 256))'), selecting('max(postcode)')];
    expect((await check(hashed, true)).findings).toEqual([]);
    expect((await check(clear, true)).findings).toMatchObject([{ code: 'PII_NOT_MARKED' }]);
    expect(changesTo(clear, hashed).find(({ path }) => path === 'columns.area').reason).toMatch(
      /personal data in clear/,
    );
  });

  test('a wrong result fails its test, which shows the rows and fails gate G0', async () => {
    const report = await test_(shipments([SILVER, "= 'returned'", "<> 'returned'"]), { steps: ['silver_depot_days'] });
    const day = '{depot: "LIS", shipped_on: "2026-03-03", shipments: 1';
    expect(report.tests[0].failure.lines.slice(1)).toEqual([
      `- ${day}, returned: 0, fees: 1}`,
      `+ ${day}, returned: 1, fees: 1}`,
    ]);
    const file = join(writeFiles({ 'junit.xml': junitXml('a <b>', report) }), 'junit.xml');
    expect(testGate([file])).toMatchObject({ status: 'FAIL', evidence: [{ passed: 4, failed: 2 }] });
  });
});

test('a test that is itself wrong fails, and says how', async () => {
  const given = { rows: [{ id: 1 }] };
  const tests = [
    [{ given: { rows: [{ idd: 1 }] }, expect: { rows: [] } }, "The source has no column 'idd'. Did you mean 'id'?"],
    [{ given: { tables: { other: [] } }, expect: { rows: [] } }, "The step reads no table 'other'."],
    [{ given: { files: ['../../x'] }, expect: { rows: [] } }, 'leads out of the project'],
    [{ given, expect: { rows: [{ id: 1.5 }] } }, "'id' is int, which can't hold 1.5."],
    [{ given, expect: { failure: 'x' } }, "The run should fail with 'x', but it succeeded."],
    [{ given: { rows: [{ id: 1 }, { id: 'one' }] }, expect: { rejected: [] } }, '+ id_cast: {"id":"one"}'],
  ];
  const source = { type: 'parquet', path: 's3://landing/a/', read: { schema: 'id INT' } };
  const files = {
    'contracts/c0.test.yaml': stringify({ tests: tests.map(([each], at) => ({ name: `t${at}`, ...each })) }),
  };
  const report = await test_(writeProject({ contracts: { a: contract('a', { source }) }, files }));
  expect(report.tests.map(({ failure }) => failure?.lines.join('\n'))).toEqual(
    tests.map(([, said]) => expect.stringContaining(said)),
  );
});

test('a step whose columns nothing tells is unchecked, and so are its readers', async () => {
  const database = { type: 'postgres', url: 'jdbc:postgresql://db.example/a', table: 't', read: { schema: 'id INT' } };
  const contracts = {
    a: contract('a'),
    b: contract('b', fromSql('SELECT x FROM shop_bronze.a')),
    c: contract('c', { source: database, quality_rules: { not_null: ['undeclared'] } }),
  };
  const report = await check(writeProject({ contracts }));
  expect([report.status, ...report.steps.map(({ status }) => status)]).toEqual([
    'PASSED',
    ...Array(3).fill('UNCHECKED'),
  ]);
});

test('a pii mark follows a field out of its struct, but not to the fields beside it', async () => {
  const schema = 'buyer STRUCT<id: INT, home: STRUCT<street: STRING>>, guests ARRAY<STRUCT<name: STRING>>';
  const source = { type: 'parquet', path: 's3://landing/a/', read: { schema } };
  const marking = (...names) => ({
    annotations: { columns: Object.fromEntries(names.map((name) => [name, { pii: { enabled: true } }])) },
  });
  const query = `SELECT home.street, md5(home.street) AS hashed, guests.name
    FROM (SELECT buyer.home, guests FROM shop_bronze.whole)`;
  const contracts = {
    whole: contract('whole', { source, ...marking('buyer', 'guests') }),
    fields: contract('fields', fromSql(query)),
    flat: contract('flat', { source, shape: { flatten: true }, ...marking('buyer_home_street') }),
  };
  const { findings, status } = await check(writeProject({ contracts }), true);
  expect([status, ...findings.map(({ message }) => message.split(',')[0])]).toEqual([
    'PASSED',
    "'street' holds the values of whole.buyer",
    "'name' holds the values of whole.guests",
  ]);
});

test('the lock traces columns through every kind of query', async () => {
  const copies = (...a) => ({ copies: { a } });
  const from = (...a) => ({ from: { a } });
  const cases = [
    ['WITH w AS (SELECT x AS v FROM T) SELECT r.v FROM w l JOIN w r ON l.v = r.v', copies('x')],
    ['SELECT x AS v FROM T UNION SELECT y FROM T', copies('x', 'y')],
    ['SELECT (SELECT max(n) FROM T) AS v, (SELECT max(y) FROM T) AS w', from('n')],
    ['SELECT lag(x) OVER (ORDER BY n) AS v FROM T', { ...copies('x'), ...from('n') }],
    ["SELECT CASE WHEN n > 0 THEN lower(x) ELSE '' END AS v FROM T", { ...copies('x'), ...from('n') }],
    ['SELECT x AS v, count(*) AS c FROM T GROUP BY ROLLUP(x, y)', copies('x')],
    ['SELECT v FROM T LATERAL VIEW explode(split(y, x)) e AS v', from('x', 'y')],
    ['SELECT x AS v FROM T WHERE n IN (SELECT length(y) FROM T)', copies('x'), { a: ['n', 'y'] }],
  ];
  const source = { type: 'parquet', path: 's3://landing/a/', read: { schema: 'x STRING, y STRING, n INT' } };
  const queries = cases.map(([sql], at) => [
    `q${at}`,
    contract(`q${at}`, fromSql(sql.replace(/\bT\b/g, 'shop_bronze.a'))),
  ]);
  const { lock, steps } = await check(
    writeProject({ contracts: { a: contract('a', { source }), ...Object.fromEntries(queries) } }),
    true,
  );
  expect(steps.flatMap(({ faults }) => faults)).toEqual([]);

  const locked = parse(readFileSync(lock.file, 'utf8')).steps;
  expect(cases.map((_, at) => locked[`q${at}`].columns.v)).toEqual(
    cases.map(([, origins]) => ({ type: expect.any(String), ...origins })),
  );
  expect(locked.q7.uses).toEqual(cases[7][2]);
});
