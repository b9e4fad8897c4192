import type { CostRecord } from '../../operations/cost/record-cost';
import { auditEvidence } from '../../operations/evidence/audit';
import type { ProjectRun } from '../../operations/run/results';
import type { RunOptions } from '../../operations/run/run-steps';
import type { ProjectPlan } from '../../plan/project-plan';
import type { CommandContext, CommandResult } from '../command';
import type { Backend } from './backend';
import type { RunProjectOptions } from './run-options';
import { type FollowUps, runResult } from './run-result';

export function runOptions(options: RunProjectOptions, context: CommandContext): RunOptions {
  return {
    steps: options.step,
    acceptExpectedFailures: options.acceptExpectedFailures,
    force: options.force,
    onProgress: context.log,
  };
}

/** Records cost and audits, if asked to, and puts together the result of a run that has ended. */
export async function followUp(
  plan: ProjectPlan,
  run: ProjectRun,
  { store, platformRuns, recordCost }: Backend & { readonly recordCost?: () => Promise<CostRecord[]> },
  options: RunProjectOptions,
  context: CommandContext,
): Promise<CommandResult> {
  const after: FollowUps = {};
  const note = (error: Error): undefined => {
    context.log(`error: ${error.message}`);
    after.errors = [...(after.errors ?? []), error.message];
  };
  after.cost_evidence = await recordCost?.().catch(note);
  if (options.auditEvidence) after.audit = await auditEvidence(store, { plan, platformRuns }).catch(note);
  return runResult(plan.name, run, after);
}
