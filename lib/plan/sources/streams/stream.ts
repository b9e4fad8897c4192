import { readFlag, traitsOf } from '../../../contract';
import type { KafkaPlan, Subscription } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { checkS3Location } from '../../names/aws-values';
import { prefixedFolder } from '../../names/names';
import { hasSecret } from '../../placeholders/secrets';
import type { AccessNeeds } from '../../project-plan';
import { SOURCE_FINDINGS } from '../findings';
import { NETWORK_FINDINGS } from '../network-findings';
import type { PlannedSource } from '../planned-source';
import { type SourceChecks, type SourceField, sourcePath } from '../source-checks';

export interface StreamRequest {
  readonly name: string;
  readonly subscription: Subscription;
  /** The fields that may cap a micro-batch. */
  readonly capFields: readonly SourceField[];
  readonly address: string;
  readonly statements?: AccessNeeds['statements'];
}

export const STREAM_FIELDS = ['options', 'trigger', 'checkpoint_location'];
export const STREAM_OPTIONS = ['checkpointLocation', 'failOnDataLoss'];

export function planStream(context: ContractContext, checks: SourceChecks, request: StreamRequest): PlannedSource {
  const { contract } = context;
  const availableNow = isAvailableNow(context, checks, request.name);
  const checkpointFields = ['checkpoint_location', checks.option('checkpointLocation')];
  if (!availableNow) {
    checks.unused([...checkpointFields, ...request.capFields], "on a bounded read, without 'trigger: available_now'");
  } else {
    checkResumable(context);
  }
  const checkpoint = availableNow ? checkpointFolder(context, checks, checkpointFields) : undefined;
  // A new generation forgets all progress, Spark's included.
  const adopts = checkpoint && contract.extensions.aws.progress?.generation === undefined;

  const plan: KafkaPlan = {
    kind: 'kafka',
    ...request.subscription,
    options: { 'kafka.allow.auto.create.topics': 'false', ...request.subscription.options },
    availableNow,
    maxOffsets: availableNow ? cap(checks, request.capFields) : undefined,
    failOnDataLoss: failsOnDataLoss(checks),
    sparkCheckpoint: adopts ? checkpoint : undefined,
    replaySafe: traitsOf(contract.mode).keyed,
  };
  return {
    plan,
    access: { readPaths: adopts ? [checkpoint] : [], statements: request.statements ?? [] },
    incremental: availableNow,
    stream: availableNow,
    stateLocation: checkpoint && `${checkpoint}/contractforge`,
    address: request.address,
  };
}

export function warnOfProvider(context: ContractContext, provider: string): void {
  const message = `This reader is tested against Apache Kafka, not against ${provider}.`;
  context.report(NETWORK_FINDINGS.streamProvider, ['source'], message, 'Try the contract in a test environment first.');
}

function isAvailableNow({ contract }: ContractContext, checks: SourceChecks, name: string): boolean {
  const { trigger } = contract.source;
  if (trigger !== undefined && !/^available[_-]?now$/i.test(trigger)) {
    checks.invalid('trigger', `A job can't run on the trigger '${trigger}'.`, "Use 'available_now' and a schedule.");
  }
  return name.endsWith('_available_now') || trigger !== undefined || contract.execution?.preferred === 'available_now';
}

function checkResumable(context: ContractContext): void {
  const { mode, extensions } = context.contract;
  if (traitsOf(mode).replacesAll) {
    const fix = 'Use append, upsert, hash_diff_upsert or historical, or read the whole topic with a bounded kind.';
    context.report(NETWORK_FINDINGS.streamMode, ['mode'], 'Each micro-batch would replace the ones before it.', fix);
  }
  if (extensions.aws.progress?.start_after !== undefined) {
    const fix = "Use the source's 'starting_offsets', 'starting_timestamp' or 'starting_position'.";
    const path = ['extensions', 'aws', 'progress', 'start_after'];
    context.report(SOURCE_FINDINGS.fieldInvalid, path, 'A stream has a starting point for each partition.', fix);
  }
}

function checkpointFolder(
  context: ContractContext,
  checks: SourceChecks,
  fields: readonly SourceField[],
): string | undefined {
  const stated = checks.one(...fields);
  if (!stated) {
    checks.missing('checkpoint_location', 'An available-now stream');
  } else if (hasSecret(stated.value)) {
    checks.invalid(stated.field, "The job's policy names this folder, so it can't be a secret.", 'Write it out.');
  } else {
    const folder = stated.value.replace(/^s3a:/, 's3:');
    checkS3Location(folder, sourcePath(stated.field), (...finding) => context.report(...finding));
    return prefixedFolder(context.namePrefix, folder);
  }
  return undefined;
}

function cap(checks: SourceChecks, fields: readonly SourceField[]): number | undefined {
  const stated = checks.one(...fields);
  if (stated && !/^[1-9]\d*$/.test(stated.value)) {
    checks.invalid(stated.field, `'${stated.value}' is not a number of records.`, 'Write a whole number above 0.');
  }
  return stated && Number(stated.value);
}

function failsOnDataLoss(checks: SourceChecks): boolean {
  const stated = checks.first(checks.option('failOnDataLoss'));
  const flag = readFlag(stated?.value ?? true);
  if (stated && flag === undefined) checks.invalid(stated.field, 'This is not a flag.', 'Write true or false.');
  return flag ?? true;
}
