import {
  type DatabasePlan,
  deployValue,
  type GlueSettings,
  type ProjectPlan,
  stackName,
  WAREHOUSE_VALUE,
} from '../plan';
import { maintenanceJobName } from '../plan/names/maintenance-job-name';
import { DEFAULT_DATABASE } from '../plan/names/names';
import { logGroupPrefix } from '../plan/policy';
import { glueJobName, type JobStep, jobSteps } from './steps';

export interface CleanupCommand {
  readonly resource: string;
  readonly name: string;
  readonly command: readonly string[];
  /** `command`, quoted for a POSIX shell. */
  readonly shell: string;
  readonly warning?: string;
}

export type CleanupPlan = ReturnType<typeof cleanupPlan>;

/** No bucket can have this name, so a command that is run unedited removes nothing. */
const OWN_BUCKET = 'WAREHOUSE_BUCKET';
const LOGS = 'Glue creates these outside the stack. Remove each that is listed with `aws logs delete-log-group`.';
const SHARED = 'Other projects may keep data here too.';

/** What removing a project takes, including what its stack retains. It calls nothing and deletes nothing. */
export function cleanupPlan(plan: ProjectPlan) {
  const aws: Aws = (resource, name, args, warning) =>
    cleanupCommand(resource, name, ['aws', ...args, ...(plan.region ? ['--region', plan.region] : [])], warning);
  const evidence = plan.databases.filter((database) => database.holdsEvidence);
  const home = (evidence[0] ?? plan.databases[0])?.location;
  const stack = stackName(plan);
  const artifacts = plan.artifacts.uri;
  return {
    project: plan.projectFile,
    environment: plan.environmentFile ?? null,
    environment_key: plan.environmentKey,
    mode: 'plan',
    destructive: false,
    notes: [
      'Nothing was deleted. Run the stack commands first, then those of the steps, then the shared ones.',
      'Deleting the stack removes its jobs, roles, state machine, schedule and workgroup. It retains databases, buckets and the key.',
      `If your own CDK app deploys the project, use that app's stack instead of ${stack}.`,
      `The first command lists the stack's resources. Keep its output: it has the names for ${OWN_BUCKET}, ACCESS_LOGS_BUCKET and KEY_ID.`,
    ],
    stack: {
      name: stack,
      commands: [
        aws('stack_inventory', stack, ['cloudformation', 'list-stack-resources', '--stack-name', stack]),
        aws('cloudformation_stack', stack, ['cloudformation', 'delete-stack', '--stack-name', stack]),
      ],
    },
    steps: jobSteps(plan).map((step) => stepCleanup(step, aws)),
    shared_resources: {
      artifact_s3_uri: artifacts ?? null,
      warehouse_s3_uri: home ? folder(home.slice(0, home.lastIndexOf('/'))) : null,
      evidence_database: evidence.map(({ name }) => name).join(',') || null,
      external_resources: plan.externalResources,
      commands: [
        ...(artifacts ? [removeFolder(aws, 's3_artifact_prefix', artifacts, SHARED)] : []),
        ...plan.databases.flatMap((database) => databaseCleanup(database, aws)),
        ...retainedCleanup(plan, aws),
        ...plan.externalResources.flatMap(externalCleanup),
      ],
    },
  };
}

type Aws = (resource: string, name: string, args: readonly string[], warning?: string) => CleanupCommand;

function stepCleanup(step: JobStep, aws: Aws) {
  const { name, files, job } = step;
  const { target, progress } = job.plan;
  const jobName = glueJobName(step);
  const dropTable = ['glue', 'delete-table', '--database-name', target.database, '--name', target.table];
  return {
    name,
    contract: files[0] ?? null,
    glue_job_names: [jobName],
    target_database: target.database,
    target_table: target.table,
    cleanup_commands: [
      aws(
        'aws_glue_job',
        jobName,
        ['glue', 'delete-job', '--job-name', jobName],
        step.sharedJob && 'Other steps may share this job.',
      ),
      aws('glue_table', `${target.database}.${target.table}`, dropTable),
      removeFolder(aws, 's3_table_prefix', target.location),
      removeFolder(aws, 's3_state_prefix', progress.location),
      listLogGroups(aws, jobName, job.glue),
    ],
  };
}

function databaseCleanup({ name, location, holdsEvidence }: DatabasePlan, aws: Aws): CleanupCommand[] {
  // Every account has this database, and it holds other people's tables.
  if (name === DEFAULT_DATABASE) return [];
  const drop = ['glue', 'delete-database', '--name', name];
  if (!holdsEvidence) return [aws('glue_database', name, drop, "Drops every table in it, other projects' too.")];
  const warning = 'Destroys the record of every run, and the quarantined rows, for every project that uses it.';
  return [
    aws('glue_evidence_database', name, drop, warning),
    removeFolder(aws, 's3_warehouse_prefix', location, warning),
  ];
}

function retainedCleanup(plan: ProjectPlan, aws: Aws): CleanupCommand[] {
  const ownsBucket = plan.databases.some(({ location }) => location.includes(WAREHOUSE_VALUE));
  const onlyIfOurs = 'Only if the stack created it.';
  const bucket = (name: string) => aws('s3_bucket', name, ['s3', 'rb', `s3://${name}`, '--force'], onlyIfOurs);
  const key = ['kms', 'schedule-key-deletion', '--key-id', 'KEY_ID', '--pending-window-in-days', '30'];
  const glue = jobSteps(plan)[0]?.job.glue;
  return [
    ...(glue ? [listLogGroups(aws, maintenanceJobName(plan), { ...glue, defaultArguments: {} })] : []),
    ...(ownsBucket ? [OWN_BUCKET, 'ACCESS_LOGS_BUCKET'].map(bucket) : []),
    aws('kms_key', 'KEY_ID', key, `${onlyIfOurs} Whatever is still encrypted under it is lost.`),
  ];
}

/** The command that the project file gives for an external resource, if it gives one as a list. */
export function externalCleanup({
  resource,
  name,
  command,
}: ProjectPlan['externalResources'][number]): CleanupCommand[] {
  if (!Array.isArray(command) || command.length === 0) return [];
  return [
    cleanupCommand(String(resource ?? 'external'), String(name ?? ''), command.map(String), 'From the project file.'),
  ];
}

function listLogGroups(aws: Aws, jobName: string, glue: GlueSettings): CleanupCommand {
  const prefix = `${logGroupPrefix(jobName, glue)}/`;
  return aws('log_groups', prefix, ['logs', 'describe-log-groups', '--log-group-name-prefix', prefix], LOGS);
}

function removeFolder(aws: Aws, resource: string, location: string, warning?: string): CleanupCommand {
  return aws(resource, folder(location), ['s3', 'rm', folder(location), '--recursive'], warning);
}

/** With a trailing slash, so that `orders/` doesn't take `orders_eu/` with it. */
function folder(location: string): string {
  return `${location.replace(deployValue(WAREHOUSE_VALUE), `s3://${OWN_BUCKET}`).replace(/\/+$/, '')}/`;
}

function cleanupCommand(resource: string, name: string, command: readonly string[], warning?: string): CleanupCommand {
  const quoted = command.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`));
  return { resource, name, command, shell: quoted.join(' '), ...(warning && { warning }) };
}
