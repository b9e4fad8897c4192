import { Fn, Token } from 'aws-cdk-lib';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import { contractStatements, localArn, onTables, parseS3, type Statement } from '../../plan/policy';
import { hideKeptRecords } from '../../plan/policy/evidence';
import type { StepJob } from '../../plan/project-plan';
import { decryptWith } from '../iam';
import type { ProjectContext } from '../project-context';
import { isInBucket } from '../storage/project-storage';

/** A contract's own statements, with what only the stack knows: tokens, the keys of sources, and Lake Formation. */
export function deployedStatements(
  context: ProjectContext,
  job: StepJob,
  sourceBuckets: readonly s3.IBucket[],
): Statement[] {
  const { target, progress, evidence, repair } = job.plan;
  const plan = {
    ...job.plan,
    target: { ...target, location: context.fill(target.location) },
    progress: { ...progress, location: context.fill(progress.location) },
    repair: { ...repair, location: context.fill(repair.location) },
    evidence: { ...evidence, location: context.fill(evidence.location) },
  };
  const access = context.fill(job.access);
  const reads = [...access.readPaths, ...access.readTables.flatMap(({ location }) => location ?? [])];
  const folders = [plan.target.location, plan.progress.location, plan.evidence.location, ...reads];
  if (folders.some((uri) => startsWithToken(uri) && !parseS3(uri))) {
    context.report(
      CONSTRUCT_FINDINGS.opaqueLocation,
      `The job ${plan.job} uses an S3 address that starts with a deploy-time value, so its bucket is unknown.`,
      "Pass the bucket and the folder apart, as bucket.s3UrlForObject('in') does.",
    );
  }
  const sources = sourceBuckets.filter((bucket) => reads.some((uri) => isInBucket(uri, bucket)));
  const { steps } = context.plan;
  const ownName = steps.find((step) => step.job === job)?.jobName;
  const readsAbove = access.readPaths.some((uri) => parseS3(uri)?.bucket === parseS3(plan.repair.location)?.bucket);
  const others = steps.flatMap((step) => (step.job && step.jobName !== ownName ? step.job.plan.repair.location : []));
  return [
    ...contractStatements({ plan, access: { ...access, secrets: access.secrets.map(secretId) } }),
    hideKeptRecords(readsAbove ? context.fill(others) : [], access.readPaths),
    decryptWith(sources.flatMap(({ encryptionKey }) => encryptionKey?.keyArn ?? [])),
    // With Lake Formation, Iceberg creates a placeholder table first, and deletes it if the commit fails.
    onTables(['glue:DeleteTable'], context.runtime.lakeFormation ? [target] : []),
  ];
}

function startsWithToken(text: string): boolean {
  return text.startsWith('${') && Token.isUnresolved(text);
}

/**
 * A token may turn out to be a secret's name or its ARN. CloudFormation has no test for that, but in
 * `<id>:secret:<id>` the second field is the name either way.
 */
function secretId(id: string): string {
  if (!startsWithToken(id)) return id;
  const name = Fn.select(1, Fn.split(':secret:', `${id}:secret:${id}`));
  // From a whole ARN the name comes with its random ending, which only the ARN form leaves as it is.
  return localArn('secretsmanager', `secret:${name}`);
}
