import { maintenanceJobName } from '../../../lib/plan/names/maintenance-job-name';
import { until } from '../support/server';
import type { DeployedRig, Execution } from './rig';

const STEPS = ['orders', 'stock', 'levels'];

/** A shared job, upkeep, and executions that find nothing to do. `orders` is loaded already. */
export function shortcuts(rig: () => DeployedRig): void {
  const runCounts = async () => Promise.all(STEPS.map(async (step) => (await rig().jobRuns(step)).length));
  const runRows = ({ arn }: Execution) =>
    rig().sql(`SELECT * FROM shop_ops.ctrl_ingestion_runs WHERE master_run_id = '${arn}' ORDER BY target_table`);

  test('a shared job loads its steps in order in one Glue run, each with its own evidence', async () => {
    const Body = 'item,units\nnail,3\nnail,4\n';
    await rig().aws.call('s3', 'put_object', { Bucket: 'shop-landing', Key: 'stock.csv', Body });
    const execution = await rig().execute({ steps: ['stock', 'levels'] });
    const runs = await rig().jobRuns('stock');

    expect(runs).toMatchObject([{ JobRunState: 'SUCCEEDED' }]);
    expect(execution.report.steps).toEqual(
      ['stock', 'levels'].map((name) => ({ name, status: 'SUCCESS', job_run_id: runs[0].Id })),
    );
    expect(await rig().sql('SELECT * FROM shop_silver.levels')).toEqual([{ item: 'nail', units: '7' }]);
    expect(await runRows(execution)).toMatchObject([{ rows_written: '2' }, { rows_written: '1' }]);
  });

  test('a row that a delete file hides is gone for Trino too', async () => {
    const Body = 'item,units\nnail,9\n';
    await rig().aws.call('s3', 'put_object', { Bucket: 'shop-landing', Key: 'stock.csv', Body });
    await rig().execute({ steps: ['stock', 'levels'] });
    const hidden = `SELECT max(element_at(summary, 'total-position-deletes')) AS n FROM shop_silver."levels$snapshots"`;

    expect(await rig().sql(hidden)).toEqual([{ n: '1' }]);
    expect(await rig().sql('SELECT * FROM shop_silver.levels')).toEqual([{ item: 'nail', units: '9' }]);
  });

  test('upkeep starts no job while no table needs it, and after a week runs under its own role', async () => {
    const job = maintenanceJobName(rig().plan);
    const wake = async () => {
      const Payload = JSON.stringify({ ask: 'upkeep', job, trigger: `start-${job}` });
      await rig().aws.call('lambda', 'invoke', { FunctionName: 'handler-handler', Payload });
      return rig().jobRuns(job);
    };
    expect(await wake()).toEqual([]);
    await rig().aws.backdate(job, 7);
    expect(await wake()).toHaveLength(1);
    const run = await until('upkeep', async () =>
      (await rig().jobRuns(job)).find(({ JobRunState }) => JobRunState !== 'RUNNING'),
    );
    expect([run.JobRunState, run.ErrorMessage]).toEqual(['SUCCEEDED', undefined]);
    expect(await rig().sql('SELECT count(*) AS n FROM shop_bronze.orders')).toEqual([{ n: '3' }]);
  });

  test('an idle execution starts no Glue run, and its steps are recorded, probed and marked fresh', async () => {
    const fresh = async () => (await rig().objects()).find(({ Key }) => Key.endsWith('/stock/_fresh'));
    await rig().aws.call('s3', 'delete_object', await fresh());
    const before = await runCounts();
    const execution = await rig().execute({ steps: STEPS });

    expect(await runCounts()).toEqual(before);
    expect(execution.status).toBe('SUCCEEDED');
    expect(execution.report.steps.find(({ name }) => name === 'orders')?.acceptance?.status).toBe('PASS');
    expect(await runRows(execution)).toMatchObject(
      ['bronze', 'bronze', 'silver'].map((layer) => ({ layer, status: 'SKIPPED', skip_reason: 'no_new_input' })),
    );
    expect(await fresh()).toBeDefined();
  });

  test('run-project --direct asks the same check', async () => {
    const before = await runCounts();
    const flags = ['--direct', '--step', 'stock', '--step', 'levels', '--poll-interval-seconds', '0.5'];
    const { json } = await rig().cli('run-project', rig().projectFile, ...flags);

    expect(json.steps).toMatchObject(Array(2).fill({ status: 'SKIPPED', job_started: false }));
    expect(await runCounts()).toEqual(before);
  });
}
