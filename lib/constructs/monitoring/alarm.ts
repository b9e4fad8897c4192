import { Duration } from 'aws-cdk-lib';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type * as sns from 'aws-cdk-lib/aws-sns';
import type { Construct } from 'constructs';

/** Tells the topic when a metric that should stay at zero doesn't. */
export function alarmOnAny(
  scope: Construct,
  id: string,
  metric: cloudwatch.Metric,
  topic: sns.ITopic,
  alarmDescription: string,
): cloudwatch.Alarm {
  const alarm = metric.with({ period: Duration.minutes(5) }).createAlarm(scope, id, {
    alarmDescription,
    threshold: 1,
    evaluationPeriods: 1,
    treatMissingData: cloudwatch.TreatMissingData.NOT_BREACHING,
  });
  alarm.addAlarmAction(new SnsAction(topic));
  return alarm;
}
