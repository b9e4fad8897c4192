import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { serializeJobPlan } from '../../lib/job-plan';
import { planProject } from '../../lib/plan';
import { manifestOf } from '../../lib/plan/review/manifest';
import { publishedCopies } from '../../lib/plan/review/review-set';
import { contract, plan, writeProject } from '../plan/support';
import { runCli } from './run-cli';

const cli = (...argv) => runCli('plan', ...argv);

const hashed = contract('orders', { mode: 'hash_diff_upsert', merge_keys: 'id', hash_keys: 'n' });
const masked = contract('orders', { access: { column_masks: { email: { function: 'mask' } } } });

test('prints each step', async () => {
  const { code, stdout, stderr } = await cli(writeProject({}));

  expect([code, stderr]).toEqual([0, '']);
  expect(JSON.parse(stdout).steps).toMatchObject([
    {
      name: 'orders',
      planning_status: 'SUPPORTED',
      job_name: 'contractforge_shop_bronze_orders',
      target_table: 'glue_catalog.shop_bronze.orders',
      warning_codes: [],
      blocker_codes: [],
    },
  ]);
});

test('plans one contract', async () => {
  const file = join(
    dirname(writeProject({ contracts: { a: contract('a'), b: contract('b') } })),
    'contracts/c1.ingestion.yaml',
  );

  expect(JSON.parse((await cli(file)).stdout).steps).toMatchObject([{ target_table: 'glue_catalog.shop_bronze.b' }]);
});

test('exits 1 for a refused step, and says why on stderr', async () => {
  const { code, stdout, stderr } = await cli(writeProject({ steps: { orders: { depends_on: 'nothing' } } }));

  expect(code).toBe(1);
  expect(JSON.parse(stdout).steps).toMatchObject([{ planning_status: 'UNSUPPORTED', blocker_codes: ['UNKNOWN_STEP'] }]);
  expect(stderr).toMatch(/project\.yaml:\d+:\d+ error UNKNOWN_STEP/);
});

test('exits 1 for a review until it is acknowledged', async () => {
  const project = writeProject({ contracts: { orders: masked } });

  const refused = await cli(project, '--format', 'markdown');
  expect(refused.code).toBe(1);
  expect(refused.stdout).toMatch(/### Findings[\s\S]*\| review \| REVIEW_REQUIRED \|/);
  expect((await cli(project, '--acknowledge', 'REVIEW_REQUIRED=Nobody reads it yet.')).code).toBe(0);
});

describe('--output', () => {
  test('writes the review set, and a manifest that describes it', async () => {
    const projectFile = writeProject({ contracts: { '../orders': hashed } });
    const folder = join(dirname(projectFile), 'review');
    const read = (path) => readFileSync(join(folder, path), 'utf8');
    await cli(projectFile, '--output', folder);

    const { artifacts, artifact_size_budget } = JSON.parse(read('manifest.json'));
    expect(artifacts.map(({ path }) => path).filter((path) => !path.startsWith('runner/'))).toEqual([
      'evidence/shop_bronze_ops.sql',
      'jobs/shop_bronze.orders/filled_values.json',
      'jobs/shop_bronze.orders/iam_policy.json',
      'jobs/shop_bronze.orders/job_plan.json',
      'jobs/shop_bronze.orders/normalized_contract.json',
      'jobs/shop_bronze.orders/original/c0.ingestion.yaml',
      'jobs/shop_bronze.orders/performance.sql',
      'jobs/shop_bronze.orders/performance_profile.json',
    ]);
    for (const { path, bytes } of artifacts) expect(Buffer.byteLength(read(path))).toBe(bytes);
    expect(read('jobs/shop_bronze.orders/job_plan.json')).toBe(
      serializeJobPlan(planProject({ projectFile }).steps[0].job.plan),
    );
    expect(artifact_size_budget.status).toBe('OK');
  });

  test('removes what an earlier review set held, and nothing else', async () => {
    const first = writeProject({});
    const folder = join(dirname(first), 'review');
    await cli(first, '--output', folder);
    writeFileSync(join(folder, 'notes.md'), 'mine');
    await cli(writeProject({ contracts: { carts: contract('carts') } }), '--output', folder);

    const exists = (path) => existsSync(join(folder, path));
    expect(
      ['jobs/shop_bronze.orders/job_plan.json', 'jobs/shop_bronze.carts/job_plan.json', 'notes.md'].map(exists),
    ).toEqual([false, true, true]);
  });

  test("leaves another tool's manifest alone", async () => {
    const project = writeProject({});
    const folder = join(dirname(project), 'cdk.out');
    mkdirSync(folder);
    writeFileSync(join(folder, 'manifest.json'), '{"version": "48.0.0"}');

    expect(await cli(project, '--output', folder)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('another folder'),
    });
    expect(readFileSync(join(folder, 'manifest.json'), 'utf8')).toBe('{"version": "48.0.0"}');
  });
});

test('the manifest marks a script above 256 KiB', () => {
  const manifest = manifestOf(plan({}), { 'at.py': 'x'.repeat(262_144), 'above.py': 'é\n'.repeat(87_382) });

  expect(manifest.artifact_size_budget).toMatchObject({ status: 'WARN', over_budget: ['above.py'] });
  expect(manifest.artifacts[0]).toMatchObject({ bytes: 262_146, lines: 87_382 });
});

test.each([
  [{}, []],
  [{ include_contract_bundle: true }, ['jobs/shop_bronze.orders/original/c0.ingestion.yaml']],
  [
    { include_normalized_contract: true, include_manifest: true },
    ['jobs/shop_bronze.orders/normalized_contract.json', 'manifest.json'],
  ],
])('artifacts %j publishes %j', (artifacts, paths) => {
  expect(Object.keys(publishedCopies(plan({ environment: { artifacts } }), { entryScript: '', archive: {} }))).toEqual(
    paths,
  );
});
