import { projectEvidence } from '../../operations/aws/project-evidence';
import { projectGlueRuns } from '../../operations/aws/project-runs';
import { AwsSession } from '../../operations/aws/session';
import type { ProjectPlan } from '../../plan/project-plan';
import type { AwsOptions, CommandContext } from '../command';
import type { Backend } from './backend';

export interface AwsBackend extends Backend {
  readonly session: AwsSession;
}

export async function withAws<T>(
  options: AwsOptions & { readonly database?: string },
  context: CommandContext,
  plan: ProjectPlan | undefined,
  work: (backend: AwsBackend) => Promise<T>,
): Promise<T> {
  const session = new AwsSession({
    profile: options.profile,
    region: options.region ?? plan?.region,
    pollSeconds: options.pollIntervalSeconds,
    maxWaitSeconds: options.maxWaitSeconds,
    onProgress: context.log,
  });
  const store = projectEvidence(plan, session, {
    database: options.database,
    workgroup: options.athenaWorkgroup,
    outputLocation: options.athenaOutputLocation,
  });
  try {
    return await work({ session, store, platformRuns: plan && ((since) => projectGlueRuns(plan, session, since)) });
  } finally {
    session.close();
  }
}
