import { join } from 'node:path';
import { LocalSpark } from '../../lib/local';
import { auditEvidence, costReport, ensureEvidenceTables, stabilizationReport } from '../../lib/operations';
import { EvidenceStore } from '../../lib/operations/evidence/evidence-store';
import { SparkEngine } from '../../lib/operations/evidence/spark-engine';
import { outcomeOf } from '../../lib/operations/run/results';
import { runSteps } from '../../lib/operations/run/run-steps';
import { evidenceDatabases } from '../../lib/operations/steps';
import { VIOLATED } from '../../lib/plan/pipeline/execution';
import { contract, fromSql, plan } from '../plan/support';

jest.setTimeout(10 * 60_000);

const ORDERS = 'glue_catalog.shop_bronze.orders';
const rows = fromSql('SELECT * FROM VALUES (1, 5), (2, NULL), (3, 7) AS t(id, amount)');
const probe = { zero_window: 1, sleep_between_s: 0, max_attempts: 2 };

// No evidence database is named, so the two layers have one each.
const project = plan({
  contracts: {
    orders: contract('orders', { ...rows, owner: "o'hara", quality_rules: { not_null: 'amount' } }),
    short: contract('short', { ...rows, layer: 'silver', quality_rules: { min_rows: 9 } }),
  },
  steps: { short: { expected_result: 'failed' } },
  files: {
    'web_shop_acceptance.yaml': {
      task_key: 'orders',
      pending_count_sql: 'SELECT count(*) FROM "shop_bronze"."orders"',
      ...probe,
    },
  },
});

let spark: LocalSpark;
let store: EvidenceStore;
const gates = async () => {
  const report = await stabilizationReport(project, { store });
  return { report, ...Object.fromEntries(report.gates.map((gate) => [gate.id, gate])) };
};

beforeAll(async () => {
  spark = await LocalSpark.start({ stateDir: join(project.projectFile, '../state') });
  store = new EvidenceStore(new SparkEngine(spark), evidenceDatabases(project));
});

afterAll(() => spark.close());

test('a local run probes on Spark, and the report is computed from what it left', async () => {
  const runJob = async (step, ancestry) => outcomeOf(await spark.runJob(step.job.plan, ancestry));
  const run = await runSteps(project, runJob, store, { acceptExpectedFailures: true });

  expect(run.steps).toMatchObject([
    {
      name: 'orders',
      status: VIOLATED,
      rows_written: 2,
      error_message: null,
      acceptance: { attempts: 2, last_pending: 2 },
    },
    { name: 'short', status: 'EXPECTED_FAILURE' },
  ]);
  expect(await gates()).toMatchObject({
    G3: { status: 'FAIL', origin: 'local' },
    G4: { status: 'PASS', origin: 'local' },
    G5: { status: 'PASS', origin: 'local' },
    report: { classification: VIOLATED, acceptance: [{ task_key: 'orders', run_id: run.steps[0].run_id }] },
  });
});

test('a keyed write adds a row once, and a run that left only a cost counts as failed', async () => {
  const payload = { JobRunState: 'TIMEOUT', StartedOn: new Date(), ExecutionClass: 'FLEX' };
  const killed = { run_id: "job:it's \\", target_table: ORDERS, signal_name: 'glue_dpu_seconds', signal_value: 3600 };
  const row = { ...killed, payload_json: JSON.stringify(payload) };
  const write = () =>
    store.write({ database: 'shop_bronze_ops', table: 'ctrl_ingestion_cost', keys: ['run_id'], rows: [row] });
  await write();
  await write();

  expect(await spark.query('SELECT * FROM shop_bronze_ops.ctrl_ingestion_cost')).toMatchObject([killed]);
  expect((await costReport(store, { groupBy: ['owner'] })).groups).toMatchObject([
    { contract_owner: "o'hara", runs: 2, runs_without_cost: 1, cost: 0.29, failed_cost: 0.29 },
    { contract_owner: null, runs: 1, cost: 0 },
  ]);
});

test('the missing evidence tables are created', async () => {
  const tables = await ensureEvidenceTables(new EvidenceStore(store.engine, ['shop_bronze_ops']));

  expect(tables.filter(({ status }) => status === 'CREATED').map(({ table }) => table)).toContain(
    'ctrl_deployment_versions',
  );
  expect(await store.engine.tables('shop_bronze_ops')).toHaveLength(tables.length);
});

test('damaged evidence fails the audit', async () => {
  await spark.execute('DELETE FROM shop_bronze_ops.ctrl_ingestion_quarantine');
  await spark.execute('DELETE FROM shop_silver_ops.ctrl_ingestion_errors');
  const { status, reconciliation } = await auditEvidence(store, { plan: project });

  expect(status).toBe('FAIL');
  expect(reconciliation.filter((check) => check.status === 'FAIL')).toMatchObject([
    { name: 'quarantine_matches_runs', rows: [{ target_table: ORDERS, rows_quarantined: 1, quarantine_rows: 0 }] },
    { name: 'failed_runs_have_errors', problems: 1 },
  ]);
});
