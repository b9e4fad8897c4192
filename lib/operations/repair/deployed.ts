import { randomUUID } from 'node:crypto';
import { DeleteObjectCommand, GetObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { REPAIR_ARGUMENT, REQUESTS_FOLDER, type RepairRequest, STEP_ARGUMENT } from '../../job-plan';
import { VALUE_ARGUMENT } from '../../plan/glue/job-arguments';
import { deployValue } from '../../plan/placeholders/deploy-values';
import { parseS3 } from '../../plan/policy';
import { unlessMissing } from '../aws/errors';
import { evidenceRunId, glueJob, startGlueJob, waitForGlueJob } from '../aws/glue-jobs';
import type { AwsSession } from '../aws/session';
import { InvalidRequestError } from '../invalid-request';
import { glueJobName, type JobStep } from '../steps';
import { type RepairOutcome, repairOutcome } from './request';

export async function callerArn(session: AwsSession): Promise<string> {
  return (await session.client(STSClient).send(new GetCallerIdentityCommand({}))).Arn ?? 'unknown';
}

/**
 * Has the step's own job make the repair. The request travels as an object, which takes a grant of its own to write
 * and which the job deletes, whereas Glue shows a run's arguments to anyone who may watch the job.
 */
export async function repairDeployed(
  session: AwsSession,
  step: JobStep,
  request: RepairRequest,
): Promise<RepairOutcome> {
  const jobName = glueJobName(step);
  const { bucket: Bucket, key } = await requestsFolder(session, step, jobName);
  const [s3, id] = [session.client(S3Client), randomUUID()];
  const [asked, answered] = [`${key}/${id}.json`, `${key}/${id}.outcome.json`];
  await s3.send(new PutObjectCommand({ Bucket, Key: asked, Body: JSON.stringify(request) }));
  const runId = await startGlueJob(session, jobName, { [REPAIR_ARGUMENT]: id, [STEP_ARGUMENT]: step.name }).catch(
    async (error) => {
      await s3.send(new DeleteObjectCommand({ Bucket, Key: asked }));
      throw error;
    },
  );
  session.onProgress?.(`${step.name}: started Glue run ${runId}`);
  const { JobRunState, ErrorMessage } = await waitForGlueJob(session, jobName, runId);
  const answer = await unlessMissing(s3.send(new GetObjectCommand({ Bucket, Key: answered })));
  const text = await answer?.Body?.transformToString();
  for (const Key of [asked, answered]) await s3.send(new DeleteObjectCommand({ Bucket, Key }));
  if (text) return repairOutcome(JSON.parse(text));
  const error_message = ErrorMessage ?? `The run ended as ${JobRunState}, without an outcome.`;
  return { run_id: evidenceRunId(step.job.plan.job, runId), status: 'FAILED', error_message, report: {} };
}

/** The deployed job's arguments hold what only the deployment knows, such as the name of the warehouse. */
async function requestsFolder(session: AwsSession, step: JobStep, jobName: string) {
  const job = await glueJob(session, jobName);
  if (!job) throw new InvalidRequestError(`There is no Glue job ${jobName}. Deploy the project, or add --local.`);
  let folder = `${step.job.plan.repair.location}/${REQUESTS_FOLDER}`;
  for (const [name, pair] of Object.entries(job.DefaultArguments ?? {})) {
    const at = pair.indexOf('=');
    if (name.startsWith(VALUE_ARGUMENT)) folder = folder.replaceAll(deployValue(pair.slice(0, at)), pair.slice(at + 1));
  }
  const address = folder.includes('{{') ? undefined : parseS3(folder);
  if (!address) throw new InvalidRequestError(`The job ${jobName} has another warehouse. Deploy the project first.`);
  return address;
}
