import { Duration } from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import * as targets from 'aws-cdk-lib/aws-events-targets';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import type * as logs from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { FRESH_FILE, OUTCOME_FILE } from '../../job-plan';
import { maintenanceJobName } from '../../plan/names/maintenance-job-name';
import { localArn, type Statement } from '../../plan/policy';
import type { ProjectPlan } from '../../plan/project-plan';
import { PublishedCode } from '../assets/published-code';
import { acknowledge, decryptWith, ScopedRole } from '../iam';
import type { Orchestration } from '../orchestration';
import { onOwnJobs, readStateFiles } from '../orchestration/check-policy';
import { encryptedLogGroup } from '../orchestration/log-group';
import { readExecutions } from '../orchestration/machine-policy';
import { schedulePath } from '../orchestration/pipeline-schedule';
import type { ProjectContext } from '../project-context';
import type { AlertTopic } from './alert-topic';

export interface MonitorProps {
  readonly context: ProjectContext;
  readonly alerts: AlertTopic;
  readonly orchestration: Orchestration;
}

/** As `CHECK_INTERVAL` in the runner's `alerts/freshness.py`. */
const CHECK_MINUTES = 5;

/** One function that watches all of a project's jobs and executions, so that an alert costs a contract no resource. */
export class Monitor extends Construct {
  public readonly function: lambda.Function;
  public readonly logGroup: logs.ILogGroup;

  constructor(scope: Construct, id: string, { context, alerts, orchestration }: MonitorProps) {
    super(scope, id);
    const { plan } = context;
    this.logGroup = encryptedLogGroup(this, context);
    const role = new ScopedRole(this, 'Role', {
      context,
      service: 'lambda.amazonaws.com',
      statements: [
        ...watchStatements(context),
        ...alerts.publishStatements,
        { actions: ['logs:CreateLogStream', 'logs:PutLogEvents'], resources: [this.logGroup.logGroupArn] },
      ],
    });
    this.function = new lambda.Function(this, 'Function', {
      description: `Raises the alerts of the ContractForge project ${plan.name}`.slice(0, 256),
      runtime: lambda.Runtime.PYTHON_3_13,
      architecture: lambda.Architecture.ARM_64,
      code: new PublishedCode(context.runtime.runnerUrl),
      handler: 'contractforge_runner.alerts.monitor.handler',
      memorySize: 256,
      timeout: Duration.minutes(CHECK_MINUTES),
      role: role.fixedRole,
      logGroup: this.logGroup,
      environment: {
        PIPELINE: plan.orchestration.stateMachineName,
        TOPIC_ARN: alerts.topic.topicArn,
        ...(plan.schedule && { SCHEDULE: schedulePath(plan.schedule) }),
      },
    });
    // The reference to the role orders them already, and cfn-lint reports a DependsOn that repeats it.
    this.function.node.defaultChild?.node.removeDependency(role.fixedRole);
    if (orchestration.schedule) this.function.node.addDependency(orchestration.schedule);
    acknowledge(this.function, {
      'AwsSolutions-L1': 'The runtime is pinned to the newest Python that Glue runs, since both run this code.',
    });

    const call = (name: string, trigger: events.RuleProps) =>
      new events.Rule(this, name, { ...trigger, targets: [new targets.LambdaFunction(this.function)] });
    call('JobEnded', {
      eventPattern: { source: ['aws.glue'], detailType: ['Glue Job State Change'], detail: jobFilter(plan) },
    });
    call('ExecutionEnded', {
      eventPattern: {
        source: ['aws.states'],
        detailType: ['Step Functions Execution Status Change'],
        detail: {
          stateMachineArn: [orchestration.stateMachine.stateMachineArn],
          status: ['SUCCEEDED', 'FAILED', 'TIMED_OUT'],
        },
      },
    });
    call('FreshnessCheck', { schedule: events.Schedule.cron({ minute: `0/${CHECK_MINUTES}` }) });
  }
}

function watchStatements(context: ProjectContext): Statement[] {
  const { orchestration, schedule } = context.plan;
  return [
    { actions: ['glue:ListJobs'], resources: ['*'], reason: 'ListJobs takes no resource, and returns only names.' },
    onOwnJobs(['glue:BatchGetJobs', 'glue:GetJobRun', 'glue:GetJobRuns'], context),
    ...readStateFiles(context, [FRESH_FILE, OUTCOME_FILE]),
    decryptWith(context.dataKeyStatements.flatMap(({ resources }) => resources)),
    readExecutions(orchestration.stateMachineName),
    {
      actions: ['scheduler:GetSchedule'],
      resources: schedule ? [localArn('scheduler', `schedule/${schedulePath(schedule)}`)] : [],
    },
  ];
}

/** A pattern has no room for every job's name. The function drops whatever else their common start lets through. */
function jobFilter(plan: ProjectPlan): Record<string, unknown> | undefined {
  const names = plan.steps.flatMap(({ jobName }) => jobName ?? []).sort();
  const [first = '', last = ''] = [names[0], names.at(-1)];
  const differsAt = first.split('').findIndex((character, index) => character !== last[index]);
  const prefix = differsAt < 0 ? first : first.slice(0, differsAt);
  return prefix === '' ? undefined : { jobName: [{ prefix }, maintenanceJobName(plan)] };
}
