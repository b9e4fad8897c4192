import type { AccessCheck } from '../support/emulator';
import type { DeployedRig } from './rig';

type Call = [service: string, operation: string, parameters: object];

/**
 * When two jobs commit to one evidence table at once, Iceberg tries to delete the loser's unused metadata, and carries
 * on if it can't. No job may delete evidence, so that file is left to maintenance.
 */
export const isTidyingALostCommit = ({ role, action, resource }: AccessCheck) =>
  role.includes('Jobs') && action === 's3:DeleteObject' && /\/shop_ops\.db\/\w+\/metadata\//.test(resource);

/** Judges the calls that the pipeline's roles made, then tries some that they must not be able to make. */
export function leastPrivilege(rig: () => DeployedRig): void {
  describe('least privilege', () => {
    let objects: { Bucket: string; Key: string }[];

    /** An object that exists, so that a denial isn't an accident of the name. */
    const object = (pattern: RegExp) => {
      const found = objects.find(({ Key }) => pattern.test(Key));
      if (!found) throw new Error(`No object matches ${pattern}`);
      return found;
    };
    const rejectedRows = (table: string) =>
      object(new RegExp(`ctrl_ingestion_quarantine/data/.*\\.${table}/.*parquet$`));
    const ratesTable = { DatabaseName: 'shop_bronze', Name: 'rates' };

    beforeAll(async () => {
      objects = await rig().objects();
    });

    test('every call of every role was allowed by its synthesized policy', async () => {
      const checks = await rig().aws.checks();
      const lockedOut = await rig().roleOf('totals');
      const refused = checks
        .filter(({ decision }) => decision !== 'Allowed')
        .filter(({ role, decision }) => !(role === lockedOut && decision === 'ExplicitlyDenied'))
        .filter((check) => !isTidyingALostCommit(check));
      expect(refused).toEqual([]);
      // Three contracts, the shared job, maintenance, the check and the state machine.
      expect(new Set(checks.map(({ role }) => role)).size).toBe(7);
      expect([...new Set(checks.map(({ action }) => action))]).toEqual(
        expect.arrayContaining([
          'athena:StartQueryExecution',
          'glue:StartJobRun',
          'glue:StartTrigger',
          'glue:UpdateTable',
          'lambda:InvokeFunction',
          'kms:GenerateDataKey',
          's3:PutObject',
          'secretsmanager:GetSecretValue',
          'sns:Publish',
        ]),
      );
    });

    test('a job can read its own rejected rows', async () => {
      const { Body } = await rig().aws.call('s3', 'get_object', rejectedRows('orders'), await rig().roleOf('orders'));
      expect(Body).toMatch(/^PAR1/);
    });

    const forbidden: Record<string, Record<string, () => Call>> = {
      orders: {
        "read another contract's rejected rows": () => ['s3', 'get_object', rejectedRows('rates')],
        "read another contract's data": () => ['s3', 'get_object', object(/\/rates\/data\/.*parquet$/)],
        "look up another contract's table": () => ['glue', 'get_table', ratesTable],
        "read another contract's secret": () => ['secretsmanager', 'get_secret_value', { SecretId: 'shop/feed' }],
        'read beside its source prefix': () => ['s3', 'get_object', object(/^payroll\//)],
        'list its whole source bucket': () => ['s3', 'list_objects_v2', { Bucket: 'shop-landing' }],
        'change its source': () => ['s3', 'put_object', object(/^orders\/1.csv/)],
        'list the whole warehouse': () => ['s3', 'list_objects_v2', { Bucket: rig().outputs.WarehouseBucket }],
        'delete evidence': () => ['s3', 'delete_object', object(/ctrl_ingestion_runs\/data\/.*parquet$/)],
        'drop its own table': () => ['glue', 'delete_table', { ...ratesTable, Name: 'orders' }],
        'drop its database': () => ['glue', 'delete_database', { Name: 'shop_bronze' }],
        'replace the runner': () => ['s3', 'put_object', object(/\.zip$/)],
        'start another job': () => ['glue', 'start_job_run', { JobName: rig().jobName('report') }],
      },
      totals: {
        "read its upstream's rejected rows": () => ['s3', 'get_object', rejectedRows('orders')],
        "read its upstream's source": () => ['s3', 'get_object', object(/^orders\/1.csv/)],
        "delete its upstream's data": () => ['s3', 'delete_object', object(/\/orders\/data\/.*parquet$/)],
        'commit to its upstream': () => [
          'glue',
          'update_table',
          { DatabaseName: 'shop_bronze', TableInput: { Name: 'orders' } },
        ],
      },
      'the check': {
        'read a file that it lists': () => ['s3', 'get_object', object(/^orders\/1.csv/)],
        'list beside the sources': () => ['s3', 'list_objects_v2', { Bucket: 'shop-landing', Prefix: 'payroll/' }],
        "read a table's rows": () => ['s3', 'get_object', object(/\/orders\/data\/.*parquet$/)],
        "read a table's manifests": () => ['s3', 'get_object', object(/\/orders\/metadata\/.*avro$/)],
        'read rejected rows': () => ['s3', 'get_object', rejectedRows('orders')],
        'read stored progress': () => ['s3', 'get_object', object(/state\.json\.gz$/)],
        'write a receipt': () => ['s3', 'put_object', object(/_receipt\.json$/)],
        'start a job': () => ['glue', 'start_job_run', { JobName: rig().jobName('report') }],
      },
      'the state machine': {
        'read rejected rows': () => ['s3', 'get_object', rejectedRows('orders')],
        'read a table that it does not probe': () => ['glue', 'get_table', ratesTable],
        'write the data that it probes': () => ['s3', 'put_object', object(/\/orders\/data\/.*parquet$/)],
        'commit to a table that it probes': () => [
          'glue',
          'update_table',
          { DatabaseName: 'shop_bronze', TableInput: { Name: 'orders' } },
        ],
      },
    };

    for (const [who, calls] of Object.entries(forbidden)) {
      test.each(Object.entries(calls))(`${who} can't %s`, async (_what, call) => {
        const made = await rig().aws.checks();
        const known = {
          'the state machine': 'state-machine',
          'the check': made.find(({ role }) => /Check/.test(role))?.role,
        };
        const role = known[who] ?? (await rig().roleOf(who));
        const earlier = made.length;
        await expect(rig().aws.call(...call(), role)).rejects.toThrow('not authorized');
        // The emulator also refuses a call that it can't judge, which would prove nothing.
        const decisions = (await rig().aws.checks()).slice(earlier).map(({ decision }) => decision);
        expect(decisions).toContain('ImplicitlyDenied');
      });
    }
  });
}
