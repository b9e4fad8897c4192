import * as fc from 'fast-check';
import { orderSteps } from '../../../lib/plan/steps/graph';

const graphs = fc
  .array(fc.array(fc.nat(11), { maxLength: 2 }), { minLength: 12, maxLength: 12 })
  .map((edges) => new Map(edges.map((targets, step) => [`s${step}`, targets.map((target) => `s${target}`)])));

test('either every step follows its dependencies, or a real cycle is named', () => {
  fc.assert(
    fc.property(graphs, fc.boolean(), (graph, acyclic) => {
      if (acyclic)
        for (const [step, waits] of graph)
          graph.set(
            step,
            waits.filter((other) => other > step),
          );
      const { order, cycles } = orderSteps(graph);

      expect(order.toSorted()).toEqual([...graph.keys()].sort());
      const inOrder = order.every((step, at) => graph.get(step).every((other) => order.indexOf(other) < at));
      expect(cycles.length === 0).toBe(inOrder);
      for (const cycle of cycles) {
        for (const [at, step] of cycle.entries()) expect(graph.get(step)).toContain(cycle[(at + 1) % cycle.length]);
      }
      expect(orderSteps(new Map([...graph].reverse())).order).toEqual(order);
    }),
    { seed: 1 },
  );
});

test('a chain of 50,000 steps is ordered', () => {
  const graph = new Map(Array.from({ length: 50_000 }, (_, step) => [`s${step}`, [`s${step + 1}`]]));
  expect(orderSteps(graph).order[0]).toBe('s49999');
});
