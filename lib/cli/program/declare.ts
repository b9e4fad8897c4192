import type { Command, Option } from 'commander';
import type { Flag } from './flag';

/** Each command's code is the file of its name in lib/cli. */
interface Commands {
  'apply-annotations': typeof import('../apply-annotations');
  'apply-lakeformation': typeof import('../apply-lakeformation');
  'audit-evidence': typeof import('../audit-evidence');
  'cleanup-project': typeof import('../cleanup-project');
  'cost-report': typeof import('../cost-report');
  diff: typeof import('../diff');
  'ensure-evidence-tables': typeof import('../ensure-evidence-tables');
  'glue-job-status': typeof import('../glue-job-status');
  init: typeof import('../init');
  'performance-report': typeof import('../performance-report');
  plan: typeof import('../plan');
  query: typeof import('../query');
  'record-glue-cost': typeof import('../record-glue-cost');
  'record-operations': typeof import('../record-operations');
  repair: typeof import('../repair');
  'run-project': typeof import('../run-project');
  smoke: typeof import('../smoke');
  sources: typeof import('../sources');
  'stabilization-report': typeof import('../stabilization-report');
  'start-glue-job': typeof import('../start-glue-job');
  test: typeof import('../test');
  status: typeof import('../status');
  'wait-glue-job': typeof import('../wait-glue-job');
}

type NameIn<Usage> = Usage extends `${infer Name} ${string}` ? Name : Usage;

type Positionals<Usage> = Usage extends `${infer Before} [${infer Name}]`
  ? Positionals<Before> & { [Key in Name]?: string }
  : Usage extends `${string}<${infer Name}>${infer Rest}`
    ? { [Key in Name]: string } & Positionals<Rest>
    : unknown;

type Joined<Flags> = Flags extends readonly [infer First, ...infer Rest]
  ? (First extends Flag<infer Values> ? Values : Joined<First>) & Joined<Rest>
  : unknown;

/** `Usage` if the command line gives what the command takes, and nothing that it would overlook. */
type Checked<Usage, Given, Taken> = [Given, Exclude<keyof Given, keyof Taken>] extends [Taken, never]
  ? Usage
  : { readonly takes: Taken; readonly overlooks: Exclude<keyof Given, keyof Taken> };

type OptionsOf<Name> = Name extends keyof Commands
  ? Commands[Name] extends { run(options: infer Options, ...rest: never[]): unknown }
    ? Options
    : never
  : never;

/** Declares a command. It compiles only if the usage and the flags agree with the options of the command's `run`. */
export type Declare = <Usage extends string, const Flags extends readonly (Option | readonly Option[])[]>(
  usage: Usage & Checked<Usage, Positionals<Usage> & Joined<Flags>, OptionsOf<NameIn<Usage>>>,
  description: string,
  ...flags: Flags
) => Command;
