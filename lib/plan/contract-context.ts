import type { Contract, FieldPath } from '../contract';
import type { TableName } from '../job-plan';
import type { FindingKind, GlueSettings } from './project-plan';

/** One contract, and the rest of the project as far as planning its job needs it. */
export interface ContractContext {
  /** With its connection, siblings, defaults, parameters and the environment's `parameters.aws` applied. */
  readonly contract: Contract;
  readonly stepName: string;
  readonly jobName: string;
  readonly target: TableName;
  /** Folders, without a trailing slash. */
  readonly targetLocation: string;
  readonly stateLocation: string;
  readonly evidence: { readonly database: string; readonly location: string };
  readonly glue: GlueSettings;
  /** The environment's `name_prefix`, or the empty string. */
  readonly namePrefix: string;
  /** What the bookmark switches say; undefined when they say nothing. */
  readonly bookmarks: boolean | undefined;

  /** Raises a finding at a field of the contract. */
  report(kind: FindingKind, path: FieldPath, message: string, fix: string): void;
  /** Checks a Spark SQL expression, and records the tables that its subqueries read. Returns the text to run. */
  expression(sql: string, path: FieldPath): string;
  /** Checks a Spark SQL query, resolves its table references and records what it reads. Returns the text to run. */
  query(sql: string, path: FieldPath): string;
  /** Resolves the table that a table source names, and records the read. Returns its quoted Spark name. */
  sourceTable(): string;
  /** The tables that have been recorded so far, by name. */
  tablesRead(): readonly TableName[];
}
