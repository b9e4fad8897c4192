import { SFNClient } from '@aws-sdk/client-sfn';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import type { ProjectPlan } from '../../plan/project-plan';
import type { AwsSession } from './session';

/** The project's state machine, in the caller's account and region. */
export async function stateMachineArn(plan: ProjectPlan, session: AwsSession): Promise<string> {
  const region = await session.client(SFNClient).config.region();
  const { Account, Arn } = await session.client(STSClient).send(new GetCallerIdentityCommand({}));
  return `arn:${Arn?.split(':')[1]}:states:${region}:${Account}:stateMachine:${plan.orchestration.stateMachineName}`;
}
