import { userInfo } from 'node:os';
import {
  downstreamSteps,
  type RepairOptions,
  type RepairOutcome,
  repairOutcome,
  repairRequest,
} from '../operations/repair/request';
import { assertRunnable } from '../operations/run/refusal';
import { type JobStep, jobSteps } from '../operations/steps';
import type { ProjectPlan } from '../plan/project-plan';
import { type AwsOptions, type CommandContext, type CommandResult, type LocalOptions, UsageError } from './command';
import { withLocal } from './support/local';
import { type ProjectOptions, planOf } from './support/project';

interface Options extends ProjectOptions, AwsOptions, LocalOptions, RepairOptions {
  readonly kind: string;
  readonly step: string;
}

export async function run(options: Options, context: CommandContext): Promise<CommandResult> {
  if (!options.local && (options.map || options.secrets)) {
    throw new UsageError('--map and --secrets are for local runs; add --local.');
  }
  const plan = planOf(options);
  assertRunnable(plan, [options.step]);
  const [step] = jobSteps(plan, [options.step]);
  if (!step) throw new UsageError(`The step '${options.step}' has no job to repair.`);
  const { report, ...outcome } = await ask(plan, step, options, context);

  const failed = outcome.status === 'FAILED';
  // A contract with `dry_run` changes nothing, whatever is asked.
  const executed = !failed && outcome.status !== 'DRY_RUN';
  const facts = { ...report, ...(options.kind === 'erase' && { downstream_steps: downstreamSteps(plan, step) }) };
  const verdict = executed ? `Done, in run ${outcome.run_id}.` : 'Nothing was changed. Add --execute to do this.';
  return {
    json: {
      repair: options.kind,
      step: step.name,
      executed,
      ...outcome,
      ...facts,
    },
    sections: [
      { title: `${options.kind} ${step.name}`, lines: [failed ? `FAILED: ${outcome.error_message}` : verdict] },
      { rows: Object.entries(facts).map(([what, value]) => ({ what: what.replaceAll('_', ' '), value })) },
    ],
    failed,
  };
}

function ask(plan: ProjectPlan, step: JobStep, options: Options, context: CommandContext): Promise<RepairOutcome> {
  const request = repairRequest(options.kind, step, options, localUser());
  if (options.local)
    return withLocal(options, context, { plan, steps: [step] }, async ({ repair }) =>
      repairOutcome(await repair(step, request)),
    );
  // Loaded here, so that a local repair loads no AWS SDK.
  const { withAws }: typeof import('./support/aws') = require('./support/aws');
  const deployed: typeof import('../operations/repair/deployed') = require('../operations/repair/deployed');
  return withAws(options, context, plan, async ({ session }) =>
    deployed.repairDeployed(session, step, { ...request, requestedBy: await deployed.callerArn(session) }),
  );
}

function localUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user often has no name.
    return `uid ${process.getuid?.()}`;
  }
}
