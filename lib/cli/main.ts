import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, CommanderError, Option } from 'commander';
import { InvalidRequestError } from '../operations/invalid-request';
import { PACKAGE_ROOT } from '../package-root';
import { type CommandContext, type CommandResult, type Format, UsageError } from './command';
import { formatResult, printable } from './output';
import { declareAuthoring } from './program/authoring';
import type { Declare } from './program/declare';
import { declareEvidence } from './program/evidence';
import { declareGovernance } from './program/governance';
import { declareReplaced } from './program/replaced';
import { declareRunning } from './program/running';

export interface Streams {
  readonly stdout: { write(text: string): unknown; readonly isTTY?: boolean };
  readonly stderr: { write(text: string): unknown };
}

/** `Declare` checks that a command's flags and arguments are the options that it takes. */
interface CommandModule {
  run(options: object, context: CommandContext): CommandResult | Promise<CommandResult>;
}

/** Runs one command line and returns its exit code. */
export async function main(argv: readonly string[], streams: Streams): Promise<number> {
  const log = (line: string) => void streams.stderr.write(`${printable(line)}\n`);
  let exitCode = 0;
  const program = new Command('contractforge-cdk')
    .description('Plan, run and audit ContractForge projects on AWS Glue and Iceberg, or on local Spark.')
    .version(packageVersion())
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .exitOverride()
    .showHelpAfterError('Add --help for usage.')
    .configureOutput({
      writeOut: (text) => streams.stdout.write(text),
      writeErr: (text) => streams.stderr.write(text),
    });

  const declare: Declare = (usage, description, ...flags) => {
    const command = program.command(usage).description(description);
    for (const flag of flags.flat()) command.addOption(flag);
    return command
      .addOption(
        new Option('--format <format>', 'default: table on a terminal, else json').choices([
          'table',
          'json',
          'markdown',
        ]),
      )
      .action(async () => {
        const format: Format = command.opts().format ?? (streams.stdout.isTTY ? 'table' : 'json');
        // Loaded on demand, so that a command pays for Spark, the planner or the AWS SDK only if it uses them.
        const { run }: CommandModule = require(`./${command.name()}`);
        const result = await run({ ...positionals(command), ...command.opts() }, { format, log });
        streams.stdout.write(formatResult(result, format));
        exitCode = result.failed ? 1 : 0;
      });
  };
  declareAuthoring(program, declare);
  declareRunning(program, declare);
  declareEvidence(program, declare);
  declareGovernance(program, declare);
  declareReplaced(program);

  try {
    await program.parseAsync(argv, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    const { message, stack } = error as Error;
    log(process.env.CONTRACTFORGE_DEBUG && stack ? stack : `error: ${message}`);
    return error instanceof UsageError || error instanceof InvalidRequestError ? 2 : 1;
  }
}

/** Runs this process's command line. */
export async function runProcess(): Promise<void> {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough.
    if (error.code !== 'EPIPE') throw error;
  });
  process.exitCode = await main(process.argv.slice(2), process);
}

function positionals(command: Command): Record<string, unknown> {
  return Object.fromEntries(command.registeredArguments.map((each, at) => [each.name(), command.processedArgs[at]]));
}

function packageVersion(): string {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')).version;
}
