import { z } from 'zod';
import type { Bound, Position } from '../../../job-plan';
import type { SourceChecks, Stated } from '../source-checks';

const byPartition = (least: number) => z.record(z.string(), z.record(z.string().regex(/^\d+$/), z.int().min(least)));

/** Spark's JSON spells the two ends of a partition as offsets. */
const SPECIAL_OFFSETS = new Map<number, Position>([
  [-2, 'earliest'],
  [-1, 'latest'],
]);

const HUB_ENDS = new Map<string, Position>([
  ['earliest', 'earliest'],
  ['-1', 'earliest'],
  ['latest', 'latest'],
  ['@latest', 'latest'],
]);

const hubPosition = z.object({
  offset: z.union([z.string(), z.int()]).nullish(),
  seqNo: z.int().nullish(),
  enqueuedTime: z.string().nullish(),
  isInclusive: z.boolean().default(true),
});

/** The value of JSON text, if it has that shape. */
export function parseJson<T>(text: string, shape: z.ZodType<T>): T | undefined {
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** `starting_offsets` or `ending_offsets`. Partitions that it doesn't name are at `others`. */
export function offsetsBound(checks: SourceChecks, { field, value }: Stated, others: Position): Bound {
  const word = value.toLowerCase();
  if (word === 'earliest' || word === 'latest') return { others: word };
  const offsets = parseJson(value, byPartition(-2));
  if (!offsets) checks.invalid(field, 'These are not offsets.', 'Write earliest, latest, or {"topic": {"0": 23}}.');
  return { others, partitions: positions(offsets, (offset) => SPECIAL_OFFSETS.get(offset) ?? { offset }) };
}

export function timeBound(checks: SourceChecks, { field, value }: Stated): Bound {
  const time = epochMilliseconds(value);
  if (Number.isNaN(time)) {
    checks.invalid(field, `'${value}' is not a time.`, "Write epoch milliseconds, or '2026-01-31T06:00:00Z'.");
  }
  return { others: { time } };
}

/** Spark's `startingOffsetsByTimestamp` or `endingOffsetsByTimestamp`. */
export function timesBound(checks: SourceChecks, { field, value }: Stated, others: Position): Bound {
  const times = parseJson(value, byPartition(0));
  if (!times) checks.invalid(field, 'These are not times by partition.', 'Write {"topic": {"0": 1769839200000}}.');
  return { others, partitions: positions(times, (time) => ({ time })) };
}

/** A position of the Event Hubs connector. On the Kafka endpoint, an event's sequence number is its offset. */
export function hubBound(checks: SourceChecks, { field, value }: Stated, side: 'start' | 'end'): Bound {
  const position = parseJson(value, hubPosition) ?? hubPosition.parse({ offset: value });
  const { offset, seqNo, enqueuedTime, isInclusive } = position;
  // A start includes its position and an end excludes it, unless moved one on.
  const step = (side === 'start') === isInclusive ? 0 : 1;
  const end = HUB_ENDS.get(String(offset).toLowerCase());
  const time = epochMilliseconds(enqueuedTime ?? '');
  if (end) return { others: end };
  if (typeof seqNo === 'number' && seqNo >= 0) return { others: { offset: seqNo + step } };
  if (!Number.isNaN(time)) return { others: { time: time + step } };
  const fix = 'Write earliest, latest, {"seqNo": 23} or {"enqueuedTime": "2026-01-31T06:00:00Z"}.';
  checks.invalid(field, "The Kafka endpoint of Event Hubs can't find this position.", fix);
  return { others: 'latest' };
}

/** NaN for a time with no zone, which would depend on the machine that plans. */
function epochMilliseconds(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  return /^\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.test(text) ? Date.parse(text) : Number.NaN;
}

function positions(
  numbers: Record<string, Record<string, number>> | undefined,
  position: (value: number) => Position,
): Bound['partitions'] {
  return Object.fromEntries(
    Object.entries(numbers ?? {}).map(([topic, values]) => [
      topic,
      Object.fromEntries(Object.entries(values).map(([partition, value]) => [partition, position(value)])),
    ]),
  );
}
