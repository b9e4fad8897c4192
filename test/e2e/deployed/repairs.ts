import { gunzipSync } from 'node:zlib';
import { isTidyingALostCommit } from './least-privilege';
import type { DeployedRig } from './rig';

const PLANTED = 'zq81planted';

/** `repair` and `status` through the deployed job, under its own role. It changes the contract of orders, so it comes last. */
export function repairs(rig: () => DeployedRig): void {
  const cli = (...args: string[]) => rig().cli(...args, rig().projectFile, '--poll-interval-seconds', '0.5');
  const repair = (kind: string, ...flags: string[]) => cli('repair', kind, '--step', 'orders', '--execute', ...flags);
  const ids = async (where: string) =>
    (await rig().sql(`SELECT id FROM shop_bronze.orders WHERE ${where} ORDER BY id`)).map(({ id }) => id);

  describe('repairs', () => {
    let checksBefore: number;

    beforeAll(async () => {
      checksBefore = (await rig().aws.checks()).length;
      const Body = `id,status,amount\n901,${PLANTED},1.00\n902,${PLANTED},x\n903,refund,-3.00\n`;
      await rig().aws.call('s3', 'put_object', { Bucket: 'shop-landing', Key: 'orders/901.csv', Body });
      await rig().cli(
        'start-glue-job',
        '--job-name',
        rig().jobName('orders'),
        '--wait',
        '--poll-interval-seconds',
        '0.5',
      );
      rig().edit('orders.ingestion.yaml', 'BETWEEN 0 AND', 'BETWEEN -100 AND');
      await rig().deploy('--method=direct', '--no-previous-parameters');
    });

    test('a replay loads the rows that the deployed contract now lets through, and says who asked', async () => {
      const { json, status } = await repair('replay');
      expect(json).toMatchObject({ status: 'SUCCESS', requested_by: expect.stringMatching(/^arn:/) });
      expect([status, json.rows_still_rejected, await ids('id > 900')]).toEqual([0, 2, ['901', '903']]);
    });

    test('status counts the rows that still await replay', async () => {
      const { json } = await cli('status');
      expect(json.steps).toContainEqual(expect.objectContaining({ name: 'orders', awaiting_replay: 2 }));
    });

    test('an erasure deletes the files that held the value, and names what may still hold it', async () => {
      const keys = async () => (await rig().objects()).map(({ Key }) => Key);
      const paths = `SELECT "$path" AS path FROM shop_bronze.orders WHERE id = 901
        UNION ALL SELECT "$path" FROM shop_ops.ctrl_ingestion_quarantine WHERE strpos(record_payload, '"id":902') > 0`;
      const held = (await rig().sql(paths)).map(({ path }) => path?.replace(/^s3a?:\/\/[^/]+\//, ''));
      expect([held.length, await keys()]).toEqual([2, expect.arrayContaining(held)]);

      const { json } = await repair('erase', '--where', `status = '${PLANTED}'`);

      expect(json).toMatchObject({
        status: 'SUCCESS',
        rows_erased: 1,
        rejected_records_erased: 1,
        source_files: ['s3://shop-landing/orders/901.csv'],
        downstream_steps: expect.arrayContaining(['totals']),
      });
      expect([await ids('id > 900'), (await keys()).filter((key) => held.includes(key))]).toEqual([['903'], []]);
      for (const object of (await rig().objects()).filter(({ Bucket }) => Bucket === rig().outputs.WarehouseBucket)) {
        const bytes = Buffer.from((await rig().aws.call('s3', 'get_object', object)).Body, 'latin1');
        const text = (object.Key.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString('latin1');
        expect([object.Key, text.includes(PLANTED)]).toEqual([object.Key, false]);
      }
      expect(JSON.stringify(await rig().jobRuns('orders'))).not.toContain(PLANTED);
    });

    test("every call was allowed by the job's role, and the audit passes", async () => {
      const checks = (await rig().aws.checks()).slice(checksBefore);
      expect(checks.filter((check) => check.decision !== 'Allowed' && !isTidyingALostCommit(check))).toEqual([]);
      expect(checks.map(({ action }) => action)).toContain('s3:DeleteObject');
      const { json } = await cli('audit-evidence');
      expect(json.reconciliation.filter(({ status }) => status === 'FAIL')).toEqual([]);
    });
  });
}
