import { DescribeStateMachineCommand, ListTagsForResourceCommand, SFNClient } from '@aws-sdk/client-sfn';
import { maintenanceJobName } from '../../plan/names/maintenance-job-name';
import { CHECK_ROLE_TAG } from '../../plan/pipeline/execution';
import { glueJobs } from '../../plan/pipeline/glue-jobs';
import type { ProjectPlan } from '../../plan/project-plan';
import { unlessMissing } from './errors';
import { glueJob } from './glue-jobs';
import { mapCalls } from './map-calls';
import type { AwsSession } from './session';
import { stateMachineArn } from './state-machine';

/** The deployed roles that work on a project's tables: those of its jobs, upkeep, state machines and check. */
export async function projectRoles(plan: ProjectPlan, session: AwsSession): Promise<string[]> {
  const names = [...glueJobs(plan).map(({ name }) => name), maintenanceJobName(plan)];
  const jobs = await mapCalls(names, (name) => glueJob(session, name));
  const machines = await machineRoles(session.client(SFNClient), await stateMachineArn(plan, session));
  return [...jobs.flatMap((job) => job?.Role ?? []), ...machines];
}

/** A large project's state machine starts others, which its definition names. */
async function machineRoles(sfn: SFNClient, arn: string): Promise<string[]> {
  const machine = await unlessMissing(sfn.send(new DescribeStateMachineCommand({ stateMachineArn: arn })));
  if (!machine) return [];
  const { tags = [] } = await sfn.send(new ListTagsForResourceCommand({ resourceArn: arn }));
  const roles = [machine.roleArn, tags.find(({ key }) => key === CHECK_ROLE_TAG)?.value].flatMap((role) => role ?? []);
  for (const part of new Set(machine.definition?.match(/(?<="StateMachineArn":\s*")arn:[^"]+/g))) {
    roles.push(...(await machineRoles(sfn, part)));
  }
  return roles;
}
