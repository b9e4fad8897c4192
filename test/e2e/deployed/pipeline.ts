import { EXECUTION_ERRORS, VIOLATED } from '../../../lib/plan/pipeline/execution';
import { until } from '../support/server';
import type { DeployedRig, Execution } from './rig';

/** The policy with which an administrator takes a job's target away from it. */
const LOCKOUT = 'lockout';

const outcome = ({ report }: Execution, step: string) => report.steps.find(({ name }) => name === step);

/** Deploys the project and runs it three times. Each part builds on the one before. */
export function pipeline(rig: () => DeployedRig): void {
  const land = (name: string, rows: string) =>
    rig().aws.call('s3', 'put_object', { Bucket: 'shop-landing', Key: name, Body: `id,status,amount\n${rows}` });
  const orderIds = async () => (await rig().sql('SELECT id FROM shop_bronze.orders ORDER BY id')).map(({ id }) => id);
  const evidenceOf = (execution: Execution, step: string, table: string) => {
    const { job_run_id, skip_id } = outcome(execution, step) ?? {};
    const runId = `${rig().jobName(step)}:${job_run_id ?? skip_id}`;
    return rig().sql(`SELECT * FROM shop_ops.ctrl_ingestion_${table} WHERE run_id = '${runId}'`);
  };

  describe('the first deploy, with a throttled start and a target that its job may not write', () => {
    let execution: Execution;

    beforeAll(async () => {
      const { aws, feed } = rig();
      await rig().bootstrap();
      await rig().deploy();
      await aws.call('s3', 'create_bucket', { Bucket: 'shop-landing' });
      await land('orders/1.csv', '1,paid,10.50\n2,open,4.00\n3,paid,-1.00\n');
      await land('payroll/1.csv', '9,paid,1.00\n');
      const secret = { Name: 'shop/feed', SecretString: JSON.stringify({ token: feed.token }) };
      await aws.call('secretsmanager', 'create_secret', secret);

      const Resource = `arn:aws:s3:::${rig().outputs.WarehouseBucket}/shop_silver.db/totals/*`;
      await aws.call('iam', 'put_role_policy', {
        RoleName: await rig().roleOf('totals'),
        PolicyName: LOCKOUT,
        PolicyDocument: JSON.stringify({
          Version: '2012-10-17',
          Statement: [{ Effect: 'Deny', Action: 's3:PutObject', Resource }],
        }),
      });
      await aws.throttleNextStart(rig().jobName('orders'));
      feed.hold = () =>
        until('a step to fail', async () => {
          const runs = [...(await rig().jobRuns('orders')), ...(await rig().jobRuns('totals'))];
          return runs.some(({ JobRunState }) => JobRunState === 'FAILED');
        });
      execution = await rig().execute({ steps: ['orders', 'totals', 'report', 'rates'] });
    });

    test('the state machine starts the deployed runner, which loads the table and records the run', async () => {
      expect(outcome(execution, 'orders')).toMatchObject({ status: 'SUCCESS' });
      expect(await orderIds()).toEqual(['1', '2']);
      expect(await evidenceOf(execution, 'orders', 'runs')).toMatchObject([
        { status: 'SUCCESS', rows_read: '3', rows_written: '2', rows_quarantined: '1', master_run_id: execution.arn },
      ]);
      expect(await evidenceOf(execution, 'orders', 'quarantine')).toHaveLength(1);
    });

    test('a throttled start is retried', async () => {
      const { events } = await rig().aws.call('stepfunctions', 'get_execution_history', {
        executionArn: execution.arn,
      });
      expect(events.map((event) => event.taskFailedEventDetails?.error)).toContain('Glue.ThrottlingException');
      expect(await rig().jobRuns('orders')).toMatchObject([{ JobRunState: 'SUCCEEDED' }]);
    });

    test('an acceptance contract converges, and its verdict is in the report and the evidence', async () => {
      expect(outcome(execution, 'orders')?.acceptance).toMatchObject({ status: 'PASS', windows_observed: 2 });
      expect(await evidenceOf(execution, 'orders', 'acceptance')).toMatchObject([
        { task_key: 'orders', status: 'PASS', windows_observed: '2', converged_at_utc: expect.any(String) },
      ]);
    });

    test('a job that may not write its target fails, with its evidence and without a table', async () => {
      expect(await rig().jobRuns('totals')).toMatchObject([{ JobRunState: 'FAILED' }]);
      expect(await evidenceOf(execution, 'totals', 'runs')).toMatchObject([
        { status: 'FAILED', write_committed: 'false' },
      ]);
      expect(await evidenceOf(execution, 'totals', 'errors')).toMatchObject([
        { error_message: expect.stringContaining('not authorized to perform: s3:PutObject') },
      ]);
      expect((await rig().aws.call('glue', 'get_tables', { DatabaseName: 'shop_silver' })).TableList).toEqual([]);
    });

    test('the failure skips its dependant, lets the other branch finish, and fails the execution', async () => {
      expect(execution).toMatchObject({ status: 'FAILED', error: EXECUTION_ERRORS.stepFailed });
      expect(outcome(execution, 'totals')).toMatchObject({ status: 'FAILED' });
      expect(outcome(execution, 'report')).toMatchObject({ status: 'SKIPPED', skip_reason: 'upstream_failed' });
      expect(await rig().jobRuns('report')).toEqual([]);
      expect(outcome(execution, 'rates')).toMatchObject({ status: 'SUCCESS' });
      expect(await rig().sql('SELECT currency FROM shop_bronze.rates')).toEqual([{ currency: 'EUR' }]);
    });
  });

  describe('a second deploy, with an edited contract and a new file', () => {
    let execution: Execution;

    beforeAll(async () => {
      rig().edit('orders.ingestion.yaml', 'amount >= 0', 'amount BETWEEN 0 AND 1000');
      // moto can't update a stack through a change set.
      await rig().deploy('--method=direct', '--no-previous-parameters');
      await rig().aws.call('iam', 'delete_role_policy', {
        RoleName: await rig().roleOf('totals'),
        PolicyName: LOCKOUT,
      });
      await land('orders/2.csv', '4,paid,20.00\n5,paid,5000.00\n');
      execution = await rig().execute({ steps: ['orders', 'totals', 'report'] });
    });

    test('keeps the data and the progress, and applies the new rule', async () => {
      expect(await evidenceOf(execution, 'orders', 'runs')).toMatchObject([
        { status: 'SUCCESS', rows_read: '2', rows_quarantined: '1' },
      ]);
      expect(await orderIds()).toEqual(['1', '2', '4']);
    });

    test('the job that failed succeeds once it may write', async () => {
      expect(await rig().sql('SELECT status, orders, amount FROM shop_silver.totals ORDER BY status')).toEqual([
        { status: 'open', orders: '1', amount: '4.00' },
        { status: 'paid', orders: '2', amount: '30.50' },
      ]);
    });

    test('a violated acceptance contract stops its dependant and fails the execution', async () => {
      expect(execution).toMatchObject({ status: 'FAILED', error: EXECUTION_ERRORS.violated });
      expect(outcome(execution, 'totals')).toMatchObject({
        status: VIOLATED,
        acceptance: { attempts: 2, last_pending: 1, converged_at: null },
      });
      expect(await evidenceOf(execution, 'totals', 'acceptance')).toMatchObject([{ status: VIOLATED }]);
      expect(await rig().jobRuns('report')).toEqual([]);
    });
  });

  describe('a third run, with no new file and a revoked token', () => {
    let execution: Execution;

    beforeAll(async () => {
      rig().feed.revoked = true;
      execution = await rig().execute({ steps: ['orders', 'rates'] });
    });

    test('loads nothing twice', async () => {
      expect(await evidenceOf(execution, 'orders', 'runs')).toMatchObject([
        { status: 'SKIPPED', skip_reason: 'no_new_input' },
      ]);
      expect(await orderIds()).toEqual(['1', '2', '4']);
    });

    test('records the refusal and leaves the table as it was', async () => {
      expect(await evidenceOf(execution, 'rates', 'errors')).toMatchObject([
        { error_message: expect.stringContaining('401') },
      ]);
      expect(await rig().sql('SELECT currency FROM shop_bronze.rates')).toEqual([{ currency: 'EUR' }]);
    });
  });
}
