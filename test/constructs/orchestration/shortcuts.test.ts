import { decodeArgument } from '../../../lib/plan/glue/job-arguments';
import { Cloud, define, probe, statuses, step } from './support/cloud';
import { StatesError } from './support/interpreter';

const TICKETS = { '--CONTRACTFORGE_TICKETS': 'tickets' };
const byStep = (steps, run) => Object.fromEntries(steps.map((id) => [id, run(id)]));

/** A check that finds these steps idle, and a shared job in which those of `failing` fail. */
function cloudOf(steps, { idle = [], failing = [] } = {}) {
  const cloud = new Cloud(define(steps));
  cloud.check = (call) => {
    if (call.ask === 'outcomes') {
      const failed = { JobRunState: 'FAILED', ErrorMessage: 'too few rows' };
      return byStep(call.steps, (id) => ({
        Id: call.run,
        ...(failing.includes(id) ? failed : { JobRunState: 'SUCCEEDED' }),
      }));
    }
    if (call.force || !call.steps.every((id) => idle.includes(id))) return { arguments: TICKETS };
    const runs = byStep(call.steps, () => ({ Id: 'skipped_1', JobRunState: 'SUCCEEDED', skipped: 'no_new_input' }));
    return { arguments: TICKETS, runs, statements: call.steps.map((id) => `INSERT ${id}`) };
  };
  return cloud;
}
const started = (cloud) => cloud.runs.map(({ JobName }) => JobName);

describe('a step that the check finds idle', () => {
  const chain = [step('a', [], probe()), step('b', ['a'])];

  test('starts no job, is recorded and probed, and lets its dependant run with a ticket', async () => {
    const cloud = cloudOf(chain, { idle: ['a'] });
    const { report } = await cloud.run();
    expect(cloud.runs).toMatchObject([{ JobName: 'b', Arguments: TICKETS }]);
    expect(report.steps[0]).toEqual({
      name: 'a',
      status: 'SUCCESS',
      skip_reason: 'no_new_input',
      skip_id: 'skipped_1',
      acceptance: expect.objectContaining({ status: 'PASS' }),
    });
    expect([cloud.queries[0], cloud.queries.at(-1)]).toEqual(['INSERT a', expect.stringContaining("'a:skipped_1'")]);
  });

  test('runs when the input forces it, when the check fails, and when its skip cannot be recorded', async () => {
    const [forced, broken, unrecorded] = [1, 2, 3].map(() => cloudOf([step('a')], { idle: ['a'] }));
    broken.check = () => Promise.reject(new StatesError('Sandbox.Timedout', 'Task timed out'));
    unrecorded.failsToWrite = true;
    for (const cloud of [forced, broken, unrecorded]) {
      const { report } = await cloud.run({ force: cloud === forced });
      expect(report.steps).toEqual([{ name: 'a', status: 'SUCCESS', job_run_id: cloud.runs[0].Id }]);
    }
  });
});

describe('a shared job', () => {
  const member = (name, dependsOn = [], fields = {}) =>
    step(name, dependsOn, { jobName: 'all', sharedJob: 'x', ...fields });
  const steps = [
    step('db'),
    member('a'),
    member('b', ['a']),
    member('c', ['db']),
    member('d', ['c']),
    step('out', ['b']),
  ];
  const asked = (cloud) =>
    cloud.runs
      .filter(({ JobName }) => JobName === 'all')
      .map(({ Arguments }) => decodeArgument(Arguments['--CONTRACTFORGE_STEPS']));

  test('runs once for all of its steps, or for those that are chosen', async () => {
    const cloud = cloudOf(steps);
    expect(Object.values(statuses(await cloud.run()))).toEqual(Array(6).fill('SUCCESS'));
    expect(statuses(await cloud.run({ steps: ['b'] }))).toEqual({ b: 'SUCCESS' });
    await cloud.run({ steps: ['out'] });
    expect(started(cloud)).toEqual(['db', 'all', 'out', 'all', 'out']);
    expect(asked(cloud)).toEqual([['a', 'b', 'c', 'd'], ['b']]);
  });

  test('does not start when all of its steps are idle', async () => {
    const cloud = cloudOf(steps, { idle: ['a', 'b', 'c', 'd'] });
    await cloud.run();
    expect([started(cloud), cloud.queries.length]).toEqual([['db', 'out'], 4]);
  });

  test('leaves out only the steps behind an outside failure', async () => {
    const cloud = cloudOf(steps);
    cloud.jobs = { db: { endings: ['FAILED'] } };
    expect(statuses(await cloud.run())).toMatchObject({ b: 'SUCCESS', c: 'SKIPPED', d: 'SKIPPED', out: 'SUCCESS' });
    expect(asked(cloud)).toEqual([['a', 'b']]);
  });

  test('fails only the step that failed, and resumes from there', async () => {
    const cloud = cloudOf(steps, { failing: ['c'] });
    cloud.jobs = { all: { endings: ['FAILED'] } };
    const execution = await cloud.run();
    expect(statuses(execution)).toMatchObject({ a: 'SUCCESS', c: 'FAILED', d: 'SKIPPED', out: 'SUCCESS' });
    expect(execution.report.steps.find(({ name }) => name === 'c').error).toBe('too few rows');
    await cloud.run({ resume: execution.Name });
    expect(asked(cloud).at(-1)).toEqual(['c', 'd']);
  });

  test('that leaves no outcomes fails all of its steps, though the check is down', async () => {
    const cloud = cloudOf(steps);
    cloud.jobs = { all: { endings: ['TIMEOUT'] } };
    cloud.check = () => Promise.reject(new StatesError('Lambda.AccessDeniedException', 'no'));
    expect(statuses(await cloud.run())).toMatchObject({ a: 'FAILED', b: 'SKIPPED', c: 'FAILED', out: 'SKIPPED' });
  });

  test("holds a step back until its upstream's probe has passed", async () => {
    const cloud = cloudOf([member('a', [], probe({ maxAttempts: 2 })), member('b'), member('c', ['a'])]);
    cloud.answers = [
      [['pending'], [3]],
      [['pending'], [3]],
    ];
    expect(statuses(await cloud.run())).toEqual({ a: 'ACCEPTANCE_CONTRACT_VIOLATED', b: 'SUCCESS', c: 'SKIPPED' });
    await cloud.run();
    expect(asked(cloud)).toEqual([['a', 'b'], ['a', 'b'], ['c']]);
  });
});
