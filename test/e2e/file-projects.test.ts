import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../lib/package-root';
import { runCli } from './support/cli';

const scratch = mkdtempSync(join(tmpdir(), 'contractforge-files-'));
const local = ['--local', '--state-dir', join(scratch, 'state')];

async function run(project, ...flags) {
  const { json, status } = await runCli(['run-project', `projects/${project}/project.yaml`, ...local, ...flags]);
  return { exit: status, status: json.status, steps: Object.fromEntries(json.steps.map((step) => [step.name, step])) };
}

const RUNS = 'status, skip_reason, quality_status, rows_read, rows_written, rows_quarantined, write_committed';
const QUERIES = {
  shipments: 'SELECT shipment_id, postcode, status, note, source_file FROM parcels_bronze.shipments',
  revenue: 'SELECT depot, shipments, string(revenue) AS revenue FROM parcels_gold.depot_revenue',
  rejectedShipments: 'SELECT rule_name, record_payload FROM parcels_ops.ctrl_ingestion_quarantine',
  lineage: "SELECT event_json FROM parcels_ops.ctrl_ingestion_lineage WHERE target_table LIKE '%depot_days'",
  readings: 'SELECT meter_id, count(*) AS n FROM meters_bronze.readings GROUP BY meter_id',
  readingRuns: `SELECT started_at_utc, ${RUNS} FROM meters_ops.ctrl_ingestion_runs`,
  rejectedReadings: 'SELECT rule_name, record_payload FROM meters_ops.ctrl_ingestion_quarantine',
  orders: 'SELECT order_id, status FROM sales_silver.orders',
  versions: `SELECT order_id, date_format(valid_from, 'HH:mm') AS opens, date_format(valid_to, 'HH:mm') AS closes, status
    FROM sales_silver.order_history`,
  failedRuns: `SELECT target_table, ${RUNS} FROM failures_ops.ctrl_ingestion_runs`,
  errors: 'SELECT target_table, error_message FROM failures_ops.ctrl_ingestion_errors',
  failedRules:
    "SELECT target_table, rule_name, failed_count FROM failures_ops.ctrl_ingestion_quality WHERE status = 'FAILED'",
};

/** All the queries as one, since each command starts Spark. Rows are sorted by their first column. */
async function queryAll() {
  const parts = Object.entries(QUERIES).map(
    ([name, sql]) => `SELECT '${name}' AS name, to_json(struct(*)) AS row FROM (${sql})`,
  );
  const { json } = await runCli(['query', ...local, `${parts.join(' UNION ALL ')} ORDER BY row`]);
  const rowsOf = (name) => json.filter((each) => each.name === name).map(({ row }) => JSON.parse(row));
  return Object.fromEntries(Object.keys(QUERIES).map((name) => [name, rowsOf(name)]));
}

type Run = Awaited<ReturnType<typeof run>>;

let medallion: Run[];
let failures: Run;
let tables: Awaited<ReturnType<typeof queryAll>>;

beforeAll(async () => {
  medallion = [await run('s3-file-medallion'), await run('s3-file-medallion')];
  const landing = join(scratch, 'landing');
  const mapped = ['--map', `s3://amzn-s3-demo-bucket/incremental-files/readings=${landing}`];
  await run('incremental-files');
  for (const wave of ['wave-1', 'wave-2']) {
    cpSync(join(PACKAGE_ROOT, 'projects/incremental-files/data', wave), landing, { recursive: true });
  }
  await run('incremental-files', ...mapped);
  await run('incremental-files', ...mapped);
  await run('cdc-orders');
  await run('cdc-orders', '--map', 's3://amzn-s3-demo-bucket/cdc-orders/shop/orders=projects/cdc-orders/data/wave-2');
  failures = await run('failure-paths', '--accept-expected-failures');
  tables = await queryAll();
}, 900_000);

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe('s3-file-medallion', () => {
  test('loads each layer, and a second run finds no new input', () => {
    const [first, second] = medallion;
    expect([first.exit, second.exit]).toEqual([0, 0]);
    expect(first.steps).toMatchObject({
      bronze_shipments: { status: 'SUCCESS', rows_written: 6, rows_quarantined: 3 },
      silver_depot_days: { status: 'SUCCESS', rows_written: 4 },
      gold_depot_revenue: { status: 'SUCCESS', rows_written: 3 },
    });
    expect(second.steps.bronze_shipments).toMatchObject({ status: 'SKIPPED', skip_reason: 'no_new_input' });
    expect(Object.values(second.steps)).toMatchObject(Array(3).fill({ job_started: false }));
    expect(tables.revenue).toEqual([
      { depot: 'FAO', shipments: 1, revenue: '9.90' },
      { depot: 'LIS', shipments: 3, revenue: '14.45' },
      { depot: 'OPO', shipments: 2, revenue: '18.80' },
    ]);
  });

  test("keeps each shipment's latest state with its text intact", () => {
    expect(tables.shipments.map((row) => row.shipment_id)).toEqual([5001, 5002, 5003, 5004, 5006, 5007]);
    expect(tables.shipments.slice(0, 3)).toMatchObject([
      { postcode: '01100', status: 'delivered', source_file: '2026-03-03.csv' },
      { note: 'Left with "Ana", flat 2', source_file: '2026-03-02.csv' },
      { note: 'Ring twice.\nDog in the yard.' },
    ]);
  });

  test("a run's OpenLineage event has the lock's column lineage", () => {
    expect(JSON.parse(tables.lineage[0].event_json).outputs[0].facets.columnLineage.fields.fees.inputFields).toEqual([
      {
        namespace: 'aws-glue://parcels_bronze',
        name: 'parcels_bronze.shipments',
        field: 'fee',
        transformations: [{ type: 'DIRECT', subtype: 'TRANSFORMATION' }],
      },
    ]);
  });

  test('quarantines the three bad rows once', () => {
    expect(tables.rejectedShipments).toMatchObject([
      { rule_name: expect.stringContaining('fee_cast'), record_payload: expect.stringContaining('n/a') },
      { rule_name: 'fee_not_negative', record_payload: expect.stringContaining('5008') },
      { rule_name: 'status_accepted_values', record_payload: expect.stringContaining('5005') },
    ]);
  });
});

describe('incremental-files', () => {
  test('loads each wave once, and skips a run without input', () => {
    expect(tables.readingRuns).toMatchObject([
      { status: 'SUCCESS', rows_read: 5, rows_written: 5, write_committed: true },
      { status: 'SUCCESS', rows_read: 4, rows_written: 3, rows_quarantined: 1 },
      {
        status: 'SKIPPED',
        skip_reason: 'no_new_input',
        quality_status: 'SKIPPED',
        rows_read: 0,
        write_committed: false,
      },
    ]);
    const counts = Object.fromEntries(tables.readings.map(({ meter_id, n }) => [meter_id, n]));
    expect(counts).toEqual({ '0017': 2, '0018': 2, '0019': 1, '0240': 2, '0241': 1 });
  });

  test('quarantines the line that was cut off, with its text', () => {
    expect(tables.rejectedReadings).toMatchObject([
      {
        rule_name: expect.stringContaining('malformed_record'),
        record_payload: expect.stringContaining('2026-04-02T06:'),
      },
    ]);
  });
});

describe('cdc-orders', () => {
  test('late changes neither turn an order back nor revive a deleted one', () => {
    expect(tables.orders).toEqual([
      { order_id: 1, status: 'cancelled' },
      { order_id: 3, status: 'shipped' },
      { order_id: 4, status: 'new' },
    ]);
  });

  test('they take their place in the history', () => {
    expect(tables.versions.map((version) => Object.values(version).join(' '))).toEqual([
      '1 08:00 09:00 new',
      '1 09:00 11:00 paid',
      '1 11:00 cancelled',
      '2 08:00 09:30 new',
      '2 09:30 10:00 paid',
      '3 08:00 10:30 new',
      '3 10:30 10:30 paid',
      '3 10:30 shipped',
      '4 12:15 new',
    ]);
  });
});

describe('failure-paths', () => {
  const of = (rows, step) => rows.filter((row) => row.target_table === `glue_catalog.failures_bronze.${step}`);

  test.each([
    ['missing_source', 's3://amzn-s3-demo-bucket/failure-paths/never-delivered/payments.csv'],
    ['quality_abort', 'amount_within_limit'],
    ['unknown_merge_key', 'payment_number'],
    ['duplicate_merge_key', 'invoice'],
  ])('%s fails before any write, and its error names %s', (step, cause) => {
    expect(of(tables.failedRuns, step)).toMatchObject([{ status: 'FAILED', rows_written: 0, write_committed: false }]);
    expect(of(tables.errors, step)).toMatchObject([{ error_message: expect.stringContaining(cause) }]);
  });

  test('records the rule that aborted', () => {
    expect(of(tables.failedRules, 'quality_abort')).toMatchObject([
      { rule_name: 'amount_within_limit', failed_count: 1 },
    ]);
  });

  test('expected failures are accepted', () => {
    expect(failures).toMatchObject({ exit: 0, status: 'SUCCESS' });
  });
});
