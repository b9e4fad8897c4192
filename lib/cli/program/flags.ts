import type { Option } from 'commander';
import { DEFAULT_STATE_DIR } from '../command';
import { flag, listFlag, numberFlag, pairsFlag, withDefault } from './flag';

function group<const Flags extends readonly Option[]>(heading: string, ...flags: Flags): Flags {
  for (const each of flags) each.helpGroup(heading);
  return flags;
}

export const environmentFlags = () =>
  group(
    'Environment:',
    flag('--environment-key <key>', 'a key under `environments` (default: aws, or the only one)'),
    flag('--environment <file>', "an environment file to use instead of the project's"),
    pairsFlag('--parameter <name=value>', 'fills {{ parameter:name }}'),
    listFlag('--deploy-parameter <name>', 'a parameter whose value the CDK app supplies'),
    pairsFlag('--acknowledge <code=reason>', 'accepts a REVIEW_REQUIRED finding'),
    flag('--acceptance-contract <file>', "an acceptance file to use instead of the project's"),
  );

export const localFlags = () =>
  group(
    'Local Spark:',
    flag('--local', 'use local Spark and Iceberg instead of AWS'),
    withDefault(flag('--state-dir <dir>', 'the folder that holds local tables'), DEFAULT_STATE_DIR),
  );

export const localSourceFlags = () =>
  group(
    'Local Spark:',
    // Prefixes hold "=" more often than local paths do: `dt=2026-01-01/`, `?format=csv`.
    pairsFlag('--map <prefix=path>', 'reads an s3:// or https:// prefix from a folder or file', mapSeparator),
    flag('--secrets <file>', 'a JSON map of secret id to value'),
  );

function mapSeparator(text: string): number {
  const beforePath = text.search(/=(\.{0,2}\/|[A-Za-z]:\\)/);
  return beforePath >= 0 ? beforePath : text.lastIndexOf('=');
}

export const awsFlags = () =>
  group(
    'AWS:',
    flag('--profile <name>', 'a profile in the shared AWS configuration'),
    flag('--region <region>', "default: the environment's, then the profile's"),
    withDefault(numberFlag('--poll-interval-seconds <seconds>', 'the longest pause between two status checks'), 30),
    withDefault(numberFlag('--max-wait-seconds <seconds>', 'how long to wait for one job, execution or query'), 3600),
  );

export const athenaFlags = () =>
  group(
    'AWS:',
    flag('--athena-workgroup <name>', "default: the project's own"),
    flag('--athena-output-location <s3-uri>', "default: the workgroup's"),
  );

/** For a command that reads or writes evidence, on AWS or locally. */
export const evidenceFlags = () => [...environmentFlags(), ...localFlags(), ...awsFlags(), ...athenaFlags()] as const;
