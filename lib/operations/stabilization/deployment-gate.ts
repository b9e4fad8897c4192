import type { Job } from '@aws-sdk/client-glue';
import { HeadObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { PLAN_ARGUMENT } from '../../plan/glue/job-arguments';
import { unlessMissing } from '../aws/errors';
import { glueJob } from '../aws/glue-jobs';
import { mapCalls } from '../aws/map-calls';
import type { AwsSession } from '../aws/session';
import { glueJobName } from '../steps';
import type { JobTemplate, SynthesizedJob } from './assembly';
import { counted, type Judgement, named, notRun } from './gate';

/** GetJob spells these as CloudFormation does. */
const COMPARED = [
  'Command',
  'Connections',
  'DefaultArguments',
  'ExecutionClass',
  'ExecutionProperty',
  'GlueVersion',
  'MaxRetries',
  'NumberOfWorkers',
  'Role',
  'Timeout',
  'WorkerType',
] as const;

/** G2: the jobs in Glue are the ones in the templates, and their scripts and plans are in S3. */
export async function deploymentGate(jobs: readonly SynthesizedJob[], session: AwsSession): Promise<Judgement> {
  const published = new Map<string, Promise<boolean>>();
  const isPublished = (uri: string) => {
    if (!published.has(uri)) published.set(uri, objectExists(session, uri));
    return published.get(uri);
  };
  const evidence = await mapCalls(jobs, async ({ step, template = {} }) => {
    const job = await glueJob(session, glueJobName(step));
    const differences = job ? jobDifferences(template, job) : ['not deployed'];
    for (const uri of [job?.Command?.ScriptLocation, job?.DefaultArguments?.[PLAN_ARGUMENT]]) {
      if (uri && !(await isPublished(uri))) differences.push(`${uri} is missing`);
    }
    return { step: step.name, job_name: glueJobName(step), deployed: job !== undefined, differences };
  });
  if (!evidence.some(({ deployed }) => deployed)) return notRun('No job is deployed; run `npx cdk deploy`.');
  const { origin } = session;
  const differing = evidence.filter(({ differences }) => differences.length > 0).map(({ step }) => step);
  if (differing.length > 0)
    return { status: 'FAIL', origin, summary: `Not deployed as synthesized: ${named(differing)}.`, evidence };
  return { status: 'PASS', origin, summary: `Glue holds ${counted(jobs.length, 'job')} as synthesized.`, evidence };
}

/** The names of the properties that differ. Their values stay out of the report. */
function jobDifferences(template: JobTemplate, job: Job): string[] {
  const added = Object.keys(job.DefaultArguments ?? {}).filter(
    (name) => template.DefaultArguments?.[name] === undefined,
  );
  return [
    ...COMPARED.flatMap((name) => differences(name, template[name], job[name])),
    ...added.map((name) => `DefaultArguments.${name}`),
  ];
}

function differences(path: string, expected: unknown, actual: unknown): string[] {
  if (expected === undefined) return [];
  const parts = literalParts(expected);
  if (parts) return actual !== undefined && fits(String(actual), parts) ? [] : [path];
  const members = (actual ?? {}) as Record<string, unknown>;
  return Object.entries(expected as object).flatMap(([key, value]) =>
    differences(`${path}.${key}`, value, members[key]),
  );
}

/** A scalar's text, cut wherever CloudFormation fills something in. Undefined for a map or a list. */
function literalParts(value: unknown): string[] | undefined {
  if (typeof value !== 'object' || value === null) return [String(value)];
  const [name = '', argument] = Object.entries(value)[0] ?? [];
  if (name === 'Fn::Sub' && typeof argument === 'string') return argument.split(/\$\{[^}]*\}/);
  if (name !== 'Fn::Join' || !Array.isArray(argument[1]))
    return name === 'Ref' || name.startsWith('Fn::') ? ['', ''] : undefined;
  const parts = [''];
  for (const [at, item] of argument[1].entries()) {
    const [first, ...rest] = literalParts(item) ?? ['', ''];
    parts.push(`${parts.pop()}${at > 0 ? argument[0] : ''}${first}`, ...rest);
  }
  return parts;
}

/** Whether the text is these parts in order, with anything between them. */
function fits(text: string, [first = '', ...rest]: readonly string[]): boolean {
  if (rest.length === 0) return text === first;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(rest.at(-1) ?? '');
}

async function objectExists(session: AwsSession, uri: string): Promise<boolean> {
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.+)$/.exec(uri) ?? [];
  if (!Bucket) return false;
  return (await unlessMissing(session.client(S3Client).send(new HeadObjectCommand({ Bucket, Key })))) !== undefined;
}
