import { auditEvidence } from '../operations/evidence/audit';
import type { CommandContext, CommandResult } from './command';
import { auditSections } from './support/audit-sections';
import { optionalProject, type ProjectOrDatabase } from './support/project';
import { type BackendOptions, withBackend } from './support/with-backend';

type Options = ProjectOrDatabase & BackendOptions & { readonly lookbackDays: number };

export async function run(options: Options, context: CommandContext): Promise<CommandResult> {
  const plan = optionalProject(options);
  const audit = await withBackend(options, context, { plan }, ({ store, platformRuns }) =>
    auditEvidence(store, { plan, platformRuns, lookbackDays: options.lookbackDays }),
  );
  return { json: audit, sections: auditSections(audit), failed: audit.status === 'FAIL' };
}
