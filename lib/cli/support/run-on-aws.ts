import { recordGlueCost } from '../../operations/cost/record-cost';
import { runDirect } from '../../operations/run/run-direct';
import { runStateMachine, startExecution } from '../../operations/run/run-state-machine';
import type { ProjectPlan } from '../../plan/project-plan';
import type { CommandContext, CommandResult } from '../command';
import { withAws } from './aws';
import { followUp, runOptions } from './follow-up';
import type { RunProjectOptions } from './run-options';

export function runOnAws(
  plan: ProjectPlan,
  options: RunProjectOptions,
  context: CommandContext,
): Promise<CommandResult> {
  return withAws(options, context, plan, async (backend) => {
    const { session, store } = backend;
    const settings = { ...runOptions(options, context), resume: options.resume };
    if (!options.direct && !options.wait) {
      const execution_arn = await startExecution(plan, session, settings);
      return {
        json: { project: plan.name, status: 'STARTED', execution_arn, steps: [] },
        sections: [{ lines: [`Started ${execution_arn}`] }],
      };
    }
    const run = await (options.direct ? runDirect : runStateMachine)(plan, session, store, settings);
    const recordCost = options.recordCostEvidence ? () => recordGlueCost(plan, session, store) : undefined;
    return followUp(plan, run, { ...backend, recordCost }, options, context);
  });
}
