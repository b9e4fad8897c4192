import { RemovalPolicy, Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as kms from 'aws-cdk-lib/aws-kms';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import { parseS3 } from '../../plan/policy';
import { type DatabasePlan, type ProjectPlan, WAREHOUSE_VALUE } from '../../plan/project-plan';
import type { Reporter } from '../base-context';
import { plainName } from '../plain-name';
import type { PlannedProject } from '../planned-project';
import type { ContractForgeProjectProps } from '../project-props';
import { Warehouse } from './warehouse';

export interface ProjectStorage {
  readonly removalPolicy: RemovalPolicy;
  readonly encryptionKey: kms.IKey;
  readonly warehouseBucket?: s3.IBucket;
  /** The warehouse bucket, if it is ours to write a policy for. */
  readonly createdBucket?: s3.IBucket;
  readonly warehouseLocation: string;
  /** The key that jobs must name when they write, because the bucket may default to another. */
  readonly explicitKey?: kms.IKey;
  /** The keys that the warehouse's objects may be under. */
  readonly dataKeys: readonly kms.IKey[];
}

/** The folder that holds a database's folder. */
export function warehouseOf({ location }: Pick<DatabasePlan, 'location'>): string {
  return location.slice(0, location.lastIndexOf('/'));
}

/** Creates the key and the warehouse bucket, where the project isn't given them. */
export function createStorage(
  scope: Construct,
  { plan, values }: PlannedProject,
  props: ContractForgeProjectProps,
  reporter: Reporter,
): ProjectStorage {
  const removalPolicy = props.removalPolicy ?? RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;
  const description = `Data, logs and alerts of the ContractForge project ${plan.name}`;
  const encryptionKey =
    props.encryptionKey ?? new kms.Key(scope, 'Key', { description, enableKeyRotation: true, removalPolicy });
  admitCloudWatchLogs(scope, encryptionKey);

  const locations = [
    ...plan.databases.map(({ location }) => location),
    ...plan.steps.flatMap(({ job }) => (job ? [job.plan.target.location, job.plan.progress.location] : [])),
  ];
  const named = locations.filter((location) => !location.includes(WAREHOUSE_VALUE));
  const needsBucket = named.length < locations.length;
  const settings = {
    encryptionKey,
    removalPolicy,
    accessLogsBucket: props.accessLogsBucket,
    expiries: expiriesOf(plan),
  };
  const createdBucket =
    needsBucket && !props.warehouseBucket ? new Warehouse(scope, 'Warehouse', settings).bucket : undefined;
  const warehouseBucket = props.warehouseBucket ?? createdBucket;
  if (warehouseBucket) values.set(WAREHOUSE_VALUE, `s3://${warehouseBucket.bucketName}`);
  if (
    warehouseBucket &&
    !needsBucket &&
    !named.some((location) => isInBucket(values.fill(location), warehouseBucket))
  ) {
    reporter.report(
      CONSTRUCT_FINDINGS.unusedProp,
      'warehouseBucket holds no table, because iceberg.warehouse names another bucket.',
      'Remove one of the two.',
    );
  }

  const bucketKey = props.warehouseBucket?.encryptionKey;
  const explicitKey = !bucketKey && (named.length > 0 || props.warehouseBucket) ? props.encryptionKey : undefined;
  const home = plan.databases.find(({ holdsEvidence }) => holdsEvidence) ?? { location: '/' };
  return {
    removalPolicy,
    encryptionKey,
    warehouseBucket,
    createdBucket,
    warehouseLocation: values.fill(warehouseOf(home)),
    explicitKey,
    dataKeys: bucketKey ? [encryptionKey, bucketKey] : [encryptionKey],
  };
}

/** Runs remove expired records themselves, but an idle step makes no runs. A day's grace lets a run come first. */
function expiriesOf({ steps }: ProjectPlan): Map<string, number> {
  const days = new Map<string, number>();
  for (const { location, keepDays } of steps.flatMap(({ job }) => job?.plan.repair ?? [])) {
    const key = location.includes(WAREHOUSE_VALUE) ? parseS3(location)?.key : undefined;
    const prefix = key?.replace(/[^/]+\/[^/]+$/, '');
    if (prefix) days.set(prefix, Math.max(days.get(prefix) ?? 0, keepDays + 1));
  }
  return days;
}

/** Whether an address lies in a bucket, be it spelled with the bucket's token or with its plain name. */
export function isInBucket(uri: string, bucket: s3.IBucket): boolean {
  const name = parseS3(uri)?.bucket;
  return name !== undefined && (name === bucket.bucketName || name === plainName(bucket, bucket.bucketName));
}

function admitCloudWatchLogs(scope: Construct, key: kms.IKey): void {
  const { partition, region, account } = Stack.of(scope);
  key.addToResourcePolicy(
    new iam.PolicyStatement({
      principals: [new iam.ServicePrincipal(`logs.${region}.amazonaws.com`)],
      actions: [
        'kms:Encrypt',
        'kms:Decrypt',
        'kms:ReEncryptFrom',
        'kms:ReEncryptTo',
        'kms:GenerateDataKey',
        'kms:GenerateDataKeyWithoutPlaintext',
        'kms:DescribeKey',
      ],
      resources: ['*'],
      conditions: {
        ArnLike: { 'kms:EncryptionContext:aws:logs:arn': `arn:${partition}:logs:${region}:${account}:log-group:*` },
      },
    }),
  );
}
