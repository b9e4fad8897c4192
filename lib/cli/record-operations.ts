import { recordOperations } from '../operations/governance/record-operations';
import type { CommandContext, CommandResult } from './command';
import { type ProjectOptions, plannedProject } from './support/project';
import { type BackendOptions, withBackend } from './support/with-backend';

type Options = ProjectOptions & BackendOptions & { readonly step?: string[]; readonly runId?: string };

export async function run(options: Options, context: CommandContext): Promise<CommandResult> {
  const plan = plannedProject(options);
  const steps = await withBackend(options, context, { plan, writes: true }, ({ store }) =>
    recordOperations(plan, store, { steps: options.step, runId: options.runId }),
  );
  return { json: { steps }, sections: [{ rows: steps }] };
}
