import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import * as events from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import * as glue from 'aws-cdk-lib/aws-glue';
import { Construct } from 'constructs';
import { EVIDENCE_TABLE_NAMES } from '../../evidence';
import type { LocatedTable } from '../../job-plan';
import { JOB_PLAN_FORMAT, type MaintenancePlan } from '../../job-plan';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import { maintenanceJobName } from '../../plan/names/maintenance-job-name';
import { dotted } from '../../plan/names/names';
import type { UpkeepCall } from '../../plan/pipeline/check-calls';
import {
  listFolders,
  localArn,
  MANAGE_OBJECTS,
  onFolders,
  onObjects,
  onTables,
  READ_OBJECTS,
  READ_TABLE,
  type Statement,
} from '../../plan/policy';
import type { GlueSettings, ProjectPlan } from '../../plan/project-plan';
import { grantStatements } from '../iam';
import { RunnerJob } from '../jobs/runner-job';
import type { CheckFunction } from '../orchestration/check-function';
import type { ProjectContext } from '../project-context';
import type { AlertTopic } from './alert-topic';
import type { MaintenanceOptions } from './maintenance-options';

export interface MaintenanceProps extends MaintenanceOptions {
  readonly context: ProjectContext;
  readonly alerts: AlertTopic;
  readonly check: CheckFunction;
}

/** Naming more tables than this one by one would take much of a template, and in the end more than a role holds. */
const MOST_TABLES_NAMED = 60;

const SETTINGS: GlueSettings = {
  version: '5.1',
  description: 'Compacts the tables of a ContractForge project, expires their snapshots and removes leftover files',
  workerType: 'G.1X',
  numberOfWorkers: 2,
  timeoutMinutes: 480,
  maxRetries: 0,
  flex: true,
  autoScaling: false,
  connectionNames: [],
  sparkConf: {},
  defaultArguments: {},
  extraJars: [],
  extraPyFiles: [],
  pythonModules: [],
};

/** One job for all of a project's tables. Glue's table optimizers take three resources a table, and a table that exists. */
export class Maintenance extends Construct {
  public readonly job: RunnerJob;

  constructor(scope: Construct, id: string, props: MaintenanceProps) {
    super(scope, id);
    const { context, numberOfWorkers = SETTINGS.numberOfWorkers } = props;
    const jobName = maintenanceJobName(context.plan);
    const schedule = props.schedule?.expressionString ?? nightly(jobName);
    const snapshotDays = props.snapshotRetention?.toDays({ integral: false });
    const refuse = (message: string, fix: string) => context.report(CONSTRUCT_FINDINGS.invalidProp, message, fix);
    if (!schedule.startsWith('cron(')) {
      refuse(`maintenance.schedule is ${schedule}, and upkeep takes only cron.`, 'Use events.Schedule.cron().');
    }
    if (snapshotDays !== undefined && snapshotDays < 1) {
      refuse('maintenance.snapshotRetention could delete files that a running job reads.', 'Keep at least one day.');
    }
    if (!Number.isInteger(numberOfWorkers) || numberOfWorkers < 2) {
      refuse(`maintenance.numberOfWorkers is ${numberOfWorkers}.`, 'Give a whole number, two or more.');
    }

    const tables = tablesOf(context.plan);
    const watched = props.alerts.watching({ contract: jobName, failure: true });
    this.job = new RunnerJob(this, 'Job', {
      ...watched,
      context,
      jobName,
      glue: { ...SETTINGS, numberOfWorkers },
      plan: `${JSON.stringify({ format: JOB_PLAN_FORMAT, kind: 'maintenance', snapshotDays, tables } satisfies MaintenancePlan, null, 2)}\n`,
      statements: upkeepStatements(context.fill(tables)),
    });
    const trigger = new glue.CfnTrigger(this, 'Trigger', {
      type: 'ON_DEMAND',
      actions: [{ jobName: this.job.jobName }],
    });
    grantStatements(this, props.check.role, [
      { actions: ['glue:StartTrigger'], resources: [localArn('glue', `trigger/${trigger.ref}`)] },
      onObjects(READ_OBJECTS, [this.job.planUrl]),
    ]);
    const call: UpkeepCall = { ask: 'upkeep', job: jobName, trigger: trigger.ref };
    new events.Rule(this, 'Schedule', {
      schedule: events.Schedule.expression(schedule),
      targets: [new LambdaFunction(props.check.function, { event: events.RuleTargetInput.fromObject(call) })],
    });
  }
}

/** Projects that share an evidence database start at different minutes. */
function nightly(jobName: string): string {
  return `cron(${createHash('sha256').update(jobName).digest().readUInt16BE() % 60} 3 * * ? *)`;
}

export function tablesOf({ steps }: ProjectPlan): LocatedTable[] {
  const tables = new Map<string, LocatedTable>();
  for (const { target, evidence } of steps.flatMap(({ job }) => job?.plan ?? [])) {
    const controlTables = EVIDENCE_TABLE_NAMES.map((table) => ({
      database: evidence.database,
      table,
      location: `${evidence.location}/${table}`,
    }));
    for (const { database, table, location } of [target, ...controlTables]) {
      tables.set(dotted({ database, table }), { database, table, location });
    }
  }
  return [...tables.values()].sort((a, b) => (dotted(a) < dotted(b) ? -1 : 1));
}

/** Commits to the tables and manages their files. It can neither create nor drop one. */
function upkeepStatements(tables: readonly LocatedTable[]): Statement[] {
  const commit = [...READ_TABLE, 'glue:UpdateTable'];
  const onFiles = (folders: string[]) => [onFolders(MANAGE_OBJECTS, folders), ...listFolders(folders)];
  if (tables.length <= MOST_TABLES_NAMED) return [onTables(commit, tables), ...onFiles(tables.map((x) => x.location))];
  const paths = tables.flatMap(({ database }) => ['catalog', `database/${database}`, `table/${database}/*`]);
  return [
    {
      actions: commit,
      resources: paths.map((path) => localArn('glue', path)),
      reason: "The project has too many tables to name, so upkeep reaches those of the project's databases.",
    },
    ...onFiles(tables.map(({ location }) => posix.dirname(location))),
  ];
}
