import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { QueryError } from '../../lib/operations/evidence/sql-engine';
import { probeAcceptance } from '../../lib/operations/run/acceptance';
import { outcomeOf } from '../../lib/operations/run/results';
import { runSteps } from '../../lib/operations/run/run-steps';
import { schedule } from '../../lib/operations/run/scheduler';
import { VIOLATED } from '../../lib/plan/pipeline/execution';
import { contract, plan } from '../plan/support';
import { fakeStore } from './support/fake-engine';

const contracts = Object.fromEntries(['a', 'b', 'c', 'other'].map((name) => [name, contract(name)]));
const chain = { b: { depends_on: ['a'] }, c: { depends_on: ['b'] } };
const project = plan({ contracts, steps: chain });

const failing =
  (...names) =>
  async (step) =>
    outcomeOf({ status: names.includes(step.name) ? 'FAILED' : 'SUCCESS' });
const statuses = (run) => Object.fromEntries(run.steps.map((step) => [step.name, step.skip_reason ?? step.status]));
const tick = () => new Promise(setImmediate);

describe('the scheduler', () => {
  const graphs = fc.array(
    fc.record({ needs: fc.array(fc.nat(), { maxLength: 3 }), fails: fc.boolean(), ticks: fc.nat(3) }),
  );

  test('visits every task once, after its dependencies, and tells it whether they all succeeded', () =>
    fc.assert(
      fc.asyncProperty(graphs, async (graph) => {
        const tasks = graph.map((task, at) => ({
          ...task,
          name: `${at}`,
          dependsOn: at ? task.needs.map((n) => `${n % at}`) : [],
        }));
        const ended = new Map();
        await schedule(tasks, async (task, clear) => {
          expect([ended.has(task.name), task.dependsOn.every((name) => ended.has(name))]).toEqual([false, true]);
          expect(clear).toBe(task.dependsOn.every((name) => ended.get(name)));
          for (let left = task.ticks; left > 0; left--) await tick();
          ended.set(task.name, clear && !task.fails);
          return ended.get(task.name);
        });
        expect(ended.size).toBe(tasks.length);
      }),
      { seed: 7, numRuns: 40 },
    ));

  test('a slow step holds up no other chain', async () => {
    let release: (value?: unknown) => void;
    const slow = new Promise((resolve) => {
      release = resolve;
    });
    const runJob = async (step) => {
      if (step.name === 'other') await slow;
      if (step.name === 'c') release();
      return outcomeOf({ status: 'SUCCESS' });
    };

    expect((await runSteps(project, runJob, fakeStore())).status).toBe('SUCCESS');
  });
});

describe('a run', () => {
  test('skips the dependants of a failure and lets the rest finish', async () => {
    const run = await runSteps(project, failing('a'), fakeStore());

    expect(run.status).toBe('FAILED');
    expect(statuses(run)).toEqual({ a: 'FAILED', b: 'upstream_failed', c: 'upstream_failed', other: 'SUCCESS' });
  });

  test('goes on after a step that found no input', async () => {
    const runJob = jest.fn(async () => outcomeOf({ status: 'SKIPPED', skip_reason: 'no_new_input' }));

    expect((await runSteps(project, runJob, fakeStore())).status).toBe('SUCCESS');
    expect(runJob).toHaveBeenCalledTimes(4);
  });

  test('of chosen steps keeps their order through a step that was not chosen', async () => {
    const run = await runSteps(project, failing('a'), fakeStore(), { steps: ['c', 'a'] });

    expect(statuses(run)).toEqual({ a: 'FAILED', c: 'upstream_failed' });
  });

  describe('with a step that is expected to fail', () => {
    const expecting = plan({ contracts: { a: contract('a') }, steps: { a: { expected_result: 'failed' } } });
    const accept = { acceptExpectedFailures: true };

    test('succeeds only when that is accepted', async () => {
      expect((await runSteps(expecting, failing('a'), fakeStore())).status).toBe('FAILED');
      expect(await runSteps(expecting, failing('a'), fakeStore(), accept)).toMatchObject({
        status: 'SUCCESS',
        steps: [{ status: 'EXPECTED_FAILURE' }],
      });
    });

    test('fails if the job could not even start', async () => {
      const run = await runSteps(expecting, () => Promise.reject(new Error('No such job.')), fakeStore(), accept);

      expect(run).toMatchObject({ status: 'FAILED', steps: [{ status: 'FAILED', error_message: 'No such job.' }] });
    });
  });
});

describe('an acceptance probe', () => {
  const passing = new QueryError('TABLE_NOT_FOUND', true);
  const zero = [{ n: 0 }];
  const answers = (...results) =>
    fakeStore(() => {
      const result = results.shift();
      if (result instanceof Error) throw result;
      return result;
    });
  const probe = (results, zeroWindow = 2) =>
    probeAcceptance(
      'a',
      { sql: '', zeroWindow, sleepSeconds: 0, maxAttempts: results.length },
      answers(...results).engine,
    );

  test('passes on consecutive zeros', async () => {
    expect(await probe([zero, [{ n: 3 }], zero, [{ n: '0.00' }], [{ n: 9 }]])).toEqual({
      task_key: 'a',
      status: 'PASS',
      windows_observed: 2,
      attempts: 4,
      last_pending: 0,
      converged_at: expect.stringMatching(/Z$/),
    });
  });

  test.each([
    ['NULL', [{ n: null }]],
    ['no row', []],
    ['several rows', [{ n: 0 }, { n: 4 }]],
    ['empty text', [{ n: '' }]],
    ['false', [{ n: false }]],
    ['a fraction', [{ n: 0.2 }]],
    ['a passing error', passing],
    ['a zero beside the column `pending`', [{ n: 0, Pending: 1 }]],
  ])('does not take %s for zero', async (_, result) => {
    expect(await probe([zero, result, zero])).toMatchObject({
      status: VIOLATED,
      windows_observed: 1,
      converged_at: null,
    });
  });

  const settings = { task_key: 'a', pending_count_sql: 'SELECT count(*) FROM shop_bronze.a', zero_window: 1 };
  const file = { ...settings, sleep_between_s: 0, max_attempts: 2, on_violation_log_path: 'logs/violation.json' };
  const probed = plan({ contracts, steps: chain, files: { 'web_shop_acceptance.yaml': file } });

  test('that is violated marks the run, stops dependants, and is recorded and logged', async () => {
    const store = answers([{ n: 5 }], [{ n: 4 }]);
    const run = await runSteps(probed, failing('other'), store);
    const log = JSON.parse(readFileSync(join(dirname(probed.projectFile), 'logs/violation.json'), 'utf8'));

    expect(run).toMatchObject({ status: VIOLATED, acceptance: [{ last_pending: 4 }] });
    expect(statuses(run)).toMatchObject({ a: VIOLATED, b: 'upstream_failed' });
    expect(store.executed).toEqual([
      expect.stringMatching(/^INSERT INTO "shop_bronze_ops"."ctrl_ingestion_acceptance"/),
    ]);
    expect(log).toMatchObject(run.acceptance[0]);
  });

  test('with a syntax error fails its step at once', async () => {
    const run = await runSteps(probed, failing(), answers(new QueryError('SYNTAX_ERROR', false), zero));

    expect(run.steps[0]).toMatchObject({
      status: 'FAILED',
      error_message: 'The acceptance probe failed: SYNTAX_ERROR',
    });
  });
});
