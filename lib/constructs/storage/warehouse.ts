import { Duration, type RemovalPolicy } from 'aws-cdk-lib';
import type * as kms from 'aws-cdk-lib/aws-kms';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';

/** The folder of a warehouse that holds Athena's query results. */
export const RESULTS_FOLDER = '_athena-results';

export interface WarehouseProps {
  readonly encryptionKey: kms.IKey;
  readonly accessLogsBucket?: s3.IBucket;
  readonly removalPolicy: RemovalPolicy;
  /** The folders of rejected records, and the days after which S3 removes what no run has. */
  readonly expiries: ReadonlyMap<string, number>;
}

/** The bucket for tables, evidence and progress. It has no versions, since Iceberg's snapshots are the history. */
export class Warehouse extends Construct {
  public readonly bucket: s3.Bucket;

  constructor(scope: Construct, id: string, props: WarehouseProps) {
    super(scope, id);
    const { encryptionKey, accessLogsBucket, removalPolicy, expiries } = props;
    const closed = { blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL, enforceSSL: true, removalPolicy };
    this.bucket = new s3.Bucket(this, 'Bucket', {
      ...closed,
      encryptionKey,
      bucketKeyEnabled: true,
      serverAccessLogsPrefix: 'warehouse/',
      serverAccessLogsBucket:
        accessLogsBucket ??
        new s3.Bucket(this, 'AccessLogs', {
          ...closed,
          // S3 delivers no access logs to a bucket whose default is a KMS key.
          encryption: s3.BucketEncryption.S3_MANAGED,
          lifecycleRules: [{ expiration: Duration.days(365) }],
        }),
      lifecycleRules: [
        { abortIncompleteMultipartUploadAfter: Duration.days(7) },
        { prefix: `${RESULTS_FOLDER}/`, expiration: Duration.days(30) },
        ...[...expiries].map(([prefix, days]) => ({ prefix, expiration: Duration.days(days) })),
      ],
    });
  }
}
