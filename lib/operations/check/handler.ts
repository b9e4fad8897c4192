/* The check as a Lambda function. It ships as it is compiled, so it may import only our own files, Node and the SDK. */

import { GlueClient, StartTriggerCommand } from '@aws-sdk/client-glue';
import { ATHENA } from '../../evidence/athena-sql';
import { evidenceWriteSql } from '../../evidence/write-queries';
import type { MaintenancePlan } from '../../job-plan';
import { PLAN_ARGUMENT } from '../../plan/glue/job-arguments';
import type { CheckAnswer, CheckCall, OutcomesCall, StepRun, UpkeepCall } from '../../plan/pipeline/check-calls';
import { ANCESTRY_ARGUMENTS } from '../../plan/pipeline/execution';
import { glueJobRuns, hasEnded } from '../aws/glue-jobs';
import { AwsSession } from '../aws/session';
import { DeployedJob, ticketArguments } from './deployed-job';
import { readJson } from './lake';
import { type Ancestry, allIdle, skippedRow, skippedRunId } from './skipped-run';
import { upkeepDue } from './upkeep-due';

type Call = CheckCall | OutcomesCall | UpkeepCall;

/** An answer travels with the outcomes of other steps, in the 256 KiB that Step Functions passes between states. */
const LONGEST_ANSWER = 150_000;
const LONGEST_ERROR = 500;

const session = new AwsSession();

export function handler(call: Call): Promise<unknown> {
  return answer(session, call, new Date());
}

export function answer(aws: AwsSession, call: Call, now: Date): Promise<unknown> {
  if (call.ask === 'upkeep') return upkeep(aws, call, now);
  return call.ask === 'check' ? check(aws, call, now) : outcomes(aws, call);
}

async function check(aws: AwsSession, call: CheckCall, now: Date): Promise<CheckAnswer> {
  const job = await DeployedJob.load(aws, call.job);
  const verdicts = await job.check(call.steps, call.force, now);
  for (const { check, ticket, doubt } of verdicts)
    console.log(JSON.stringify({ step: check.step, skip: ticket.skip, doubt }));
  const start = { arguments: ticketArguments(verdicts) };
  if (verdicts.length < call.steps.length || !allIdle(verdicts)) return fitting(start) ?? { arguments: {} };

  const ids = Object.entries(ANCESTRY_ARGUMENTS).map(([id, argument]) => [id, call.ancestry[argument]]);
  const ancestry: Ancestry = Object.fromEntries(ids);
  const statements = [...new Set(verdicts.map(({ check }) => check.evidence))].flatMap((database) => {
    const rows = verdicts
      .filter(({ check }) => check.evidence === database)
      .map((x) => skippedRow(x, ancestry, new Date()));
    return evidenceWriteSql({ database, table: 'ctrl_ingestion_runs', rows, sparse: true }, ATHENA);
  });
  const runs = verdicts.map(({ check, ticket }): [string, StepRun] => [
    check.id,
    { Id: skippedRunId(ancestry), JobRunState: 'SUCCEEDED', skipped: ticket.skip },
  ]);
  await job.markFresh(verdicts);
  return fitting({ ...start, runs: Object.fromEntries(runs), statements }) ?? fitting(start) ?? { arguments: {} };
}

function fitting(answer: CheckAnswer): CheckAnswer | undefined {
  return Buffer.byteLength(JSON.stringify(answer)) <= LONGEST_ANSWER ? answer : undefined;
}

async function outcomes(aws: AwsSession, { job, steps, run }: OutcomesCall): Promise<Record<string, StepRun>> {
  const found = await (await DeployedJob.load(aws, job)).outcomes(steps, run);
  const runs = Object.entries(found).map(([step, { status, skipped, error }]): [string, StepRun] => [
    step,
    {
      Id: run,
      JobRunState: status.endsWith('FAILED') ? 'FAILED' : 'SUCCEEDED',
      ErrorMessage: error?.slice(0, LONGEST_ERROR),
      skipped,
    },
  ]);
  return Object.fromEntries(runs);
}

/** The trigger takes no arguments. With the right to start the job itself, this function could act as the job's role. */
async function upkeep(aws: AwsSession, { job: name, trigger }: UpkeepCall, now: Date): Promise<{ reason?: string }> {
  const due = async () => {
    const [job, runs = []] = await Promise.all([DeployedJob.load(aws, name), glueJobRuns(aws, name)]);
    if (!runs.every(hasEnded)) return undefined;
    const { DefaultArguments, CreatedOn = new Date(0) } = job.definition;
    const plan = await readJson<MaintenancePlan>(job.lake, DefaultArguments?.[PLAN_ARGUMENT] ?? '');
    const since = runs.find(({ JobRunState }) => JobRunState === 'SUCCEEDED')?.StartedOn ?? CreatedOn;
    return plan ? upkeepDue(job.lake, plan, since, now) : 'its plan is missing';
  };
  const reason = await due().catch(({ message }: Error) => `the check failed: ${message}`);
  console.log(JSON.stringify({ job: name, started: reason !== undefined, reason }));
  if (reason) await aws.client(GlueClient).send(new StartTriggerCommand({ Name: trigger }));
  return { reason };
}
