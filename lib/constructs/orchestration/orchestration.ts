import { type Duration, Stack, Tags } from 'aws-cdk-lib';
import type * as logs from 'aws-cdk-lib/aws-logs';
import type * as scheduler from 'aws-cdk-lib/aws-scheduler';
import type * as sns from 'aws-cdk-lib/aws-sns';
import type * as sqs from 'aws-cdk-lib/aws-sqs';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { CHECK_ROLE_TAG } from '../../plan/pipeline/execution';
import type { Statement } from '../../plan/policy';
import { bindArn, ScopedRole } from '../iam';
import type { ProjectContext } from '../project-context';
import { CheckFunction } from './check-function';
import { definePipeline, type Machine } from './definition/pipeline';
import { definitionProps } from './definition-body';
import { EventStarts } from './event-starts';
import { encryptedLogGroup } from './log-group';
import { machineArn, machineStatements, ownExecutions } from './machine-policy';
import { PipelineSchedule } from './pipeline-schedule';
import { pipelineSteps } from './pipeline-steps';

export interface OrchestrationProps {
  readonly context: ProjectContext;
  /** Where a violated acceptance contract is announced. */
  readonly alerts: { readonly topic: sns.ITopic; readonly publishStatements: readonly Statement[] };
  /**
   * How long an execution may take, its wait for a turn included.
   *
   * @default - no limit beyond each job's own timeout
   */
  readonly timeout?: Duration;
}

/** The state machine that runs a project's steps in order, and its schedule. */
export class Orchestration extends Construct {
  /** The state machine that a schedule or a person starts. */
  public readonly stateMachine: sfn.StateMachine;
  /** The state machines that run pieces of a project too large for one. Most projects have none. */
  public readonly parts: sfn.StateMachine[] = [];
  /** The function that the state machine asks before each job. */
  public readonly check: CheckFunction;
  /** Where executions log. */
  public readonly logGroup: logs.ILogGroup;
  /** Undefined when the project has no `schedule`. */
  public readonly schedule?: scheduler.Schedule;
  /** Holds the starts that the schedule could not make. */
  public readonly deadLetterQueue?: sqs.IQueue;
  private starts?: EventStarts;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: OrchestrationProps,
  ) {
    super(scope, id);
    const { context, alerts, timeout } = props;
    const { plan } = context;
    this.check = new CheckFunction(this, 'Check', context);
    const main = definePipeline(plan.orchestration, pipelineSteps(plan, context), {
      partition: Stack.of(this).partition,
      workgroup: context.workgroup.name,
      alertTopicArn: alerts.topic.topicArn,
      checkFunction: this.check.function.functionArn,
      fill: (text) => context.fill(text),
      stateMachineArn: (name) => bindArn(this, machineArn(name)),
    });
    // Step Functions adds any other name to one policy of the account's, and fails to deploy once that is full.
    this.logGroup = encryptedLogGroup(this, context, `/aws/vendedlogs/states/${main.name}`);
    // The construct's own `timeout` applies only to definitions made of its state classes.
    const definition = { ...main.definition, TimeoutSeconds: timeout?.toSeconds() };
    this.stateMachine = this.create(this, { ...main, definition }, ownExecutions(main.name));
    Tags.of(this.stateMachine).add(CHECK_ROLE_TAG, this.check.role.roleArn);
    this.stateMachine.node.addDependency(context.jobsReady, context.workgroup.resource);

    if (!plan.schedule) return;
    const scheduled = new PipelineSchedule(this, 'Schedule', {
      context,
      plan: plan.schedule,
      stateMachine: this.stateMachine,
    });
    this.schedule = scheduled.schedule;
    this.deadLetterQueue = scheduled.deadLetterQueue;
    // A schedule takes no tags, so they go on what it runs.
    for (const [key, value] of Object.entries(plan.schedule.tags)) Tags.of(this).add(key, value);
  }

  /** @internal Created on first use, so that a project that only follows a schedule has no queue. */
  public get eventStarts(): EventStarts {
    this.starts ??= new EventStarts(
      this,
      'EventStarts',
      this.props.context,
      this.stateMachine,
      this.props.alerts.topic,
    );
    return this.starts;
  }

  private create(scope: Construct, machine: Machine, statements: readonly Statement[] = []): sfn.StateMachine {
    const { context, alerts } = this.props;
    const parts = machine.parts.map((part) => this.create(new Construct(this, part.name), part));
    this.parts.push(...parts);
    const role = new ScopedRole(scope, 'Role', {
      context,
      purpose: `the state machine ${machine.name}`,
      service: 'states.amazonaws.com',
      roleArn: context.plan.orchestration.roleArn,
      statements: [
        ...machineStatements(context, machine, alerts.publishStatements, this.check.function.functionArn),
        ...statements,
      ],
    });
    const stateMachine = new sfn.StateMachine(scope, 'StateMachine', {
      ...definitionProps(context, machine),
      stateMachineName: machine.name,
      role: role.fixedRole,
      logs: { destination: this.logGroup, level: sfn.LogLevel.ALL },
      tracingEnabled: true,
    });
    // The reference to the role orders them already, and cfn-lint reports a DependsOn that repeats it.
    stateMachine.node.defaultChild?.node.removeDependency(role.fixedRole);
    stateMachine.node.addDependency(...parts);
    return stateMachine;
  }
}
