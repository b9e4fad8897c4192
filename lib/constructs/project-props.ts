import type { Duration, RemovalPolicy } from 'aws-cdk-lib';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import type * as sns from 'aws-cdk-lib/aws-sns';
import type { IConstruct } from 'constructs';
import type { MaintenanceOptions } from './monitoring/maintenance-options';

/** A connection from `aws-cdk-lib/aws-glue` or from `@aws-cdk/aws-glue-alpha`. */
export interface GlueConnection {
  readonly connectionName: string;
}

/** A database from `aws-cdk-lib/aws-glue` or from `@aws-cdk/aws-glue-alpha`. */
export interface GlueDatabase extends IConstruct {
  readonly databaseName: string;
  readonly databaseArn: string;
}

/** A security configuration from `aws-cdk-lib/aws-glue` or from `@aws-cdk/aws-glue-alpha`. */
export interface GlueSecurityConfiguration extends IConstruct {
  readonly securityConfigurationName: string;
}

export interface ContractForgeProjectProps {
  /** The path of `project.yaml`. */
  readonly projectFile: string;

  /**
   * A key under the project's `environments`.
   *
   * @default - `aws`, or the only one
   */
  readonly environment?: string;

  /**
   * The values of `{{ parameter:NAME }}`. They may hold CDK tokens, which reach the jobs as arguments.
   *
   * @default - the environment's `parameters`
   */
  readonly parameters?: Readonly<Record<string, string>>;

  /**
   * Accepts REVIEW_REQUIRED findings: each code, with the reason.
   *
   * @default - those that the contracts and the environment acknowledge
   */
  readonly acknowledge?: Readonly<Record<string, string>>;

  /**
   * The key for logs, alerts, query results and the tables.
   *
   * @default - a new key with rotation. A warehouse that already exists keeps its own default encryption
   */
  readonly encryptionKey?: kms.IKey;

  /**
   * The bucket for tables, evidence and progress, where the YAML names no `iceberg.warehouse`. If it has a key, that key
   * encrypts them.
   *
   * @default - a new bucket, if a contract needs one
   */
  readonly warehouseBucket?: s3.IBucket;

  /**
   * Where a new warehouse bucket sends its server access logs.
   *
   * @default - a new bucket that keeps them for a year
   */
  readonly accessLogsBucket?: s3.IBucket;

  /**
   * Buckets that contracts read. Only the jobs that read a bucket may decrypt with its key.
   *
   * @default - no source needs a key
   */
  readonly sourceBuckets?: readonly s3.IBucket[];

  /**
   * Databases that the project uses and must not create: constructs or names.
   *
   * @default - every target and evidence database is created
   */
  readonly existingDatabases?: readonly (GlueDatabase | string)[];

  /**
   * Glue connections by step name, in addition to the contract's `glue_job.connection_names`.
   *
   * @default - none
   */
  readonly connections?: Readonly<Record<string, readonly GlueConnection[]>>;

  /**
   * The security configuration of every job.
   *
   * @default - a new one that encrypts with the project's key
   */
  readonly securityConfiguration?: GlueSecurityConfiguration;

  /**
   * Whether jobs reach tables through Lake Formation's full table access.
   *
   * @default false
   */
  readonly lakeFormation?: boolean;

  /**
   * The boundary of every role that the project creates.
   *
   * @default - the stack's, if it has one
   */
  readonly permissionsBoundary?: iam.IManagedPolicy;

  /**
   * Tags for every resource that takes them.
   *
   * @default - none
   */
  readonly tags?: Readonly<Record<string, string>>;

  /**
   * What happens to the databases, buckets and key when they leave the stack. Deleting a database drops its tables, and
   * deleting the key makes the data unreadable.
   *
   * @default RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE
   */
  readonly removalPolicy?: RemovalPolicy;

  /**
   * The topic for alerts.
   *
   * @default - a new topic, encrypted with the project's key
   */
  readonly alertTopic?: sns.ITopic;

  /**
   * How long one execution of the whole pipeline may take.
   *
   * @default - no limit beyond each job's own timeout
   */
  readonly pipelineTimeout?: Duration;

  /**
   * Compaction, snapshot expiry and clean-up of the tables.
   *
   * @default - on, with the defaults of `MaintenanceOptions`
   */
  readonly maintenance?: MaintenanceOptions;
}
