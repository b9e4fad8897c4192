import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  type ColumnLock,
  columnLock,
  type LoadedProject,
  type LoadedStep,
  type LockedStep,
  loadChecked,
  type Problem,
  readDocument,
  toJsonText,
  valueAt,
} from '../../contract';
import { canonicalSql } from '../diff/differences';

export const LOCK_FILE = 'columns.lock.yaml';

/** Stands for a step's own source where the lock names the origin of a column. */
export const SOURCE = '(source)';

/** A project's lock, as far as it concerns one environment. */
export interface ProjectLock {
  readonly file: string;
  /** Undefined if the file can't be read, and `problems` then says why. */
  readonly stored?: ColumnLock;
  readonly problems: readonly Problem[];
  readonly steps: ReadonlyMap<string, LockedStep>;
  /** The steps that were added, changed or removed since the lock was written. */
  readonly stale: ReadonlySet<string>;
}

export const lockFileOf = ({ root }: LoadedProject): string => join(root, LOCK_FILE);

/** Whether one contract was named in place of its project, so that the other steps are not known. */
export function isLoneContract({ steps, projectFile }: LoadedProject): boolean {
  return steps[0]?.files[0] === projectFile;
}

/** Undefined if the project has no lock. */
export function readLock(loaded: LoadedProject): ProjectLock | undefined {
  const file = lockFileOf(loaded);
  if (!existsSync(file) || isLoneContract(loaded)) return undefined;
  const problems: Problem[] = [];
  const stored = loadChecked(columnLock, file, problems)?.value;
  const own = ownSection(loaded);
  const steps = new Map(Object.entries((own === undefined ? stored?.steps : stored?.environments[own]) ?? {}));
  const names = new Set(loaded.steps.map(({ name }) => name));
  const changed = loaded.steps.filter(
    (step) => step.contract && steps.get(step.name)?.fingerprint !== fingerprint(step),
  );
  const stale = new Set([...changed.map(({ name }) => name), ...[...steps.keys()].filter((name) => !names.has(name))]);
  return { file, stored, problems, steps, stale };
}

/** The environment's key, if it has contracts that the other environments don't share. */
export function ownSection({ steps, environmentKey: key, project }: LoadedProject): string | undefined {
  const keys = Object.keys(project.value.environments);
  const differs = steps.some(({ entry: { value } }) => {
    const shared = value.contracts.aws ?? keys.map((each) => value.contracts[each]).find(Boolean);
    return (value.contracts[key] ?? shared) !== shared;
  });
  return differs ? key : undefined;
}

const SHAPING_FIELDS = `source.type source.format source.table source.ref source.table_ref source.options source.query
  source.read.schema source.schema_hints source.response target select_columns column_mapping schemas shape transform
  filter_expression`.split(/\s+/);

/** Taken from the file as it is written, so that an environment's parameters don't change it. */
export function fingerprint({ files, contract }: LoadedStep): string {
  const written = files[0] === undefined ? undefined : readDocument(files[0], [])?.data;
  const values = SHAPING_FIELDS.map((field) => {
    const value = valueAt(written, field.split('.')) ?? null;
    return field === 'source.query' ? canonicalSql(value) : value;
  });
  const text = toJsonText([contract?.value.mode, ...values]);
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}
