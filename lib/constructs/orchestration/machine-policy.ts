import {
  appendEvidence,
  bucketArn,
  listFolders,
  localArn,
  parseS3,
  readTables,
  type Statement,
} from '../../plan/policy';
import { readHiveTables } from '../../plan/policy/catalog';
import { literal } from '../../plan/policy/statement';
import { GET_DATA_ACCESS } from '../jobs/lake-formation';
import type { ProjectContext } from '../project-context';
import type { Machine } from './definition/pipeline';
import type { PipelineStep } from './definition/pipeline-step';
import { VERDICT_TABLE } from './definition/verdict';

const RUNS_TABLE = 'ctrl_ingestion_runs';

const LOG_DELIVERY = ['Create', 'Get', 'Update', 'Delete'].map((verb) => `logs:${verb}LogDelivery`);

const TELEMETRY: Statement = {
  actions: [
    ...LOG_DELIVERY,
    'logs:ListLogDeliveries',
    'logs:PutResourcePolicy',
    'logs:DescribeResourcePolicies',
    'logs:DescribeLogGroups',
    'xray:PutTraceSegments',
    'xray:PutTelemetryRecords',
    'xray:GetSamplingRules',
    'xray:GetSamplingTargets',
  ],
  resources: ['*'],
  reason: 'Step Functions requires these for logging and tracing, and none of them takes a resource.',
};

export function machineArn(name: string): string {
  return localArn('states', `stateMachine:${name}`);
}

function onExecutions(actions: readonly string[], machines: readonly string[]): Statement {
  const resources = machines.map((name) => localArn('states', `execution:${name}:*`));
  return { actions, resources, reason: "The state machine's executions are named when they start." };
}

export function readExecutions(machine: string): Statement {
  return onExecutions(['states:DescribeExecution'], [machine]);
}

/** For overlap control and resuming, which only the pipeline's main state machine does. */
export function ownExecutions(machine: string): Statement[] {
  return [{ actions: ['states:ListExecutions'], resources: [machineArn(machine)] }, readExecutions(machine)];
}

/** What the states of one machine call. `publish` is the right to publish an alert. */
export function machineStatements(
  context: ProjectContext,
  machine: Machine,
  publish: readonly Statement[],
  checkFunctionArn: string,
): Statement[] {
  const parts = machine.parts.map(({ name }) => name);
  const managedRule = localArn('events', 'rule/StepFunctionsGetEventsForStepFunctionsExecutionRule');
  const probed = machine.steps.filter(({ acceptance }) => acceptance);
  return [
    TELEMETRY,
    onJobs(['glue:StartJobRun', 'glue:GetJobRun', 'glue:GetJobRuns', 'glue:BatchStopJobRun'], machine.steps),
    { actions: ['states:StartExecution'], resources: parts.map(machineArn) },
    onExecutions(['states:DescribeExecution', 'states:StopExecution'], parts),
    {
      actions: ['events:DescribeRule', 'events:PutRule', 'events:PutTargets'],
      resources: parts.length > 0 ? [managedRule] : [],
    },
    { actions: ['lambda:InvokeFunction'], resources: machine.steps.length > 0 ? [checkFunctionArn] : [] },
    ...(machine.steps.length > 0 ? skipStatements(context, machine.steps) : []),
    ...(probed.length > 0 ? [...probeStatements(context, probed), ...publish] : []),
  ];
}

function onJobs(actions: readonly string[], steps: readonly PipelineStep[]): Statement {
  return { actions, resources: steps.map(({ jobName }) => localArn('glue', `job/${literal(jobName)}`)).sort() };
}

/** Running queries that list and add to these folders. */
function athenaStatements(context: ProjectContext, folders: readonly string[]): Statement[] {
  const buckets = folders.flatMap((folder) => parseS3(folder)?.bucket ?? []);
  return [
    ...context.workgroup.statements,
    { actions: ['athena:ListQueryExecutions'], resources: [localArn('athena', `workgroup/${context.workgroup.name}`)] },
    ...context.dataKeyStatements,
    ...listFolders(folders),
    { actions: ['s3:GetBucketLocation'], resources: buckets.map(bucketArn) },
    ...(context.runtime.lakeFormation ? [GET_DATA_ACCESS] : []),
  ];
}

/** Adds the run rows of the steps that the check skips. */
function skipStatements(context: ProjectContext, steps: readonly PipelineStep[]): Statement[] {
  const databases = context.fill([...new Map(steps.map(({ evidence }) => [evidence.database, evidence])).values()]);
  databases.sort((a, b) => (a.database < b.database ? -1 : 1));
  return [
    ...athenaStatements(
      context,
      databases.map(({ location }) => `${location}/${RUNS_TABLE}`),
    ),
    ...databases.flatMap((database) => appendEvidence(database, [RUNS_TABLE])),
  ];
}

/** Reads the probed tables, and writes to none but the table of verdicts. */
function probeStatements(context: ProjectContext, steps: readonly PipelineStep[]): Statement[] {
  const probes = context.fill(steps.flatMap(({ acceptance }) => acceptance ?? []));
  const reads = probes.flatMap((probe) => probe.reads);
  const folders = [
    ...reads.flatMap(({ location }) => location ?? []),
    ...probes.map(({ record }) => `${record.location}/${VERDICT_TABLE}`),
  ];
  return [
    ...athenaStatements(context, folders),
    ...readTables(reads),
    // A probed table may be Hive's, and Athena's DDL looks up the `default` database as Spark does.
    ...readHiveTables(reads),
    ...probes.flatMap(({ record }) => appendEvidence(record, [VERDICT_TABLE])),
    onJobs(['glue:GetJob'], steps),
  ];
}
