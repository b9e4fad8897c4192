import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EVIDENCE_TABLE_NAMES } from '../../../lib/evidence';
import { glueJobs } from '../../../lib/plan';
import { VIOLATED } from '../../../lib/plan/pipeline/execution';
import type { DeployedRig } from './rig';

const byName = (rows, key = 'name') => Object.fromEntries(rows.map((row) => [row[key], row]));

const cliOf =
  (rig: () => DeployedRig) =>
  (command: string, ...flags: string[]) =>
    rig().cli(command, rig().projectFile, '--poll-interval-seconds', '0.5', ...flags);

/** The CLI through the real SDK clients, with Trino as Athena, over the evidence that the pipeline's runs left. */
export function operatorCommands(rig: () => DeployedRig): void {
  const cli = cliOf(rig);
  const count = async (table: string) =>
    Number((await rig().sql(`SELECT count(*) AS n FROM shop_ops.ctrl_ingestion_${table}`))[0].n);
  const runsOf = async (named) => (await Promise.all(named.map(({ name }) => rig().jobRuns(name)))).flat();
  /** A run of the shared job counts once for each of its steps. */
  const stepRuns = async () => (await runsOf(rig().plan.steps)).length;
  const skips = () => count("runs WHERE metrics_source = 'check'");

  describe("the operator's commands", () => {
    test('run-project waits for the state machine, and adds what the evidence says', async () => {
      const { status, json } = await cli('run-project', '--step', 'orders', '--wait');

      expect(json).toMatchObject({
        status: 'SUCCESS',
        steps: [
          { name: 'orders', status: 'SKIPPED', skip_reason: 'no_new_input', rows_written: 0, job_started: false },
        ],
        acceptance: [{ task_key: 'orders', status: 'PASS' }],
      });
      expect(status).toBe(0);
    });

    test('the audit passes while there is no cost table', async () => {
      const { status, json } = await cli('audit-evidence');
      const checks = byName(json.checks);

      expect(json.reconciliation.filter((check) => check.status === 'FAIL')).toEqual([]);
      expect([status, json.status, json.origin]).toEqual([0, 'AUDITED', 'emulator']);
      expect(byName(json.reconciliation).glue_runs_have_evidence.status).toBe('PASS');
      expect(checks.runs_by_status.rows.reduce((sum, row) => sum + row.runs, 0)).toBe(
        (await stepRuns()) + (await skips()),
      );
      expect(checks.quarantine_by_target.rows).toEqual([
        { target_table: 'glue_catalog.shop_bronze.orders', quarantined_rows: 2 },
        { target_table: 'glue_catalog.shop_bronze.rates', quarantined_rows: 1 },
      ]);
      expect(checks.cost_by_target.rows).toEqual([]);
    });

    test('recording cost twice adds nothing', async () => {
      const runs = await stepRuns();

      expect((await cli('record-glue-cost')).json.recorded).toBe(runs);
      expect((await cli('record-glue-cost')).json.recorded).toBe(0);
      expect(await count('cost')).toBe(runs);
    });

    test('the cost report adds up to what Glue ran, with failed runs apart and nothing for skips', async () => {
      const runs = await runsOf(glueJobs(rig().plan));
      const dpuSeconds = (some) => some.reduce((sum, run) => sum + 2 * Number(run.ExecutionTime), 0);
      const { json } = await cli('cost-report', '--group-by', 'layer', '--dpu-hour-usd', '3600');

      expect(json.groups.map(({ layer }) => layer)).not.toContain(null);
      expect(json.total).toMatchObject({
        runs: (await stepRuns()) + (await skips()),
        runs_without_cost: 0,
        cost: expect.closeTo(dpuSeconds(runs)),
        failed_cost: dpuSeconds(runs.filter((run) => run.JobRunState === 'FAILED')),
        no_input_cost: 0,
      });
    });

    test('the evidence DDL creates the tables that no job wrote, and they take rows', async () => {
      const tables = byName((await cli('ensure-evidence-tables')).json.tables, 'table');
      const { TableList } = await rig().aws.call('glue', 'get_tables', { DatabaseName: 'shop_ops' });

      expect([tables.ctrl_ingestion_runs.status, tables.ctrl_deployment_versions.status]).toEqual([
        'EXISTS',
        'CREATED',
      ]);
      expect(TableList.map(({ Name }) => Name)).toEqual(expect.arrayContaining([...EVIDENCE_TABLE_NAMES]));
      expect(await count('access')).toBe(0);
    });

    test('text stays text in a write to a table that Spark created', async () => {
      const id = `it's "odd" \\ -- ü`;

      expect(await cli('record-operations', '--run-id', id)).toMatchObject({ status: 0, stderr: expect.any(String) });
      expect(await rig().sql("SELECT run_id FROM shop_ops.ctrl_ingestion_operations WHERE run_id LIKE 'it%'")).toEqual([
        { run_id: id },
        { run_id: id },
      ]);
    });

    test('the stabilization report is computed, and an emulator is not AWS', async () => {
      const parity = join(rig().folder, 'parity.json');
      writeFileSync(parity, JSON.stringify({ adapter: 'databricks', counts: { orders: 3, totals: 2, rates: 5 } }));
      const { status, json } = await cli('stabilization-report', '--assembly', rig().cloudAssembly, '--parity', parity);
      const gates = byName(json.gates, 'id');

      expect(gates).toMatchObject({
        G0: { status: 'NOT_RUN' },
        G1: { status: 'PASS' },
        G2: { status: 'PASS', origin: 'emulator' },
        G3: { status: 'FAIL', summary: expect.stringMatching(/rates failed.*totals violated/) },
        G4: { status: 'PASS', origin: 'emulator' },
        G5: { status: 'PASS', origin: 'emulator' },
        G6: { status: 'FAIL', summary: 'Row counts differ from databricks: rates.' },
      });
      expect([status, json.classification, json.stable_final]).toEqual([1, VIOLATED, false]);
      expect(byName(json.steps).orders.runs.at(-1)).toMatchObject({
        started_at: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
        rows_read: 3,
        glue_dpu_seconds: expect.any(Number),
      });
    });
  });
}

/** Nothing can follow this. */
export function damagedEvidence(rig: () => DeployedRig): void {
  const cli = cliOf(rig);

  test('damaged evidence fails the audit and G5', async () => {
    await rig().sql('DELETE FROM shop_ops.ctrl_ingestion_quarantine');
    await rig().sql('DELETE FROM shop_ops.ctrl_ingestion_errors');
    await rig().sql("DELETE FROM shop_ops.ctrl_ingestion_runs WHERE target_table LIKE '%.stock'");
    const { status, json } = await cli('audit-evidence');
    const failures = json.reconciliation.filter((check) => check.status === 'FAIL');

    expect([status, json.status]).toEqual([1, 'FAIL']);
    expect(Object.keys(byName(failures))).toEqual([
      'quarantine_matches_runs',
      'failed_runs_have_errors',
      'details_have_runs',
      'glue_runs_have_evidence',
      'tables_are_fresh',
    ]);
    expect(byName((await cli('stabilization-report')).json.gates, 'id').G5.status).toBe('FAIL');
  });
}
