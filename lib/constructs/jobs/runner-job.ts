import * as glue from 'aws-cdk-lib/aws-glue';
import type * as iam from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import { PLAN_ARGUMENT } from '../../plan/glue/job-arguments';
import { glueRuntime, LOG_PREFIX_ARGUMENT, onObjects, READ_OBJECTS, type Statement } from '../../plan/policy';
import type { GlueSettings } from '../../plan/project-plan';
import { acknowledge, ScopedRole } from '../iam';
import type { SharedPolicy } from '../iam/shared-policy';
import { checkLength } from '../limits';
import type { ProjectContext } from '../project-context';
import { glueArguments } from './job-arguments';

export interface RunnerJobProps {
  readonly context: ProjectContext;
  readonly jobName: string;
  readonly glue: GlueSettings;
  /** The JSON text that the runner executes. */
  readonly plan: string;
  /** What the plan reaches. Logs, assets, keys and connections are added. */
  readonly statements: readonly Statement[];
  /** A policy that already holds the runtime's statements. */
  readonly shared?: SharedPolicy;
  /** @default - the project's warehouse */
  readonly warehouse?: string;
  readonly arguments?: Readonly<Record<string, string>>;
  readonly tags?: Readonly<Record<string, string>>;
}

/**
 * A Glue job that runs one plan, under a role of its own. `PySparkEtlJob` would grant the whole asset bucket, needs
 * another class for FLEX, and refuses arguments that contracts may set.
 */
export class RunnerJob extends glue.Job {
  /** The job's name in Glue. */
  public readonly jobName: string;
  /** The job's ARN. */
  public readonly jobArn: string;
  /** The role that the job runs under. */
  public readonly role: iam.IRole;
  /** The same role, so that `grant*` methods take the job itself. */
  public readonly grantPrincipal: iam.IPrincipal;
  /** The CloudFormation resource, for overrides. */
  public readonly resource: glue.CfnJob;
  /** Where the plan is published. */
  public readonly planUrl: string;
  private readonly scopedRole: ScopedRole;

  constructor(scope: Construct, id: string, props: RunnerJobProps) {
    super(scope, id, { physicalName: props.jobName });
    const { context, jobName, shared } = props;
    const { runtime } = context;
    const settings = context.fill(props.glue);
    this.planUrl = context.publish(`Plan of ${jobName}`, props.plan, 'json');

    this.scopedRole = new ScopedRole(this, 'Role', {
      context,
      purpose: `the job ${jobName}`,
      service: 'glue.amazonaws.com',
      roleArn: props.glue.roleArn,
      shared,
      statements: [
        ...props.statements,
        ...glueRuntime(jobName, settings),
        onObjects(READ_OBJECTS, [this.planUrl]),
        ...(shared ? [] : runtime.statements),
      ],
    });
    this.role = this.grantPrincipal = this.scopedRole.role;

    const sparkConf = runtime.sparkConf(props.warehouse ?? context.warehouseLocation, settings.version);
    const defaultArguments: Record<string, string> = {
      ...glueArguments({ jobName, glue: settings, runnerUrl: runtime.runnerUrl, sparkConf }),
      ...props.arguments,
      [PLAN_ARGUMENT]: this.planUrl,
      ...context.values.argumentsFor(props.plan),
    };

    checkLength(context, 'jobArguments', jobName, JSON.stringify(defaultArguments));
    checkLength(context, 'logPrefix', jobName, defaultArguments[LOG_PREFIX_ARGUMENT] ?? '');

    const security = runtime.securityConfiguration(this);
    this.resource = new glue.CfnJob(this, 'Resource', {
      name: jobName,
      description: settings.description,
      role: this.role.roleArn,
      command: { name: 'glueetl', pythonVersion: '3', scriptLocation: runtime.scriptUrl },
      glueVersion: settings.version,
      workerType: settings.workerType,
      numberOfWorkers: settings.numberOfWorkers,
      timeout: settings.timeoutMinutes,
      maxRetries: settings.maxRetries,
      executionClass: settings.flex ? 'FLEX' : undefined,
      executionProperty: { maxConcurrentRuns: 1 },
      connections: settings.connectionNames.length > 0 ? { connections: [...settings.connectionNames] } : undefined,
      securityConfiguration: security.securityConfigurationName,
      defaultArguments,
      tags: props.tags,
    });
    if (!security.node.defaultChild || security.node.defaultChild.node.scopes.every((outer) => outer !== this.stack)) {
      const reason =
        "The given security configuration is defined outside the job's stack, where the rule can't see it.";
      acknowledge(this, { 'AwsSolutions-GL1': reason, 'AwsSolutions-GL3': reason });
    }
    this.jobName = this.getResourceNameAttribute(this.resource.ref);
    this.jobArn = this.buildJobArn(this, this.jobName);
  }

  /** Everything that the job's role needs, for attaching to a role that `role_arn` names. */
  public get requiredPolicy(): iam.PolicyDocument {
    return this.scopedRole.requiredPolicy;
  }
}
