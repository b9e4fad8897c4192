import type { Arrangement } from '../../../plan/pipeline/series-parallel';
import { OVERHEAD_EVENTS } from './overlap';
import { batchEvents, type PipelineBatch } from './step';

/** A piece of the graph that runs in a state machine of its own. */
export interface Part {
  readonly work: Work;
}

export type Work = Arrangement<PipelineBatch | Part>;

/** An execution's history holds 25,000 events. */
export const PART_EVENTS = 24_900;
const MAIN_EVENTS = PART_EVENTS - OVERHEAD_EVENTS;
const EVENTS_TO_CALL_A_PART = 40;

/** At this rate, what fits the history also fits the megabyte of a definition. */
const BYTES_PER_EVENT = 38;

export function isPart(item: PipelineBatch | Part): item is Part {
  return 'work' in item;
}

/**
 * Moves pieces of the graph into parts until every state machine is within its limits. A part is a run of siblings in
 * the arrangement, so no step waits any longer for it.
 */
export function withinLimits(work: Work): Work {
  if (weight(work) <= MAIN_EVENTS) return work;
  if (work.kind === 'step') return { kind: 'step', step: { work } };
  const bins: Work[][] = [];
  let room = 0;
  for (const child of work.children.map(withinLimits)) {
    const needed = weight(child);
    if (needed > room) {
      bins.push([]);
      room = PART_EVENTS;
    }
    bins.at(-1)?.push(child);
    room -= needed;
  }
  const pieces = bins.map((children): Work => ({ kind: work.kind, children }));
  const [only] = pieces;
  if (only && pieces.length === 1 && weight(only) <= MAIN_EVENTS) return only;
  return withinLimits({ kind: work.kind, children: pieces.map((piece) => ({ kind: 'step', step: { work: piece } })) });
}

function weight(work: Work): number {
  if (work.kind !== 'step') return work.children.reduce((sum, child) => sum + weight(child), 0);
  if (isPart(work.step)) return EVENTS_TO_CALL_A_PART;
  return Math.max(batchEvents(work.step), Math.ceil(estimatedBytes(work.step) / BYTES_PER_EVENT));
}

function estimatedBytes({ steps }: PipelineBatch): number {
  const sizes = steps.map(({ name, id, dependsOn, acceptance }) => {
    const names = Buffer.byteLength(`${name.repeat(10)}${id.repeat(2)}${dependsOn.join("','").repeat(2)}`);
    return 1200 + names + (acceptance ? 12_000 + Buffer.byteLength(JSON.stringify(acceptance.sql)) : 0);
  });
  const [{ name, jobName }] = steps;
  return sizes.reduce((sum, size) => sum + size, 3600 + Buffer.byteLength(name.repeat(14) + jobName.repeat(4)));
}
