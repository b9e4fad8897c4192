import * as fc from 'fast-check';
import { serializeJobPlan } from '../../lib/job-plan';
import { batchSteps, glueJobs, skipsWhenIdle } from '../../lib/plan';
import { contract, fromSql, plan, planOne, raised, stepOf, withAws } from './support';

const ORDERS = '{{ table_ref:bronze.orders }}';
const overwrite = { mode: 'overwrite' };

/** The step `report`, which may read `orders`. */
function report(fields) {
  const planned = plan({
    contracts: { orders: contract('orders'), report: contract('report', { ...overwrite, ...fields }) },
  });
  expect(stepOf(planned, 'report').job).toBeDefined();
  return stepOf(planned, 'report');
}
const derive = (columns, more = {}) => ({ transform: { derive: columns }, ...more });
const stamped = (more) => derive({ loaded: 'current_timestamp()' }, more);

describe('the check skips an idle step', () => {
  test.each(
    Object.entries({
      'that overwrites from files': {},
      'that appends new files': {
        mode: 'append',
        source: { type: 'incremental_files', path: 's3://in/a', format: 'json' },
      },
      'that appends past a watermark': { mode: 'append', watermark_columns: ['id'] },
      'that keeps history': { mode: 'historical', merge_keys: ['id'] },
      'that casts and checks': { transform: { cast: { day: 'date' } }, quality_rules: { not_null: ['uuid'] } },
      'that queries a table': fromSql(`SELECT id, count(*) AS now FROM ${ORDERS} GROUP BY id`),
      'that stamps its rows': stamped({ quality_rules: { not_null: ['loaded'] } }),
      'whose query stamps its rows': fromSql(`SELECT *, current_timestamp() AS loaded FROM ${ORDERS}`),
      'whose text only mentions the clock': derive({ note: "'current_date() is not called'" }),
    }),
  )('%s', (_, fields) => expect(skipsWhenIdle(report(fields))).toBe(true));

  test('by the root of its files and every table that its SQL reads', () => {
    const known = { name: 'known', expression: `id IN (SELECT id FROM ${ORDERS})` };
    const source = { type: 'json', path: 's3://in/a/2026-*/x.json' };
    expect(report({ source, quality_rules: { expressions: [known] } }).check.inputs).toEqual({
      files: 's3://in/a',
      tables: [{ database: 'shop_bronze', table: 'orders' }],
    });
  });
});

describe('the check never skips a step', () => {
  test.each(
    Object.entries({
      'that appends without progress': { mode: 'append' },
      'that is a dry run': { dry_run: true },
      'that must fail when repeated': { idempotency_key: 'k', idempotency_policy: 'fail_if_success' },
      'that reads an API': { source: { type: 'rest_api', url: 'https://example.com/a' } },
      'whose query reads files': fromSql('SELECT * FROM parquet.`s3://in/a`'),
      'whose query reads a Hive table': fromSql('SELECT * FROM spark_catalog.old.orders'),
      'whose query reads snapshots': fromSql('SELECT * FROM glue_catalog.shop_bronze.orders.snapshots'),
      'whose query reads a branch': fromSql(`SELECT * FROM ${ORDERS} VERSION AS OF 'audit'`),
      'that filters by the date': { filter_expression: 'day >= CURRENT_DATE - 7' },
      'that filters by a relative literal': { filter_expression: "day >= DATE 'yesterday'" },
      'that derives from the clock': derive({ age: 'current_timestamp() - at' }),
      'that draws at random': derive({ id: 'uuid()' }),
      'that counts seconds': derive({ at: 'unix_timestamp()' }),
      'with a rule on the clock': { quality_rules: { expressions: [{ name: 'past', expression: 'at <= now()' }] } },
      'with a rule on its stamp': stamped({
        quality_rules: { expressions: [{ name: 'past', expression: 'at <= loaded' }] },
      }),
      'whose key is its stamp': stamped({ mode: 'upsert', merge_keys: ['id', 'loaded'] }),
      'whose history follows its stamp': stamped({
        mode: 'historical',
        merge_keys: ['id'],
        scd2_change_columns: ['loaded'],
      }),
      'with a backfill window': {
        mode: 'upsert',
        merge_keys: ['id'],
        execution: { window: { column: 'day', start: '2026-01-01', end: '2026-01-03', every: '1 day' } },
      },
      'whose query compares the time': fromSql(`SELECT * FROM ${ORDERS} WHERE at < current_timestamp()`),
      'whose query uses its stamp': fromSql(`SELECT current_timestamp() AS t, t - at AS age FROM ${ORDERS}`),
      'whose subquery stamps': fromSql(
        `SELECT * FROM (SELECT at, current_timestamp() t FROM ${ORDERS}) q(a, b) WHERE a < b`,
      ),
      'that filters by a renamed stamp': {
        ...fromSql(`SELECT at, current_timestamp() AS t FROM ${ORDERS}`),
        column_mapping: { t: 'seen' },
        filter_expression: 'at < seen',
      },
    }),
  )('%s', (_, fields) => expect(skipsWhenIdle(report(fields))).toBe(false));
});

test('at_most_every takes a length of time', () => {
  expect(planOne(withAws({ at_most_every: '1.5 days' })).steps[0].check.atMostEverySeconds).toBe(129_600);
  for (const at_most_every of ['daily', '3', '0 hours']) {
    expect(raised(planOne(withAws({ at_most_every })))).toEqual([
      expect.stringMatching(/extensions.aws.at_most_every$/),
    ]);
  }
});

describe('shared_job', () => {
  const pair = (a, b, more = {}) =>
    plan({ contracts: { a: contract('a', withAws(a)), b: contract('b', withAws(b)), c: contract('c') }, ...more });

  test('makes one job with room for all of its steps, and leaves their plans as they are', () => {
    const glue_job = { number_of_workers: 5, spark_conf: { 'spark.sql.shuffle.partitions': '8' } };
    const [shared, apart] = [pair({ shared_job: 'x' }, { shared_job: 'x', glue_job }), pair({}, { glue_job })];
    expect(raised(shared)).toEqual([]);
    expect(glueJobs(shared)).toMatchObject([
      { name: 'contractforge_shop_bronze_c' },
      {
        name: `${shared.orchestration.stateMachineName}_x`,
        glue: { numberOfWorkers: 5, timeoutMinutes: 120, sparkConf: {} },
      },
    ]);
    const plans = ({ steps }) => steps.map(({ job }) => serializeJobPlan(job.plan));
    expect(plans(shared)).toEqual(plans(apart));
  });

  test('comes from the environment, unless a contract names its own', () => {
    const { steps } = pair({}, { shared_job: 'own' }, { aws: { shared_job: 'all' } });
    expect(steps.map(({ sharedJob }) => sharedJob)).toEqual(['all', 'own', 'all']);
  });

  test.each([
    { glue_version: '6.0' },
    { max_retries: 1 },
    { connection_names: ['vpc'] },
    { spark_conf: { 'spark.task.cpus': '2' } },
  ])('is refused between steps that differ in %j', (glue_job) => {
    expect(raised(pair({ shared_job: 'x' }, { shared_job: 'x', glue_job }))).toEqual([
      'AWS_SHARED_JOB_CONFLICT extensions.aws.shared_job',
    ]);
  });

  test("can't take the name of the upkeep job", () => {
    expect(raised(pair({ shared_job: 'maintenance' }, {}))).toEqual(['NAME_CLASH extensions.aws.shared_job']);
  });

  test('runs once, unless an outside step or a probe stands between its steps', () => {
    const step = (name, dependsOn, sharedJob?, acceptance?) => ({ name, dependsOn, sharedJob, acceptance });
    const names = (...steps) => batchSteps(steps).map((batch) => batch.steps.map(({ name }) => name).join(''));
    expect(names(step('a', [], 'x'), step('b', []), step('c', ['a', 'b'], 'x'))).toEqual(['b', 'ac']);
    expect(names(step('a', [], 'x'), step('b', ['a']), step('c', ['b'], 'x'))).toEqual(['a', 'b', 'c']);
    expect(names(step('a', [], 'x', {}), step('b', [], 'x'), step('c', ['a'], 'x'))).toEqual(['ab', 'c']);
  });

  test('in any graph, each step comes after all that it waits for', () => {
    const vertex = fc.record({ needs: fc.array(fc.nat(), { maxLength: 3 }), job: fc.nat(2), probed: fc.boolean() });
    const property = fc.property(fc.array(vertex, { maxLength: 14 }), (graph) => {
      const steps = graph.map(({ needs, job, probed }, at) => ({
        name: `s${at}`,
        dependsOn: at ? needs.map((n) => `s${n % at}`) : [],
        sharedJob: job ? `j${job}` : undefined,
        acceptance: probed ? {} : undefined,
      }));
      const batchOf = new Map();
      for (const batch of batchSteps(steps)) {
        for (const step of batch.steps) {
          expect(step.sharedJob).toBe(batch.steps[0].sharedJob);
          for (const name of step.dependsOn) {
            const together = batchOf.get(name) === batch.name && !steps[Number(name.slice(1))].acceptance;
            expect(together || (batchOf.has(name) && batch.dependsOn.includes(batchOf.get(name)))).toBe(true);
          }
          batchOf.set(step.name, batch.name);
        }
      }
      expect(batchOf.size).toBe(steps.length);
    });
    fc.assert(property, { seed: 8, numRuns: 200 });
  });
});
