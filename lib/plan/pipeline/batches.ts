import { orderSteps } from '../steps/graph';

interface Batchable {
  readonly name: string;
  readonly dependsOn: readonly string[];
  readonly sharedJob?: string;
  readonly acceptance?: object;
}

/** The steps that one run of a Glue job takes. It has the name of its first step. */
export interface Batch<Step> {
  readonly name: string;
  /** Other batches. */
  readonly dependsOn: readonly string[];
  readonly steps: readonly [Step, ...Step[]];
}

interface Growing<Step> {
  readonly name: string;
  readonly steps: [Step, ...Step[]];
  readonly after: Set<Growing<Step>>;
}

/**
 * Groups steps into job runs, dependencies first. `steps` must be in that order too.
 *
 * A shared job takes all of its steps in one run. It needs another where one of them waits for another by way of an
 * outside job, or of an acceptance probe.
 */
export function batchSteps<Step extends Batchable>(steps: readonly Step[]): Batch<Step>[] {
  const batchOf = new Map<string, Growing<Step>>();
  const latest = new Map<string | undefined, Growing<Step>>();
  const probed = new Set(steps.filter(({ acceptance }) => acceptance).map(({ name }) => name));
  for (const step of steps) {
    const waits = step.dependsOn.flatMap((name) => batchOf.get(name) ?? []);
    const open = step.sharedJob === undefined ? undefined : latest.get(step.sharedJob);
    const outside = waits.filter((batch) => batch !== open);
    const awaitsProbe = step.dependsOn.some((name) => probed.has(name) && batchOf.get(name) === open);
    if (open && !awaitsProbe && !follow(outside, open)) {
      open.steps.push(step);
      for (const batch of outside) open.after.add(batch);
      batchOf.set(step.name, open);
    } else {
      const batch: Growing<Step> = { name: step.name, steps: [step], after: new Set(waits) };
      latest.set(step.sharedJob, batch);
      batchOf.set(step.name, batch);
    }
  }
  const namesOf = ({ after }: Growing<Step>) => [...after].map(({ name }) => name).sort();
  const { order } = orderSteps(new Map([...new Set(batchOf.values())].map((batch) => [batch.name, namesOf(batch)])));
  return order.flatMap((name) => {
    const batch = batchOf.get(name);
    return batch ? [{ name, dependsOn: namesOf(batch), steps: batch.steps }] : [];
  });
}

/** Whether any of the batches waits for `earlier`, however indirectly. */
function follow<Step>(batches: readonly Growing<Step>[], earlier: Growing<Step>): boolean {
  const reached = new Set(batches);
  for (const { after } of reached) for (const batch of after) reached.add(batch);
  return reached.has(earlier);
}
