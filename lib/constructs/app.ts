import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { App } from 'aws-cdk-lib';
import { CONSTRUCT_FINDINGS } from '../plan/findings/construct-findings';
import { stackName } from '../plan/names/stack-name';
import { ContractForgeStack } from './contractforge-stack';
import { plannedProject, withPlan } from './planned-project';

/**
 * Adds a stack for the project that the context key `project` names, or else for each project under `folder`. The
 * context keys `environment`, `parameter:NAME` and `acknowledge:CODE` fill the props of those names.
 */
export function addProjectStacks(app: App, folder: string): ContractForgeStack[] {
  const context: Record<string, unknown> = app.node.getAllContext();
  const under = (prefix: string): Record<string, string> =>
    Object.fromEntries(
      Object.entries(context).flatMap(([key, value]) =>
        key.startsWith(prefix) ? [[key.slice(prefix.length), String(value)]] : [],
      ),
    );
  const files = context.project === undefined ? projectFiles(folder) : [String(context.project)];
  const environment = context.environment === undefined ? undefined : String(context.environment);
  return files.map((projectFile) => {
    const props = withPlan({
      projectFile,
      environment,
      parameters: under('parameter:'),
      acknowledge: under('acknowledge:'),
    });
    return new ContractForgeStack(app, stackName(plannedProject(props).plan), props);
  });
}

/** The project file of each folder in `folder`. */
export function projectFiles(folder: string): string[] {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => ['project.yaml', 'project.yml'].map((file) => join(folder, name, file)).find(existsSync) ?? []);
}

/** Synthesizes the app. A refused project ends the process with its findings, where the CDK would add a stack trace. */
export function synthesizeOrExplain(app: App, stacks: readonly ContractForgeStack[]): void {
  const refusals = stacks.flatMap(({ project }) => project.refusals);
  try {
    if (refusals.length === 0) {
      app.synth();
      return;
    }
  } catch (error) {
    if (!(error instanceof Error && error.message.includes(CONSTRUCT_FINDINGS.limit.code))) throw error;
    refusals.push(error.message);
  }
  // An App synthesizes by itself when the event loop drains, so the process must end first.
  process.stderr.write(`${refusals.join('\n')}\n`, () => process.exit(1));
}
