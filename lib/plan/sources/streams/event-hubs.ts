import type { Bound } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { redactedText } from '../../placeholders/secrets';
import type { PlannedSource } from '../planned-source';
import { SourceChecks, within } from '../source-checks';
import type { SourceKind } from '../source-kind';
import { hubBound } from './positions';
import { planStream, STREAM_FIELDS, STREAM_OPTIONS, warnOfProvider } from './stream';

const BOUNDS = ['starting_position', 'ending_position', 'max_events_per_trigger'];

/** The options of Microsoft's connector that have a meaning on the Kafka endpoint. */
const HUB_OPTIONS = [
  ...within('eventhubs', ['connectionString', 'name', 'consumerGroup', 'startingPosition', 'endingPosition']),
  'maxEventsPerTrigger',
];

export const EVENT_HUBS_SOURCE: SourceKind = {
  names: ['eventhubs_bounded', 'eventhubs_available_now'],
  summary: 'An Azure event hub, through its Kafka endpoint.',
  fields: [...STREAM_FIELDS, 'connection_string', 'event_hub_name', ...BOUNDS, ...within('limits', BOUNDS)],
  plan: planEventHubs,
};

function planEventHubs(context: ContractContext, name: string): PlannedSource {
  const checks = new SourceChecks(context);
  warnOfProvider(context, 'Azure Event Hubs');
  const connectionString = checks.one('connection_string', checks.option('eventhubs.connectionString'))?.value;
  if (!connectionString) checks.missing('connection_string', 'An Event Hubs source');
  const hub = checks.one('event_hub_name', checks.option('eventhubs.name'))?.value;
  const group = checks.first(checks.option('eventhubs.consumerGroup'))?.value;

  const rest = Object.entries(checks.optionsExcept(...STREAM_OPTIONS, ...HUB_OPTIONS));
  const passed = rest.filter(([option]) => /^(kafka|includeHeaders$|minPartitions$)/i.test(option));
  const foreign = rest.filter((entry) => !passed.includes(entry)).map(([option]) => ['options', option]);
  checks.unused(foreign, 'on the Kafka endpoint of Event Hubs');

  const position = (side: 'start' | 'end'): Bound => {
    const field = `${side}ing_position`;
    const stated = checks.one(field, `limits.${field}`, checks.option(`eventhubs.${side}ingPosition`));
    return stated ? hubBound(checks, stated, side) : { others: side === 'start' ? 'earliest' : 'latest' };
  };
  return planStream(context, checks, {
    name,
    subscription: {
      options: { ...(group && { 'kafka.group.id': group }), ...Object.fromEntries(passed) },
      connectionString,
      selection: hub ? { topics: [hub] } : {},
      start: position('start'),
      end: position('end'),
    },
    capFields: ['max_events_per_trigger', 'limits.max_events_per_trigger', checks.option('maxEventsPerTrigger')],
    address: redactedText(hub ?? 'event hub'),
  });
}
