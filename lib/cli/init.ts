import { basename, resolve } from 'node:path';
import { type CommandContext, type CommandResult, UsageError } from './command';
import { starterProject, writeProject } from './support/starter-project';

interface Options {
  readonly directory?: string;
  readonly name?: string;
  readonly from?: string;
  readonly schema?: string;
  readonly secrets?: string;
}

const NAME = /^[A-Za-z][\w-]{0,47}$/;

export function run(options: Options, context: CommandContext): CommandResult | Promise<CommandResult> {
  const { directory = '.', name } = options;
  const folder = resolve(directory);
  if (name !== undefined && !NAME.test(name)) {
    throw new UsageError("--name takes a letter, then up to 47 letters, digits, '_' or '-'.");
  }
  const project = name ?? nameFor(folder);
  if (options.from !== undefined) {
    // Loaded here, so that a plain `init` loads no planner.
    const { importProject }: typeof import('./scaffold/import-project') = require('./scaffold/import-project');
    return importProject(folder, project, { ...options, from: options.from }, context);
  }
  if (options.schema !== undefined || options.secrets !== undefined)
    throw new UsageError('--schema and --secrets go with --from.');

  const paths = writeProject(folder, starterProject(project, folder));
  const next = [
    'npx contractforge-cdk plan project.yaml',
    'npx contractforge-cdk test project.yaml --update',
    'npx contractforge-cdk run-project project.yaml --local',
    ...(paths.includes('cdk.json') ? ['npx cdk synth'] : []),
  ];
  return {
    json: { project, directory: folder, files: paths, next },
    sections: [
      { title: `Created ${project} in ${folder}`, lines: paths },
      { title: 'Next, in that folder', code: next.join('\n') },
    ],
  };
}

function nameFor(folder: string): string {
  const name = basename(folder)
    .replace(/[^\w-]+/g, '_')
    .replace(/^[^A-Za-z]+/, '')
    .slice(0, 48);
  return name || 'orders';
}
