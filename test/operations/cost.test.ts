import { ATHENA, evidenceWriteSql } from '../../lib/evidence';
import { costReport } from '../../lib/operations/cost/cost-report';
import { fakeStore } from './support/fake-engine';

const hour = { runs: 1, runs_with_cost: 1, dpu_seconds: 3600, glue_version: '5.1', execution_class: 'STANDARD' };
const store = fakeStore(() => [
  { ...hour, layer: 'gold', outcome: 'SUCCESS', execution_class: 'FLEX' },
  { ...hour, layer: 'bronze', outcome: 'SUCCESS' },
  { ...hour, layer: 'bronze', outcome: 'FAILED' },
  { ...hour, layer: 'bronze', outcome: 'NO_INPUT', runs: 3, dpu_seconds: 1800 },
]);

test('cost is priced by execution class, dearest first, with waste shown apart', async () => {
  expect((await costReport(store, { groupBy: ['layer'] })).groups).toEqual([
    {
      layer: 'bronze',
      runs: 5,
      runs_without_cost: 2,
      dpu_seconds: 9000,
      cost: 1.1,
      failed_cost: 0.44,
      no_input_cost: 0.22,
    },
    { layer: 'gold', runs: 1, runs_without_cost: 0, dpu_seconds: 3600, cost: 0.29, failed_cost: 0, no_input_cost: 0 },
  ]);
});

test('the total covers the groups that a limit hides', async () => {
  const report = await costReport(store, {
    groupBy: ['layer'],
    limit: 1,
    dpuHourUsd: 2,
    currency: 'EUR',
    successOnly: true,
  });

  expect([report.groups.length, report.total.cost]).toEqual([1, 4]);
});

test('an unknown column never reaches the SQL, and dollars are never relabelled', async () => {
  await expect(costReport(store, { groupBy: ['layr'] })).rejects.toThrow("Did you mean 'layer'?");
  await expect(costReport(store, { currency: 'EUR' })).rejects.toThrow('--dpu-hour-usd');
});

test("a write beyond Athena's limit on query text is split, and loses no row", () => {
  const rows = Array.from({ length: 900 }, (_, at) => ({ run_id: `run-${at}`, payload_json: 'é'.repeat(200) }));
  const statements = evidenceWriteSql(
    { database: 'ops', table: 'ctrl_ingestion_cost', keys: ['run_id'], rows },
    ATHENA,
  );

  expect(statements.map((sql) => Buffer.byteLength(sql) <= 262_144)).toEqual([true, true]);
  expect(statements.join().match(/run-\d+/g)).toEqual(rows.map(({ run_id }) => run_id));
});

test.each([
  ['5.1', 'STANDARD', 'G.1X', 0.44],
  ['5.1', 'FLEX', 'G.1X', 0.29],
  ['5.1', 'STANDARD', 'R.2X', 0.52],
  ['6.0', 'STANDARD', 'G.1X', 0.308],
  ['6.0', 'FLEX', 'G.2X', 0.203],
  ['6.0', 'STANDARD', 'R.1X', 0.364],
])('an hour of Glue %s, %s, on %s has its own list price', async (glue_version, execution_class, worker_type, usd) => {
  const hour = { runs: 1, runs_with_cost: 1, dpu_seconds: 3600, glue_version, execution_class, worker_type };
  expect((await costReport(fakeStore(() => [hour]))).total.cost).toBe(usd);
});
