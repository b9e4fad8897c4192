import { Fn, Stack, Token } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as sns from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import {
  ALERT_FINDINGS,
  ALERT_TOPIC_ARGUMENT,
  ALERTS_ARGUMENT,
  type AlertSettings,
  alertSettings,
  PIPELINE_TAG,
} from '../../plan/pipeline/alert-settings';
import type { Statement } from '../../plan/policy';
import type { StepPlan } from '../../plan/project-plan';
import type { ProjectContext } from '../project-context';

export interface AlertTopicProps {
  readonly context: ProjectContext;
  /** @default - a new topic, encrypted with the project's key */
  readonly topic?: sns.ITopic;
}

/** What a job carries so that it is watched. */
export interface JobAlerts {
  readonly arguments: Readonly<Record<string, string>>;
  readonly tags: Readonly<Record<string, string>>;
}

/** SNS encrypts a message in its publisher's name. */
const KEY_ACTIONS = ['kms:Decrypt', 'kms:GenerateDataKey'];

/** The topic that all of a project's alerts go to, and the rights to publish to it. */
export class AlertTopic extends Construct {
  public readonly topic: sns.ITopic;
  /** What a role in this account needs in order to publish. */
  public readonly publishStatements: readonly Statement[];
  private readonly context: ProjectContext;

  constructor(scope: Construct, id: string, { context, topic }: AlertTopicProps) {
    super(scope, id);
    this.context = context;
    this.topic = topic ?? new sns.Topic(this, 'Topic', { masterKey: context.encryptionKey, enforceSSL: true });
    const key = this.topic.masterKey;
    this.publishStatements = [
      { actions: ['sns:Publish'], resources: [this.topic.topicArn] },
      { actions: KEY_ACTIONS, resources: key ? [key.keyArn] : [] },
    ];
    this.admitAlarms();
  }

  /** Every job gets the topic, since a run that quarantines most of its rows alerts whatever its contract asks. */
  public forJob(steps: readonly StepPlan[]): JobAlerts {
    const all = steps.flatMap((step) => alertSettings(step) ?? []);
    const watched = this.watching(steps[0]?.sharedJob === undefined || all.length === 0 ? all[0] : all);
    return { ...watched, arguments: { ...watched.arguments, [ALERT_TOPIC_ARGUMENT]: this.topic.topicArn } };
  }

  /** A shared job has a list of settings. */
  public watching(settings: AlertSettings | AlertSettings[] | undefined): JobAlerts {
    return {
      arguments: settings ? { [ALERTS_ARGUMENT]: this.encoded(settings) } : {},
      tags: { [PIPELINE_TAG]: this.context.plan.orchestration.stateMachineName },
    };
  }

  private encoded(settings: AlertSettings | AlertSettings[]): string {
    // ASCII only, so that no reader has to agree with us on an encoding.
    const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const json = this.context.fill(JSON.stringify(settings).replace(/[^ -~]/g, escaped));
    return Token.isUnresolved(json) ? Fn.base64(json) : Buffer.from(json).toString('base64');
  }

  /** CloudWatch publishes as itself, not through a role, so only resource policies can admit it. */
  private admitAlarms(): void {
    const allow = (actions: string[], resource: string) =>
      new iam.PolicyStatement({
        principals: [new iam.ServicePrincipal('cloudwatch.amazonaws.com')],
        actions,
        resources: [resource],
        conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } },
      });
    const onTopic = this.topic.addToResourcePolicy(allow(['sns:Publish'], this.topic.topicArn));
    const onKey = this.topic.masterKey?.addToResourcePolicy(allow(['kms:Decrypt', 'kms:GenerateDataKey*'], '*'));
    if (!onTopic.statementAdded) {
      this.context.report(
        ALERT_FINDINGS.policyOutOfReach,
        "The alert topic is imported, so the stack can't change its policy.",
        'Let cloudwatch.amazonaws.com call sns:Publish on it. If it is encrypted, import it with its keyArn.',
      );
    }
    if (onKey?.statementAdded === false) {
      this.context.report(
        ALERT_FINDINGS.policyOutOfReach,
        "The key of the alert topic is imported, so the stack can't change its policy.",
        "Let cloudwatch.amazonaws.com, and this account's roles, call kms:Decrypt and kms:GenerateDataKey* on it.",
      );
    }
  }
}
