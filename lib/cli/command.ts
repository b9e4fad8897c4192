/** One part of a result. Everything in it is plain text; each format does its own escaping. */
export interface Section {
  readonly title?: string;
  readonly lines?: readonly string[];
  readonly rows?: readonly object[];
  /** The keys of `rows` to show, in order. Default: the first row's. */
  readonly columns?: readonly string[];
  /** Shown verbatim, as a fenced block in Markdown. */
  readonly code?: string;
  /** Mermaid source. Only Markdown shows it. */
  readonly graph?: string;
}

export type Format = 'table' | 'json' | 'markdown';

/** What a command hands back. The frame prints it and sets the exit code. */
export interface CommandResult {
  readonly json: unknown;
  /** The same result for people, as a terminal table or as Markdown. */
  readonly sections: readonly Section[];
  /** A refused contract, a failed run or a failed gate: exit code 1. */
  readonly failed?: boolean;
}

/** What a command may use besides its options. */
export interface CommandContext {
  readonly format: Format;
  /** Writes one line of progress or diagnostics to stderr. */
  log(line: string): void;
}

/** The command line itself is wrong: exit code 2. Any other error gives 1. */
export class UsageError extends Error {}

/** The flags that choose an environment and fill its placeholders. */
export interface EnvironmentOptions {
  readonly environment?: string;
  readonly environmentKey?: string;
  readonly parameter?: Readonly<Record<string, string>>;
  readonly deployParameter?: string[];
  readonly acknowledge?: Readonly<Record<string, string>>;
  readonly acceptanceContract?: string;
}

export const DEFAULT_STATE_DIR = '.contractforge';

export interface LocalOptions {
  readonly local?: boolean;
  readonly stateDir?: string;
  /** Prefix to path, as typed. */
  readonly map?: Readonly<Record<string, string>>;
  readonly secrets?: string;
}

export interface AwsOptions {
  readonly profile?: string;
  readonly region?: string;
  readonly athenaWorkgroup?: string;
  readonly athenaOutputLocation?: string;
  readonly pollIntervalSeconds: number;
  readonly maxWaitSeconds: number;
}

/** The environment flags as `planProject` takes them. */
export function planningOptions(options: EnvironmentOptions) {
  return {
    environment: options.environmentKey,
    environmentFile: options.environment,
    parameters: options.parameter,
    deployParameters: options.deployParameter,
    acknowledge: options.acknowledge,
    acceptanceContract: options.acceptanceContract,
  };
}
