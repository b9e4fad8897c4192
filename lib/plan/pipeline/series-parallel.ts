import type { StepPlan } from '../project-plan';

type Linked = Pick<StepPlan, 'name' | 'dependsOn'>;

/** Steps arranged in the only two ways that Step Functions has: one after another, or side by side. */
export type Arrangement<Step> =
  | { readonly kind: 'step'; readonly step: Step }
  | { readonly kind: 'series' | 'parallel'; readonly children: readonly Arrangement<Step>[] };

interface Vertex<Step> {
  readonly step: Step;
  /** The length of the longest chain of dependencies that leads here. */
  readonly wave: number;
  readonly ancestors: ReadonlySet<Vertex<Step>>;
  readonly neighbours: Vertex<Step>[];
}

/**
 * Arranges steps so that each comes after its dependencies. `steps` must list dependencies first; their order has no
 * other effect.
 *
 * In a series-parallel graph a step waits for its ancestors and nothing else. Any other graph is cut between two waves,
 * where that adds the fewest waits, and only in the part that needs it.
 */
export function arrange<Step extends Linked>(steps: readonly Step[]): Arrangement<Step> {
  return decompose(link(steps).sort((a, b) => (a.step.name < b.step.name ? -1 : 1)));
}

/** The steps of an arrangement, dependencies first. */
export function stepsOf<Step>(arrangement: Arrangement<Step>): Step[] {
  return arrangement.kind === 'step' ? [arrangement.step] : arrangement.children.flatMap(stepsOf);
}

function link<Step extends Linked>(steps: readonly Step[]): Vertex<Step>[] {
  const vertices = new Map<string, Vertex<Step>>();
  for (const step of steps) {
    const parents = step.dependsOn.flatMap((name) => vertices.get(name) ?? []);
    const ancestors = new Set<Vertex<Step>>();
    // Nearest first: a parent that is another parent's ancestor has nothing to add.
    for (const parent of parents.toSorted((a, b) => b.wave - a.wave)) {
      if (ancestors.has(parent)) continue;
      for (const ancestor of [parent, ...parent.ancestors]) ancestors.add(ancestor);
    }
    const vertex = { step, ancestors, wave: Math.max(-1, ...parents.map(({ wave }) => wave)) + 1, neighbours: parents };
    for (const parent of parents) parent.neighbours.push(vertex);
    vertices.set(step.name, vertex);
  }
  return [...vertices.values()];
}

function decompose<Step>(vertices: readonly Vertex<Step>[]): Arrangement<Step> {
  const [first] = vertices;
  if (first && vertices.length === 1) return { kind: 'step', step: first.step };
  const islands = components(vertices);
  if (islands.length !== 1) return { kind: 'parallel', children: islands.map(decompose) };
  const stages = cut(vertices).map(decompose);
  return { kind: 'series', children: stages.flatMap((stage) => (stage.kind === 'series' ? stage.children : stage)) };
}

/** The groups that no dependency joins, each in the given order. */
function components<Step>(vertices: readonly Vertex<Step>[]): Vertex<Step>[][] {
  const unseen = new Set(vertices);
  const groups: Vertex<Step>[][] = [];
  for (const root of unseen) {
    const reached = new Set([root]);
    for (const vertex of reached) {
      unseen.delete(vertex);
      for (const neighbour of vertex.neighbours) if (unseen.has(neighbour)) reached.add(neighbour);
    }
    groups.push(vertices.filter((vertex) => reached.has(vertex)));
  }
  return groups;
}

/** Cuts a connected graph at every boundary between waves that adds no wait, or else at the one that adds fewest. */
function cut<Step>(vertices: readonly Vertex<Step>[]): Vertex<Step>[][] {
  const costs = boundaryCosts(vertices);
  const lowest = Math.min(...costs.values());
  const cheapest = [...costs.keys()].filter((wave) => costs.get(wave) === lowest);
  const starts = [0, ...(lowest === 0 ? cheapest : cheapest.slice(0, 1))];
  return starts.map((start, i) => vertices.filter(({ wave }) => wave >= start && wave < (starts[i + 1] ?? Infinity)));
}

/** For each wave but the first, how many pairs of unrelated steps a cut just before it would put in order. */
function boundaryCosts<Step>(vertices: readonly Vertex<Step>[]): Map<number, number> {
  const members = new Set(vertices);
  const tallies = new Map<number, { size: number; opened: number }>();
  const tally = (wave: number) => {
    const known = tallies.get(wave) ?? { size: 0, opened: 0 };
    tallies.set(wave, known);
    return known;
  };
  for (const vertex of vertices) {
    const own = tally(vertex.wave);
    own.size++;
    for (const ancestor of vertex.ancestors) {
      if (!members.has(ancestor)) continue;
      tally(ancestor.wave).opened++;
      own.opened--;
    }
  }
  const costs = new Map<number, number>();
  let before = 0;
  let related = 0;
  for (const [wave, { size, opened }] of [...tallies].sort(([a], [b]) => a - b)) {
    if (before > 0) costs.set(wave, before * (vertices.length - before) - related);
    before += size;
    related += opened;
  }
  return costs;
}
