import { join } from 'node:path';
import { contract, fromSql, writeProject } from '../plan/support';
import { runCli } from './support/cli';

jest.setTimeout(10 * 60_000);

test('a mended contract replays its rejected row from the command line, and status follows', async () => {
  const source = fromSql('SELECT * FROM VALUES (1, 5), (2, NULL) AS t(id, amount)');
  const strict = writeProject({
    contracts: { orders: contract('orders', { ...source, quality_rules: { not_null: 'amount' } }) },
  });
  const mended = writeProject({ contracts: { orders: contract('orders', source) } });
  const cli = async (...args) => (await runCli([...args, '--local', '--state-dir', join(strict, '../state')])).json;

  await cli('run-project', strict);
  expect(await cli('repair', 'replay', mended, '--step', 'orders', '--execute')).toMatchObject({
    status: 'SUCCESS',
    executed: true,
    rows_awaiting: 1,
    rows_resolved: 1,
  });
  const [step] = (await cli('status', mended)).steps;
  expect(step).toMatchObject({
    name: 'orders',
    status: 'SUCCESS',
    awaiting_replay: 0,
    late: null,
    error_message: null,
  });
  expect(step.last_success_at < step.last_run_at).toBe(true);
});
