import * as fc from 'fast-check';
import { allMachines, Cloud, define, probe, statuses, step } from './support/cloud';

const SETTINGS = { seed: 7, numRuns: 40 };

/** Names are shuffled, so that they say nothing about the order. */
const names = fc.shuffledSubarray([...'abcdefghijkl'], { minLength: 12 });

const anyGraph = fc
  .tuple(names, fc.array(fc.uniqueArray(fc.nat(11), { maxLength: 3 }), { minLength: 1, maxLength: 12, size: 'max' }))
  .map(([label, parents]) =>
    parents.map((own, i) =>
      step(
        label[i],
        own.filter((j) => j < i).map((j) => label[j]),
      ),
    ),
  );

/** Joins neighbouring pieces in series or in parallel until one is left, which is how every such graph is made. */
const seriesParallel = fc
  .tuple(names, fc.array(fc.tuple(fc.nat(), fc.boolean()), { minLength: 1, maxLength: 11, size: 'max' }))
  .map(([label, joins]) => {
    const steps = label.slice(0, joins.length + 1).map((name) => step(name, []));
    const pieces = steps.map((only) => ({ first: [only], last: [only] }));
    for (const [position, inSeries] of joins) {
      const at = position % (pieces.length - 1);
      const [a, b] = pieces.slice(at, at + 2);
      if (inSeries) for (const each of b.first) each.dependsOn.push(...a.last.map(({ name }) => name));
      const ends = (side, keep) => (inSeries ? keep[side] : [...a[side], ...b[side]]);
      pieces.splice(at, 2, { first: ends('first', a), last: ends('last', b) });
    }
    return steps;
  });

const durations = fc.array(fc.integer({ min: 1, max: 1000 }), { minLength: 12, maxLength: 12 });

/** A probe that may need 900 attempts fills over half a history, which forces parts. It passes at once. */
const inParts = (steps, heavy) =>
  heavy ? steps.map((each, i) => (i % 2 ? each : { ...each, ...probe({ zeroWindow: 1, maxAttempts: 900 }) })) : steps;

async function execute(steps, seconds, failing = [], input = {}) {
  const cloud = new Cloud(define(steps));
  for (const [i, { name }] of steps.entries()) {
    cloud.jobs[name] = { seconds: seconds[i], endings: failing.includes(name) ? ['FAILED'] : [] };
  }
  const execution = await cloud.run(input);
  return { cloud, execution, runOf: (name) => cloud.runs.find(({ JobName }) => JobName === name) };
}

test('in any graph each step runs once, after its dependencies, and never later than in waves', () =>
  fc.assert(
    fc.asyncProperty(anyGraph, durations, fc.boolean(), async (steps, seconds, heavy) => {
      const { cloud, execution, runOf } = await execute(inParts(steps, heavy), seconds);

      expect(execution.report.status).toBe('SUCCESS');
      expect(cloud.runs.map(({ JobName }) => JobName).sort()).toEqual(steps.map(({ name }) => name).sort());
      const wave = {};
      const longestInWave = [];
      for (const [i, { name, dependsOn }] of steps.entries()) {
        for (const parent of dependsOn) expect(runOf(name).started).toBeGreaterThanOrEqual(runOf(parent).ended);
        wave[name] = Math.max(-1, ...dependsOn.map((parent) => wave[parent])) + 1;
        longestInWave[wave[name]] = Math.max(longestInWave[wave[name]] ?? 0, seconds[i]);
      }
      expect(cloud.clock.seconds).toBeLessThanOrEqual(longestInWave.reduce((a, b) => a + b));
    }),
    SETTINGS,
  ));

test('in a series-parallel graph each step starts as its last dependency ends, so the run takes its critical path', () =>
  fc.assert(
    fc.asyncProperty(seriesParallel, durations, fc.boolean(), async (steps, seconds, heavy) => {
      const { cloud, runOf } = await execute(inParts(steps, heavy), seconds);

      const end: Record<string, number> = {};
      for (const [i, { name, dependsOn }] of steps.entries()) {
        const start = Math.max(0, ...dependsOn.map((parent) => end[parent]));
        expect(runOf(name).started).toBe(start);
        end[name] = start + seconds[i];
      }
      expect(cloud.clock.seconds).toBe(Math.max(...Object.values(end)));
    }),
    SETTINGS,
  ));

test('in any graph a failure skips exactly the chosen steps behind it', () => {
  const some = (maxLength) => fc.subarray([...'abcdefghijkl'], { maxLength });
  return fc.assert(
    fc.asyncProperty(
      anyGraph,
      durations,
      some(3),
      some(4),
      fc.boolean(),
      async (steps, seconds, failing, left, heavy) => {
        const chosen = steps.map(({ name }) => name).filter((name) => !left.includes(name));
        fc.pre(chosen.length > 0);
        const { cloud, execution } = await execute(inParts(steps, heavy), seconds, failing, { steps: chosen });

        const expected = {};
        for (const { name, dependsOn } of steps) {
          if (dependsOn.some((parent) => ['FAILED', 'SKIPPED'].includes(expected[parent]))) expected[name] = 'SKIPPED';
          else if (chosen.includes(name)) expected[name] = failing.includes(name) ? 'FAILED' : 'SUCCESS';
        }
        expect(statuses(execution)).toEqual(Object.fromEntries(chosen.map((name) => [name, expected[name]])));
        expect(execution.report.steps).toHaveLength(chosen.length);
        expect(cloud.runs).toHaveLength(chosen.filter((name) => expected[name] !== 'SKIPPED').length);
        expect(execution.Status).toBe(Object.values(expected).includes('FAILED') ? 'FAILED' : 'SUCCEEDED');
      },
    ),
    SETTINGS,
  );
});

test('a knot that needs waves holds up no step outside it', async () => {
  const knot = [step('a'), step('b'), step('c', ['a', 'b']), step('d', ['b'])];
  const { runOf } = await execute([...knot, step('x'), step('y', ['x'])], [100, 1, 1, 1, 5, 1]);

  expect(runOf('d').started).toBe(100);
  expect(runOf('y').started).toBe(5);
});

test('a thousand steps are split into state machines that each fit a definition', () => {
  const name = (layer, i) => `${layer}_sales_orders_${i}`;
  const chains = Array.from({ length: 333 }, (_, i) => [
    step(name('bronze', i)),
    step(name('silver', i), [name('bronze', i)]),
    step(name('gold', i), [name('silver', i)]),
  ]);
  const report = step(
    'report',
    chains.map(([, , gold]) => gold.name),
  );
  const machines = allMachines(define([...chains.flat(), report]));

  expect(machines.flatMap(({ steps }) => steps)).toHaveLength(1000);
  expect(machines.length).toBeLessThanOrEqual(7);
  for (const { definition } of machines) expect(JSON.stringify(definition).length).toBeLessThan(1_000_000);
});
