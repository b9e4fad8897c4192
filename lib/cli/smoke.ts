import type { CommandContext, CommandResult } from './command';
import { run as runProject } from './run-project';
import type { RunProjectOptions } from './support/run-options';

export function run(
  options: RunProjectOptions & { execute?: boolean },
  context: CommandContext,
): Promise<CommandResult> {
  const everything = { wait: true, acceptExpectedFailures: true, recordCostEvidence: true, auditEvidence: true };
  return runProject({ ...options, ...everything, dryRun: !options.execute, summaryOnly: true }, context);
}
