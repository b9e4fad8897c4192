import { type EnsureOptions, ensureEvidenceTables } from '../operations/evidence/ensure-tables';
import { type CommandContext, type CommandResult, UsageError } from './command';
import { optionalProject, type ProjectOrDatabase } from './support/project';
import { type BackendOptions, withBackend } from './support/with-backend';

export async function run(
  options: ProjectOrDatabase & BackendOptions & EnsureOptions,
  context: CommandContext,
): Promise<CommandResult> {
  if (options.local && options.warehouseUri)
    throw new UsageError('Local tables go in --state-dir; drop --warehouse-uri.');
  const plan = optionalProject(options);
  const tables = await withBackend(options, context, { plan, writes: true }, ({ store }) =>
    ensureEvidenceTables(store, options),
  );
  return { json: { tables }, sections: [{ rows: tables }] };
}
