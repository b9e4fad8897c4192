import { assertAffordable, dryRun } from '../operations/run/dry-run';
import { assertRunnable, RefusedError } from '../operations/run/refusal';
import { skippedStep } from '../operations/run/results';
import { runSteps } from '../operations/run/run-steps';
import { jobSteps } from '../operations/steps';
import type { ProjectPlan } from '../plan/project-plan';
import { type CommandContext, type CommandResult, UsageError } from './command';
import { followUp, runOptions } from './support/follow-up';
import { withLocal } from './support/local';
import { planOf } from './support/project';
import type { RunProjectOptions } from './support/run-options';
import { dryRunResult } from './support/run-result';

export async function run(options: RunProjectOptions, context: CommandContext): Promise<CommandResult> {
  checkFlags(options);
  const plan = planOf(options);
  try {
    assertRunnable(plan, options.step);
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error;
    context.log(error.message);
    return options.dryRun ? { ...dryRunResult(dryRun(plan, options)), failed: true } : refused(plan);
  }

  const preview = () => dryRun(plan, { ...options, steps: options.step });
  // A local run is free, whatever its jobs would cost on Glue.
  if (options.maxEstimatedCostUsd !== undefined && !options.local)
    assertAffordable(preview(), options.maxEstimatedCostUsd);
  if (options.dryRun) return dryRunResult(preview());

  if (options.local) {
    return withLocal(options, context, { plan, steps: jobSteps(plan, options.step) }, async (backend) => {
      const ended = await runSteps(plan, backend.runJob, backend.store, {
        ...runOptions(options, context),
        shortcuts: backend.shortcuts,
      });
      return followUp(plan, ended, backend, options, context);
    });
  }
  // Loaded here, so that a local or dry run loads no AWS SDK.
  const { runOnAws }: typeof import('./support/run-on-aws') = require('./support/run-on-aws');
  return runOnAws(plan, options, context);
}

function checkFlags(options: RunProjectOptions): void {
  // Without this, a forgotten --local would run the deployed project on its real sources.
  if (!options.local && (options.map || options.secrets)) {
    throw new UsageError('--map and --secrets are for local runs; add --local.');
  }
  const ends = options.local || options.direct || options.wait || options.dryRun;
  if (!ends && (options.auditEvidence || options.recordCostEvidence)) {
    throw new UsageError('--audit-evidence and --record-cost-evidence need the run to have ended; add --wait.');
  }
}

function refused(plan: ProjectPlan): CommandResult {
  const steps = plan.steps.map((step) => skippedStep(step.name, 'project_refused'));
  return {
    json: { project: plan.name, status: 'FAILED', steps, acceptance: [] },
    sections: [{ lines: [`${plan.name}: FAILED. Nothing was run.`] }],
    failed: true,
  };
}
