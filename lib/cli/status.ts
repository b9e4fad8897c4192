import { projectStatus } from '../operations/evidence/status';
import type { CommandContext, CommandResult } from './command';
import { type ProjectOptions, plannedProject } from './support/project';
import { type BackendOptions, withBackend } from './support/with-backend';

const COLUMNS = ['name', 'status', 'last_run_at', 'last_success_at', 'awaiting_replay', 'late', 'error_message'];

export async function run(options: ProjectOptions & BackendOptions, context: CommandContext): Promise<CommandResult> {
  const plan = plannedProject(options);
  const steps = await withBackend(options, context, { plan }, ({ store }) => projectStatus(store, plan));
  return { json: { project: plan.name, steps }, sections: [{ rows: steps, columns: COLUMNS }] };
}
