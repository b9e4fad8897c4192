import { Duration, Stack } from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import * as pipes from 'aws-cdk-lib/aws-pipes';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import type * as sns from 'aws-cdk-lib/aws-sns';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import type * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import type { ExecutionInput } from '../../plan/pipeline/execution';
import { parseS3 } from '../../plan/policy';
import { acknowledge, ScopedRole } from '../iam';
import { alarmOnAny } from '../monitoring/alarm';
import type { ProjectContext } from '../project-context';
import { isInBucket } from '../storage/project-storage';

/** Events within this time share one execution. */
const BATCH_SECONDS = 60;
/** So many of SQS's records stay under the 256 KiB that an execution's input may have. */
const BATCH_SIZE = 250;
const START_ATTEMPTS = 20;

const WAITS_ITS_TURN: ExecutionInput = { queue: true };

/** Starts the pipeline on events. They gather in a queue, and each batch starts an execution that waits its turn. */
export class EventStarts extends Construct {
  private readonly queue: sqs.Queue;

  constructor(
    scope: Construct,
    id: string,
    private readonly context: ProjectContext,
    stateMachine: sfn.IStateMachine,
    alertTopic: sns.ITopic,
  ) {
    super(scope, id);
    const settings = { encryption: sqs.QueueEncryption.SQS_MANAGED, enforceSSL: true };
    const deadLetters = new sqs.Queue(this, 'DeadLetters', { ...settings, retentionPeriod: Duration.days(14) });
    acknowledge(deadLetters, { 'AwsSolutions-SQS3': 'This is the dead-letter queue of the events.' });
    const missed = `${context.plan.orchestration.stateMachineName}: events could not start the pipeline. Start it, and purge their dead-letter queue.`;
    alarmOnAny(this, 'StartMissed', deadLetters.metricApproximateNumberOfMessagesVisible(), alertTopic, missed);
    this.queue = new sqs.Queue(this, 'Events', {
      ...settings,
      visibilityTimeout: Duration.seconds(5 * BATCH_SECONDS),
      deadLetterQueue: { queue: deadLetters, maxReceiveCount: START_ATTEMPTS },
    });
    const { role } = new ScopedRole(this, 'Role', {
      context,
      purpose: 'the starts on events',
      service: 'pipes.amazonaws.com',
      statements: [
        {
          actions: ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'],
          resources: [this.queue.queueArn],
        },
        { actions: ['states:StartExecution'], resources: [stateMachine.stateMachineArn] },
      ],
    });
    new pipes.CfnPipe(this, 'Pipe', {
      roleArn: role.roleArn,
      source: this.queue.queueArn,
      sourceParameters: {
        sqsQueueParameters: { batchSize: BATCH_SIZE, maximumBatchingWindowInSeconds: BATCH_SECONDS },
      },
      target: stateMachine.stateMachineArn,
      targetParameters: {
        // The execution's input is a list, with this for each event.
        inputTemplate: JSON.stringify(WAITS_ITS_TURN),
        stepFunctionStateMachineParameters: { invocationType: 'FIRE_AND_FORGET' },
      },
    });
  }

  public onFiles(bucket: s3.IBucket): events.Rule {
    const read = this.context.fill(this.context.plan.steps.flatMap(({ job }) => job?.access.readPaths ?? []));
    const prefixes = [...new Set(read.filter((uri) => isInBucket(uri, bucket)).map((uri) => parseS3(uri)?.key ?? ''))];
    if (prefixes.length === 0) {
      const others = read.length > 0 ? `Its contracts read ${[...new Set(read)].slice(0, 5).join(', ')}.` : '';
      throw new Error(
        `No contract of ${this.context.plan.name} reads files from the bucket ${bucket.node.path}. ${others}`,
      );
    }
    bucket.enableEventBridgeNotification();
    acknowledgeNotificationHandler(Stack.of(bucket));
    // A path names a file or a folder.
    const key = prefixes.sort().flatMap((path) => [path, { prefix: path.replace(/\/?$/, '/') }]);
    const object = prefixes.includes('') ? undefined : { key };
    return this.on(`Files${bucket.node.addr}`, {
      source: ['aws.s3'],
      detailType: ['Object Created'],
      detail: { bucket: { name: [bucket.bucketName] }, ...(object && { object }) },
    });
  }

  public after(upstream: sfn.IStateMachine): events.Rule {
    // A start that was skipped succeeds too. The event leaves out an output that is very long.
    const ranSteps = [{ 'anything-but': { wildcard: ['*"already_running"*', '*"queue_full"*'] } }, null];
    return this.on(`After${upstream.node.addr}`, {
      source: ['aws.states'],
      detailType: ['Step Functions Execution Status Change'],
      detail: { status: ['SUCCEEDED'], stateMachineArn: [upstream.stateMachineArn], output: ranSteps },
    });
  }

  private on(id: string, eventPattern: events.EventPattern): events.Rule {
    const target = new SqsQueue(this.queue, { message: events.RuleTargetInput.fromObject({}) });
    return new events.Rule(this, id, { eventPattern, targets: [target] });
  }
}

/** The CDK switches a bucket's events on through a function of its own, which a stack has once. */
function acknowledgeNotificationHandler(stack: Stack): void {
  for (const handler of stack.node.children.filter(({ node }) => node.id.startsWith('BucketNotificationsHandler'))) {
    acknowledge(handler, {
      'AwsSolutions-IAM4[Policy::arn:<AWS::Partition>:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole]':
        "The CDK's own function for bucket notifications writes its logs with this policy.",
    });
  }
}
