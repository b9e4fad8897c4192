import type { Selection } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { hasSecret } from '../../placeholders/secrets';
import type { AccessNeeds } from '../../project-plan';
import { SOURCE_FINDINGS } from '../findings';
import { NETWORK_FINDINGS } from '../network-findings';

const CLUSTER_ARN = ['extensions', 'aws', 'msk', 'cluster_arn'];
const ARN_FORM = 'arn:aws:kafka:REGION:ACCOUNT:cluster/NAME/ID';

const IAM_OPTIONS = {
  'kafka.security.protocol': 'SASL_SSL',
  'kafka.sasl.mechanism': 'AWS_MSK_IAM',
  'kafka.sasl.jaas.config': 'software.amazon.msk.auth.iam.IAMLoginModule required;',
  'kafka.sasl.client.callback.handler.class': 'software.amazon.msk.auth.iam.IAMClientCallbackHandler',
};

interface MskAccess {
  readonly options: Readonly<Record<string, string>>;
  readonly statements: AccessNeeds['statements'];
}

/** The client settings and grants for signing in to Amazon MSK with the job's role, if the contract does. */
export function planMsk(context: ContractContext, options: MskAccess['options'], selection: Selection): MskAccess {
  const arn = context.contract.extensions.aws.msk?.cluster_arn;
  const mechanism = options['kafka.sasl.mechanism'] ?? (arn && 'AWS_MSK_IAM');
  if (mechanism === 'AWS_MSK_IAM' && context.glue.extraJars.length === 0) {
    const message = "Signing in with IAM takes aws-msk-iam-auth, which Glue's release notes don't list.";
    const fix = "If the job can't find IAMLoginModule, add that jar to 'extensions.aws.dependencies.extra_jars'.";
    context.report(SOURCE_FINDINGS.packageRequired, ['source'], message, fix);
  }
  if (arn === undefined) {
    if (mechanism === 'AWS_MSK_IAM' && !context.glue.roleArn) {
      const fix = `Set 'extensions.aws.msk.cluster_arn', or acknowledge this and grant the job's role yourself.`;
      context.report(NETWORK_FINDINGS.mskCluster, ['source', 'options'], 'The MSK cluster is not named.', fix);
    }
    return { options, statements: [] };
  }
  const [, account, cluster] = /^(arn:[^*?]+):cluster\/([^*?]+)$/.exec(arn) ?? [];
  if (!cluster) {
    const fix = `Write it as '${ARN_FORM}'. Parameters may fill its parts, but not the whole.`;
    context.report(SOURCE_FINDINGS.fieldInvalid, CLUSTER_ARN, 'This is not the ARN of an MSK cluster.', fix);
  }
  const topics = topicNames(selection);
  const group = options['kafka.group.id'] ?? `${options.groupIdPrefix ?? 'spark-kafka-relation'}-*`;
  return {
    options: mechanism === 'AWS_MSK_IAM' ? { ...IAM_OPTIONS, ...options } : options,
    statements: [
      { actions: ['kafka-cluster:Connect'], resources: [arn] },
      {
        actions: ['kafka-cluster:DescribeTopic', 'kafka-cluster:ReadData'],
        resources: (topics ?? ['*']).map((topic) => `${account}:topic/${cluster}/${topic}`),
        reason: topics ? undefined : 'The topics are known only at run time.',
      },
      {
        actions: ['kafka-cluster:DescribeGroup', 'kafka-cluster:AlterGroup'],
        resources: [`${account}:group/${cluster}/${hasSecret(group) ? '*' : group}`],
        reason: 'Spark makes up a consumer group for each read.',
      },
    ],
  };
}

function topicNames(selection: Selection): readonly string[] | undefined {
  const names = selection.topics ?? Object.keys(selection.assign ?? {});
  return names.length === 0 || names.some(hasSecret) ? undefined : names;
}
