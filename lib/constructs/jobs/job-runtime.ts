import { Names, RemovalPolicy, Stack } from 'aws-cdk-lib';
import * as glue from 'aws-cdk-lib/aws-glue';
import type * as kms from 'aws-cdk-lib/aws-kms';
import type { Construct } from 'constructs';
import { CATALOG } from '../../job-plan';
import { onObjects, READ_OBJECTS, type Statement } from '../../plan/policy';
import type { GlueVersion } from '../../plan/project-plan';
import { contentHash, publishArchive, publishText } from '../assets/publish';
import { runnerFiles } from '../assets/runner-files';
import { useKeys } from '../iam/key-use';
import type { ContractForgeProjectProps, GlueSecurityConfiguration } from '../project-props';
import type { ProjectStorage } from '../storage/project-storage';
import { GET_DATA_ACCESS, lakeFormationConf } from './lake-formation';

type RuntimeProps = Pick<ContractForgeProjectProps, 'securityConfiguration' | 'lakeFormation'>;

const READ_SECURITY_CONFIGURATION: Statement = {
  actions: ['glue:GetSecurityConfiguration'],
  resources: ['*'],
  reason: 'GetSecurityConfiguration takes no resource, and returns only the ARNs of keys.',
};

/** What every job of a project runs on: the runner, the catalog's settings and the security configuration. */
export class JobRuntime {
  public readonly scriptUrl: string;
  public readonly runnerUrl: string;
  /** What each job needs for that. */
  public readonly statements: readonly Statement[];
  public readonly lakeFormation: boolean;
  private readonly configurations = new Map<Stack, GlueSecurityConfiguration>();

  constructor(
    private readonly project: Construct,
    private readonly storage: ProjectStorage,
    private readonly props: RuntimeProps,
  ) {
    const { entryScript, archive } = runnerFiles();
    this.scriptUrl = publishText(project, 'ContractForge entry script', entryScript, 'py');
    this.runnerUrl = publishArchive(project, 'ContractForge runner', archive);
    this.lakeFormation = props.lakeFormation ?? false;
    this.statements = [
      onObjects(READ_OBJECTS, [this.scriptUrl, this.runnerUrl]),
      useKeys([...storage.dataKeys.map(({ keyArn }) => keyArn), ...keysOf(props.securityConfiguration)]),
      READ_SECURITY_CONFIGURATION,
      ...(this.lakeFormation ? [GET_DATA_ACCESS] : []),
    ];
  }

  /** The settings that Spark must have before it starts. */
  public sparkConf(warehouse: string, version: GlueVersion): Record<string, string> {
    const stack = Stack.of(this.project);
    const catalog = `spark.sql.catalog.${CATALOG}`;
    const key = this.storage.explicitKey;
    return {
      'spark.sql.extensions': 'org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions',
      [catalog]: 'org.apache.iceberg.spark.SparkCatalog',
      [`${catalog}.catalog-impl`]: 'org.apache.iceberg.aws.glue.GlueCatalog',
      [`${catalog}.io-impl`]: 'org.apache.iceberg.aws.s3.S3FileIO',
      [`${catalog}.warehouse`]: `${warehouse}/`,
      [`${catalog}.cache-enabled`]: 'false',
      // Without it S3A asks us-east-2 first, which a job in a VPC can't reach.
      'spark.hadoop.fs.s3a.endpoint.region': stack.region,
      // Glue 5.0 defaults to EMRFS, which writes `_$folder$` markers outside the job's folders. Lake Formation needs it.
      ...(version === '5.0' &&
        !this.lakeFormation && { 'spark.hadoop.fs.s3.impl': 'org.apache.hadoop.fs.s3a.S3AFileSystem' }),
      // Iceberg and S3A write with clients of their own, which the security configuration may not reach.
      ...(key && {
        [`${catalog}.s3.sse.type`]: 'kms',
        [`${catalog}.s3.sse.key`]: key.keyArn,
        'spark.hadoop.fs.s3a.encryption.algorithm': 'SSE-KMS',
        'spark.hadoop.fs.s3a.encryption.key': key.keyArn,
      }),
      ...(this.lakeFormation && lakeFormationConf(stack, version)),
    };
  }

  /** The security configuration for a job. Each group has its own, since cdk-nag looks only in the job's own stack. */
  public securityConfiguration(job: Construct): GlueSecurityConfiguration {
    if (this.props.securityConfiguration) return this.props.securityConfiguration;
    const stack = Stack.of(job);
    const configuration = this.configurations.get(stack) ?? this.configure(stack);
    this.configurations.set(stack, configuration);
    return configuration;
  }

  private configure(stack: Stack): GlueSecurityConfiguration {
    const scope = stack === Stack.of(this.project) ? this.project : stack;
    const { encryptionKey, explicitKey } = this.storage;
    // Glue can't update one, and CloudFormation can replace it only under a new name.
    const settings = contentHash(
      JSON.stringify([stack.resolve(encryptionKey.keyArn), explicitKey !== undefined || 'DISABLED']),
    );
    const configuration = new glue.SecurityConfiguration(scope, 'Security', {
      securityConfigurationName: `${Names.uniqueResourceName(scope, { maxLength: 64, separator: '-' })}-${settings.slice(0, 8)}`,
      cloudWatchEncryption: glue.CloudWatchEncryption.kms(encryptionKey),
      jobBookmarksEncryption: glue.JobBookmarksEncryption.clientSideKms(encryptionKey),
      s3Encryption: explicitKey && glue.S3Encryption.kms(explicitKey),
      // It holds no data, and a retained one would block the next deployment under the same name.
      removalPolicy: RemovalPolicy.DESTROY,
    });
    if (!explicitKey) {
      // The bucket's own encryption applies. CloudFormation has failed on a configuration that doesn't say so.
      const resource = configuration.node.defaultChild as glue.CfnSecurityConfiguration;
      resource.addPropertyOverride('EncryptionConfiguration.S3Encryptions', [{ S3EncryptionMode: 'DISABLED' }]);
    }
    return configuration;
  }
}

/** The keys of a security configuration that the app defines. An imported one doesn't tell. */
function keysOf(configuration?: GlueSecurityConfiguration): string[] {
  const keys = configuration as Partial<Record<string, kms.IKeyRef>> | undefined;
  return ['cloudWatchEncryptionKey', 'jobBookmarksEncryptionKey', 's3EncryptionKey'].flatMap(
    (name) => keys?.[name]?.keyRef.keyArn ?? [],
  );
}
