import { Duration } from 'aws-cdk-lib';
import type * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { CHECK_MODULE, checkFiles } from '../assets/check-files';
import { publishArchive } from '../assets/publish';
import { PublishedCode } from '../assets/published-code';
import { acknowledge, ScopedRole } from '../iam';
import type { ProjectContext } from '../project-context';
import { checkStatements } from './check-policy';
import { encryptedLogGroup } from './log-group';

/** The function that tells whether a Glue job has anything to do. It learns of each contract from that contract's job. */
export class CheckFunction extends Construct {
  public readonly function: lambda.Function;
  /** It lists files and reads metadata, and can read no data. */
  public readonly role: iam.IRole;

  constructor(scope: Construct, id: string, context: ProjectContext) {
    super(scope, id);
    const logGroup = encryptedLogGroup(this, context);
    const role = new ScopedRole(this, 'Role', {
      context,
      purpose: 'the check before each job',
      service: 'lambda.amazonaws.com',
      statements: [
        ...checkStatements(context),
        { actions: ['logs:CreateLogStream', 'logs:PutLogEvents'], resources: [logGroup.logGroupArn] },
      ],
    });
    this.role = role.role;
    this.function = new lambda.Function(this, 'Function', {
      description: `Tells whether a job of the ContractForge project ${context.plan.name} has work`.slice(0, 256),
      runtime: lambda.Runtime.NODEJS_26_X,
      architecture: lambda.Architecture.ARM_64,
      code: new PublishedCode(publishArchive(this, 'ContractForge check', checkFiles())),
      handler: `${CHECK_MODULE}.handler`,
      // Lambda gives processor time by memory, and parsing a long listing takes it.
      memorySize: 1024,
      timeout: Duration.minutes(2),
      role: role.fixedRole,
      logGroup,
    });
    // The reference to the role orders them already, and cfn-lint reports a DependsOn that repeats it.
    this.function.node.defaultChild?.node.removeDependency(role.fixedRole);
    acknowledge(this.function, {
      'AwsSolutions-L1': 'The runtime is pinned, so that a CDK upgrade changes no template.',
    });
  }
}
