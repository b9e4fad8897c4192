import { z } from 'zod';
import type { Bound, Selection } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { redactedText } from '../../placeholders/secrets';
import type { PlannedSource } from '../planned-source';
import { hasPlaceholder, SourceChecks, type SourceField, within } from '../source-checks';
import type { SourceKind } from '../source-kind';
import { planMsk } from './msk';
import { offsetsBound, parseJson, timeBound, timesBound } from './positions';
import { planStream, STREAM_FIELDS, STREAM_OPTIONS, warnOfProvider } from './stream';

const SIDES = ['starting', 'ending'] as const;
const BOUNDS = ['max_offsets_per_trigger', ...SIDES.flatMap((side) => [`${side}_offsets`, `${side}_timestamp`])];

/** The options that choose what is read. The runner sets them itself, for each range. */
const OWN_OPTIONS = [
  ...STREAM_OPTIONS,
  ...['kafka.bootstrap.servers', 'subscribe', 'subscribePattern', 'assign', 'maxOffsetsPerTrigger'],
  ...SIDES.flatMap((side) => [`${side}Offsets`, `${side}Timestamp`, `${side}OffsetsByTimestamp`]),
];

const PROVIDERS = {
  'Amazon MSK': /\bmsk\b|_msk|kafka(-serverless)?\.[\w-]+\.amazonaws\.com/i,
  'Azure Event Hubs': /event_?hubs?|\.servicebus\.windows\.net/i,
  Confluent: /confluent/i,
  Redpanda: /redpanda/i,
  Aiven: /aiven/i,
};

export const KAFKA_SOURCE: SourceKind = {
  names: ['kafka_bounded', 'kafka_available_now'],
  summary: 'Kafka topics: a fixed range, or all that is new since the last run.',
  fields: [...STREAM_FIELDS, 'bootstrap_servers', 'topic', 'topics', 'assign', ...BOUNDS, ...within('limits', BOUNDS)],
  plan: planKafka,
};

function planKafka(context: ContractContext, name: string): PlannedSource {
  const checks = new SourceChecks(context);
  const servers = checks.one('bootstrap_servers', checks.option('kafka.bootstrap.servers'))?.value ?? '';
  if (!servers) checks.missing('bootstrap_servers', 'A Kafka source');
  const { source, extensions } = context.contract;
  const hints = [servers, source.system, source.provider, extensions.aws.msk?.cluster_arn && 'msk'].join(' ');
  const provider = Object.entries(PROVIDERS).find(([, pattern]) => pattern.test(hints))?.[0];
  if (provider) warnOfProvider(context, provider);
  checks.unused(
    ['minOffsetsPerTrigger', 'maxTriggerDelay'].map((option) => checks.option(option)),
    'on a run that drains the topic',
  );

  const { selection, address } = select(checks);
  // Kafka's own default would load the records of aborted transactions.
  const defaults = { 'kafka.bootstrap.servers': servers, 'kafka.isolation.level': 'read_committed' };
  const { options, statements } = planMsk(context, { ...defaults, ...checks.optionsExcept(...OWN_OPTIONS) }, selection);
  return planStream(context, checks, {
    name,
    subscription: { options, selection, start: bound(checks, 'starting'), end: bound(checks, 'ending') },
    capFields: spellings(checks, 'max_offsets_per_trigger', 'maxOffsetsPerTrigger'),
    address,
    statements,
  });
}

function spellings(checks: SourceChecks, field: string, option: string): SourceField[] {
  return [field, `limits.${field}`, checks.option(option)];
}

function select(checks: SourceChecks): { selection: Selection; address: string } {
  const assign = ['assign', checks.option('assign')];
  const pattern = checks.option('subscribePattern');
  const fields = ['topic', 'topics', checks.option('subscribe'), ...assign, pattern];
  const stated = checks.first(...fields);
  if (!stated?.value) {
    checks.missing('topic', 'A Kafka source', "Set 'source.topic', 'source.topics' or 'source.assign'.");
    return { selection: { topics: [] }, address: '' };
  }
  checks.ignored(fields.slice(fields.indexOf(stated.field) + 1), 'since an earlier field chooses the topics');
  const address = redactedText(stated.value);
  if (stated.field === pattern) return { selection: { pattern: stated.value }, address };
  if (assign.includes(stated.field)) {
    const partitions = parseJson(stated.value, z.record(z.string(), z.array(z.int().min(0)).min(1)));
    if (!partitions) checks.invalid(stated.field, 'These are not partitions by topic.', 'Write {"topic": [0, 1]}.');
    return { selection: { assign: partitions ?? {} }, address: Object.keys(partitions ?? {}).join(',') };
  }
  const topics = [...new Set(stated.value.split(',').map((topic) => topic.trim()))];
  for (const topic of topics.filter((each) => !hasPlaceholder(each) && !/^[\w.-]{1,249}$/.test(each))) {
    checks.invalid(stated.field, `'${topic}' is not a topic name.`, "Use letters, digits, '.', '_' and '-'.");
  }
  return { selection: { topics }, address };
}

/** Spark's order of precedence. A first run starts at the earliest record, so that by default none is skipped. */
function bound(checks: SourceChecks, side: (typeof SIDES)[number]): Bound {
  const others = side === 'starting' ? 'earliest' : 'latest';
  const time = checks.one(...spellings(checks, `${side}_timestamp`, `${side}Timestamp`));
  const times = checks.first(checks.option(`${side}OffsetsByTimestamp`));
  const offsets = checks.one(...spellings(checks, `${side}_offsets`, `${side}Offsets`));
  const overruled = [time, times, offsets].flatMap((stated) => (stated ? [stated.field] : [])).slice(1);
  checks.ignored(overruled, 'beside a timestamp, which comes first');
  if (time) return timeBound(checks, time);
  if (times) return timesBound(checks, times, others);
  return offsets ? offsetsBound(checks, offsets, others) : { others };
}
