import type { Command } from 'commander';
import type { Declare } from './declare';
import { flag, listFlag } from './flag';
import { environmentFlags, localSourceFlags } from './flags';

export function declareAuthoring(program: Command, declare: Declare): void {
  program.commandsGroup('Every day:');
  declare(
    'init [directory]',
    'Create a project that synthesizes and runs locally as it is',
    flag('--name <name>', "the project's name (default: the folder's)"),
    flag('--from <source>', 'write contracts for a sample file, an ODCS v3 file or the JDBC URL of a database'),
    flag('--schema <name>', "the database's schema (default: the connection's)"),
    flag('--secrets <file>', "a JSON map of secret id to value, with the database's username and password"),
  );
  declare(
    'plan <project>',
    'Check a project or one contract, and show what it deploys',
    flag('--output <dir>', 'write the review set: contracts, job plans, policies and evidence DDL'),
    environmentFlags(),
  );
  declare(
    'diff <project> [newProject]',
    'Show what a change to a project means for its data',
    flag('--base <git-ref>', 'compare the project with its state at this revision'),
    flag('--fail-on-breaking', 'exit 1 if a change is breaking'),
    environmentFlags(),
  );
  declare(
    'test <project>',
    "Check every step's columns on local Spark, and run the contract tests",
    flag('--update', 'write columns.lock.yaml, instead of comparing with it'),
    listFlag('--step <name>', "run only this step's contract tests"),
    flag('--junit <file>', 'write the results as JUnit XML'),
    localSourceFlags()[0],
    environmentFlags(),
  );
}
