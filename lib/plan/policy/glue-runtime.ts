import type { GlueSettings } from '../project-plan';
import { listFolders, MANAGE_OBJECTS, onFolders, onObjects, READ_OBJECTS } from './s3';
import { literal, localArn, placeholder, type Statement } from './statement';

export const LOG_PREFIX_ARGUMENT = '--custom-logGroup-prefix';

/** The stem of a job's log groups. Glue appends the rest of each name. */
export function logGroupPrefix(jobName: string, glue: GlueSettings): string {
  return glue.defaultArguments[LOG_PREFIX_ARGUMENT] ?? `/aws-glue/jobs/${jobName.replace(/[^\w-]/g, '_')}`;
}

/** What Glue itself does in a job's name: logs, libraries, connections and whatever the job's arguments switch on. */
export function glueRuntime(jobName: string, glue: GlueSettings): Statement[] {
  const listed = (argument: string): string[] => glue.defaultArguments[argument]?.split(',').map((x) => x.trim()) ?? [];

  const scratch = ['--TempDir', '--spark-event-logs-path', '--python-virtual-env-storage-prefix'].flatMap(listed);
  return [
    {
      actions: ['logs:CreateLogGroup', 'logs:AssociateKmsKey', 'logs:CreateLogStream', 'logs:PutLogEvents'],
      resources: [localArn('logs', `log-group:${literal(logGroupPrefix(jobName, glue))}/*`)],
      reason: "Glue names the log groups and streams under the job's own prefix.",
    },
    onObjects(READ_OBJECTS, [
      ...glue.extraJars,
      ...glue.extraPyFiles,
      ...glue.pythonModules,
      ...['--extra-files', '--python-virtual-env'].flatMap(listed),
    ]),
    onFolders(MANAGE_OBJECTS, scratch),
    ...listFolders(scratch),
    ...metrics(glue),
    ...connections(glue.connectionNames),
  ];
}

function metrics({ defaultArguments }: GlueSettings): Statement[] {
  if (!('--enable-metrics' in defaultArguments || '--enable-observability-metrics' in defaultArguments)) return [];
  return [
    {
      actions: ['cloudwatch:PutMetricData'],
      resources: ['*'],
      conditions: { StringEquals: { 'cloudwatch:namespace': ['Glue', 'AWS/Glue'] } },
      reason: "PutMetricData takes no resource; a condition holds it to Glue's namespace.",
    },
  ];
}

function connections(names: readonly string[]): Statement[] {
  if (names.length === 0) return [];
  const described = [
    'NetworkInterfaces',
    'Subnets',
    'SecurityGroups',
    'VpcEndpoints',
    'RouteTables',
    'VpcAttribute',
    'Vpcs',
  ];
  return [
    {
      actions: ['glue:GetConnection'],
      resources: ['catalog', ...names.map((name) => `connection/${literal(name)}`)].map((x) => localArn('glue', x)),
    },
    {
      actions: [
        'ec2:CreateNetworkInterface',
        'ec2:DeleteNetworkInterface',
        ...described.map((x) => `ec2:Describe${x}`),
      ],
      resources: ['*'],
      conditions: { StringEquals: { 'aws:RequestedRegion': placeholder('Region') } },
      reason: "Glue creates a connection's network interfaces at run time, and the Describe calls take no resource.",
    },
    {
      actions: ['ec2:CreateTags', 'ec2:DeleteTags'],
      resources: [localArn('ec2', 'network-interface/*')],
      conditions: { 'ForAllValues:StringEquals': { 'aws:TagKeys': ['aws-glue-service-resource'] } },
      reason: 'Glue tags the network interfaces that it creates at run time.',
    },
  ];
}
