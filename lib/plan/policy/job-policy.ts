import type { StepJob } from '../project-plan';
import { COMMIT_TABLE, onTables, readHiveTables, readsHiveTables, readTables } from './catalog';
import { appendEvidence, hideRejectedRows, ownEvidence } from './evidence';
import { glueRuntime } from './glue-runtime';
import { listFolders, MANAGE_OBJECTS, onFolders, onObjects, READ_OBJECTS } from './s3';
import { literal, localArn, policyDocument, type Statement } from './statement';

/** What a contract's job needs for its own sources, target, state and rejected rows. */
export function contractStatements({ plan, access }: Pick<StepJob, 'plan' | 'access'>): Statement[] {
  const owned = [plan.target.location, plan.progress.location, plan.repair.location];
  return [
    onTables(COMMIT_TABLE, [plan.target]),
    onFolders(MANAGE_OBJECTS, owned),
    ...listFolders([...owned, ...access.readPaths]),
    ...ownEvidence(plan),
    onObjects(READ_OBJECTS, access.readPaths),
    onFolders(READ_OBJECTS, access.readPaths),
    ...hideRejectedRows(plan.evidence, access.readPaths),
    ...readTables(access.readTables),
    { actions: ['secretsmanager:GetSecretValue'], resources: access.secrets.flatMap(secretArns) },
    ...(readsHiveTables(plan) ? readHiveTables(access.readTables) : []),
    ...access.statements,
  ];
}

/** Secrets Manager ends each ARN with six random characters, which a name or a partial ARN lacks. */
function secretArns(id: string): string[] {
  if (!id.startsWith('arn:')) return [localArn('secretsmanager', `secret:${literal(id)}-??????`)];
  return [literal(id), `${literal(id)}-??????`];
}

/**
 * The policy of a contract's job, as far as the plan settles it. Deploy-time values stay as placeholders, and the
 * stack adds the job's assets and keys. A shared job has the statements of all the contracts in it.
 */
export function jobPolicy(job: StepJob, name = job.plan.job, contracts: readonly StepJob[] = [job]): object {
  return policyDocument([
    ...contracts.flatMap((each) => [...contractStatements(each), ...appendEvidence(each.plan.evidence)]),
    ...glueRuntime(name, job.glue),
  ]);
}
