import { Duration } from 'aws-cdk-lib';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import type * as logs from 'aws-cdk-lib/aws-logs';
import type * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';

export interface ProjectDashboardProps {
  /** The name of the state machine, which is the dimension of the monitor's metrics. */
  readonly pipeline: string;
  readonly stateMachine: sfn.IStateMachine;
  readonly monitorLog: logs.ILogGroup;
  readonly alarms: cloudwatch.IAlarm[];
}

const PERIOD = Duration.hours(1);

/** Contracts appear as rows of log queries, so the dashboard and its cost are the same for five contracts or a thousand. */
export class ProjectDashboard extends cloudwatch.Dashboard {
  constructor(scope: Construct, id: string, { pipeline, stateMachine, monitorLog, alarms }: ProjectDashboardProps) {
    super(scope, id, { defaultInterval: Duration.days(7) });
    const counted = (metricName: string, label: string, statistic = cloudwatch.Stats.SUM) =>
      new cloudwatch.Metric({
        namespace: 'ContractForge',
        dimensionsMap: { Pipeline: pipeline },
        period: PERIOD,
        metricName,
        label,
        statistic,
      });
    const graph = (title: string, left: cloudwatch.IMetric[]) =>
      new cloudwatch.GraphWidget({ title, left, leftYAxis: { min: 0 } });
    const table = (title: string, queryLines: string[]) =>
      new cloudwatch.LogQueryWidget({
        title,
        queryLines,
        logGroupNames: [monitorLog.logGroupName],
        width: 12,
        height: 8,
      });

    this.addWidgets(new cloudwatch.AlarmStatusWidget({ title: pipeline, alarms, width: 24, height: 2 }));
    this.addWidgets(
      graph('Executions', [
        stateMachine.metricSucceeded({ period: PERIOD, label: 'succeeded or skipped' }),
        stateMachine.metricFailed({ period: PERIOD, label: 'failed' }),
        stateMachine.metricTimedOut({ period: PERIOD, label: 'timed out' }),
        counted('StartsSkipped', 'skipped'),
      ]),
      graph('Execution time', [stateMachine.metricTime({ period: PERIOD, statistic: cloudwatch.Stats.MAXIMUM })]),
      graph('Job runs', [counted('JobsSucceeded', 'succeeded'), counted('JobsFailed', 'failed')]),
      graph('Contracts past their freshness SLA', [counted('StaleContracts', 'stale', cloudwatch.Stats.MAXIMUM)]),
    );
    this.addWidgets(
      table('Jobs', [
        'filter ispresent(job)',
        'stats count(*) as runs, sum(JobsFailed) as failed, latest(state) as last, max(seconds) as longest_s by job',
        'sort failed desc',
      ]),
      table('Failure and freshness alerts', [
        'filter ispresent(alert)',
        'fields @timestamp, contract, summary',
        'sort @timestamp desc',
        'limit 100',
      ]),
    );
  }
}
