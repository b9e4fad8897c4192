import type * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import type { RunnerJob } from '../jobs/runner-job';
import { alarmOnAny } from './alarm';
import { ProjectDashboard } from './dashboard';
import { Maintenance } from './maintenance';
import type { MaintenanceOptions } from './maintenance-options';
import { Monitor, type MonitorProps } from './monitor';

export interface OperationsProps extends MonitorProps {
  /** @default - on, with the defaults of `MaintenanceOptions` */
  readonly maintenance?: MaintenanceOptions;
}

/** What lets a project run unattended: its monitor, alarms, dashboard and table upkeep. */
export class Operations extends Construct {
  /** The function that turns failures and late tables into alerts. */
  public readonly monitor: lambda.IFunction;
  /** For the faults that the monitor can't report: its own, and a schedule that couldn't start the pipeline. */
  public readonly alarms: readonly cloudwatch.Alarm[];
  /** The dashboard of the pipeline's executions and jobs. */
  public readonly dashboard: cloudwatch.Dashboard;
  /** The job that compacts and cleans the tables. Undefined when maintenance is off. */
  public readonly maintenanceJob?: RunnerJob;

  constructor(scope: Construct, id: string, props: OperationsProps) {
    super(scope, id);
    const { context, alerts, orchestration, maintenance } = props;
    const monitor = new Monitor(this, 'Monitor', props);
    this.monitor = monitor.function;

    const alarm = (name: string, metric: cloudwatch.Metric, description: string) =>
      alarmOnAny(this, name, metric, alerts.topic, `${context.plan.orchestration.stateMachineName}: ${description}`);
    const missedStarts = orchestration.deadLetterQueue?.metricApproximateNumberOfMessagesVisible();
    const alarms = [
      alarm(
        'MonitorFailing',
        this.monitor.metricErrors(),
        'the monitor is failing, so alerts may be lost. See its log.',
      ),
      ...(missedStarts
        ? [
            alarm(
              'StartMissed',
              missedStarts,
              'the schedule could not start the pipeline. Read and purge its dead-letter queue.',
            ),
          ]
        : []),
    ];
    this.alarms = alarms;

    this.dashboard = new ProjectDashboard(this, 'Dashboard', {
      pipeline: context.plan.orchestration.stateMachineName,
      stateMachine: orchestration.stateMachine,
      monitorLog: monitor.logGroup,
      alarms,
    });
    if (maintenance?.enabled !== false) {
      this.maintenanceJob = new Maintenance(this, 'Maintenance', {
        ...maintenance,
        context,
        alerts,
        check: orchestration.check,
      }).job;
    }
  }
}
