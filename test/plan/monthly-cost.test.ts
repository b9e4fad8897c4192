import { monthlyCost } from '../../lib/plan/cost/monthly-cost';
import { startsInAMonth } from '../../lib/plan/schedule/starts';
import { runCli } from '../cli/run-cli';
import { contract, plan, withAws, writeProject } from './support';

test.each([
  ['rate(1 hour)', 730],
  ['rate(15 minutes)', 2920],
  ['cron(0/30 * * * ? *)', 1460],
  ['cron(0 6 ? * MON-FRI *)', 261 / 12],
  ['cron(0 6 ? * 2-6 *)', 261 / 12],
  ['cron(0 6,18 L * ? *)', 2],
  ['cron(0 6 ? * 3#2 *)', 1],
])('%s starts %d times in a month', (expression, starts) => {
  expect(startsInAMonth(expression)).toBeCloseTo(starts);
});

// Two G.1X workers for a minute, 730 times, at 0.44 USD a DPU-hour.
const HOURLY_JOB = 10.71;
const hourly = (contracts, enabled = true) => ({ contracts, project: { schedule: { cron: '0 * * * *', enabled } } });
const skippable = (table, aws = {}) => contract(table, { mode: 'overwrite', ...withAws(aws) });
const always = (table, aws = {}) => contract(table, { mode: 'append', ...withAws(aws) });

test('only a job that the check cannot skip costs anything in an idle month', () => {
  const cost = monthlyCost(plan(hourly({ a: skippable('a'), b: always('b') })));
  expect(cost).toMatchObject({ starts: 730, least_usd: HOURLY_JOB, busy_usd: 21.41 });
});

test('a shared job is paid once, and at_most_every thins a step out', () => {
  const shared = { shared_job: 'all' };
  expect(monthlyCost(plan(hourly({ a: always('a', shared), b: always('b', shared) }))).least_usd).toBe(HOURLY_JOB);
  expect(monthlyCost(plan(hourly({ a: always('a', { at_most_every: '1 day' }) }))).least_usd).toBe(0.45);
});

test('the most is every run timing out, within the hours that a month has', () => {
  const most = (timeout_minutes) =>
    monthlyCost(plan(hourly({ a: always('a', { glue_job: { timeout_minutes } }) }))).most_usd;
  expect([most(10), most(600)]).toEqual([107.07, 642.4]);
});

test('a schedule that is off costs nothing', () => {
  expect(monthlyCost(plan(hourly({ a: always('a') }, false)))).toEqual({
    starts: 0,
    least_usd: 0,
    busy_usd: 0,
    most_usd: 0,
  });
});

test('plan shows the cost, and diff how a change moves it', async () => {
  const [before, after] = [always, skippable].map((make) => writeProject(hourly({ a: make('a') })));
  expect((await runCli('plan', before, '--format', 'table')).stdout).toContain('at least 10.71 USD,');
  expect((await runCli('diff', before, after, '--format', 'table')).stdout).toContain('at least 0.00 USD (was 10.71)');
});
