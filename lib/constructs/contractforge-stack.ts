import { CfnOutput, CliCredentialsStackSynthesizer, type IStackSynthesizer, Stack, type StackProps } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { parseS3 } from '../plan/policy';
import type { ProjectPlan } from '../plan/project-plan';
import { ContractForgeProject } from './contractforge-project';
import { plannedProject, withPlan } from './planned-project';
import type { ContractForgeProjectProps } from './project-props';

/** The props of a stack and of a project. `permissionsBoundary` is the stack's own kind. */
export interface ContractForgeStackProps
  extends StackProps,
    Omit<ContractForgeProjectProps, 'permissionsBoundary' | 'tags'> {}

/** A stack of one project, in the environment's region, with its assets under the environment's `artifacts.uri`. */
export class ContractForgeStack extends Stack {
  /** The stack's one project. */
  public readonly project: ContractForgeProject;

  constructor(scope: Construct, id: string, props: ContractForgeStackProps) {
    const planned = withPlan(props);
    const { plan } = plannedProject(planned);
    super(scope, id, {
      description: `The ContractForge project ${plan.name}`,
      suppressTemplateIndentation: true,
      ...props,
      env: { account: props.env?.account, region: plan.region ?? props.env?.region },
      synthesizer: props.synthesizer ?? artifactsSynthesizer(plan),
    });
    this.project = new ContractForgeProject(this, 'Project', { ...planned, permissionsBoundary: undefined });
    if (this.project.refusals.length > 0) return;

    const { stateMachine, encryptionKey, warehouseBucket } = this.project;
    new CfnOutput(this, 'StateMachineArn', { value: stateMachine.stateMachineArn });
    new CfnOutput(this, 'EncryptionKeyArn', { value: encryptionKey.keyArn });
    if (warehouseBucket) new CfnOutput(this, 'WarehouseBucket', { value: warehouseBucket.bucketName });
  }
}

/** The bootstrap roles may write only to the bootstrap bucket, so another bucket takes the caller's own credentials. */
function artifactsSynthesizer({ artifacts: { uri } }: ProjectPlan): IStackSynthesizer | undefined {
  const address = uri === undefined || uri.includes('{{') ? undefined : parseS3(uri.replace(/\/?$/, '/'));
  return (
    address && new CliCredentialsStackSynthesizer({ fileAssetsBucketName: address.bucket, bucketPrefix: address.key })
  );
}
