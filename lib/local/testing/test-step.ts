import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  type Contract,
  type ContractTest,
  type ContractTests,
  contractTests,
  type FieldPath,
  type Given,
  LOAD_FINDINGS,
  type Located,
  type LockedStep,
  loadChecked,
  startOf,
  stemOf,
} from '../../contract';
import type { JobPlan, TableName } from '../../job-plan';
import { deployValue, type Finding, type StepJob, type StepPlan } from '../../plan';
import type { ProjectVersion } from '../../plan/diff';
import { dotted, prefixedDatabase } from '../../plan/names/names';

/** A step that has a job, with all that `test` knows of it. */
export interface TestStep {
  readonly name: string;
  readonly plan: StepPlan;
  readonly job: StepJob;
  readonly contract: Located<Contract>;
  readonly locked?: LockedStep;
  readonly tests?: Located<ContractTests> & { readonly file: string };
  readonly reads: readonly TableRead[];
}

export interface TableRead extends TableName {
  /** The step that writes it, or else `database.table` without the environment's prefix. */
  readonly name: string;
}

/** The steps in order of dependency. Faults of their test files go to `findings`. */
export function testSteps({ loaded, plan, steps }: ProjectVersion, findings: Finding[]): TestStep[] {
  const contracts = new Map(loaded.steps.map(({ name, contract }) => [name, contract]));
  const writers = new Map(plan.steps.flatMap(({ name, target }) => (target ? [[dotted(target), name] as const] : [])));
  const prefix = prefixedDatabase(loaded.environment.value.parameters.aws.name_prefix ?? '', '');
  const nameOf = (table: string): string =>
    writers.get(table) ?? (table.startsWith(prefix) ? table.slice(prefix.length) : table);

  return plan.steps.flatMap((step): TestStep[] => {
    const { name, files } = step;
    const job = step.job && { ...step.job, plan: withStandIns(step.job) };
    const contract = contracts.get(name);
    const stem = files[0] && join(dirname(files[0]), stemOf(files[0]));
    const file = ['yaml', 'yml', 'json'].map((extension) => `${stem}.test.${extension}`).find(existsSync);
    const tests = file && loadChecked(contractTests, file, findings);
    const misnamed = `${stem}.tests.yaml`;
    if (existsSync(misnamed)) {
      const { code, severity } = LOAD_FINDINGS.unknownField;
      const fix = `Did you mean '${basename(stem ?? '')}.test.yaml'?`;
      findings.push({ code, severity, place: startOf(misnamed), message: "A bundle has no 'tests' file.", fix });
    }
    if (!job || !contract) return [];
    const reads = job.access.readTables.map((table) => ({ ...table, name: nameOf(dotted(table)) }));
    const locked = steps.get(name)?.locked;
    return [{ name, plan: step, job, contract, locked, reads, tests: tests ? { ...tests, file } : undefined }];
  });
}

/** A value that is known only at deploy time is mostly a bucket or a host, and a test opens none. */
function withStandIns({ plan, deployValues }: StepJob): JobPlan {
  const { source, target, progress, evidence } = plan;
  let text = JSON.stringify({ target, progress, evidence, ...(source.kind !== 'query' && { source }) });
  for (const name of deployValues) text = text.replaceAll(deployValue(name), 's3://deployed');
  return { ...plan, ...JSON.parse(text) };
}

/** The runs of a test, each with its path in the test. */
export function runsOf({ runs, given, expect }: ContractTest) {
  const all = runs?.map((run, index) => ({ ...run, path: ['runs', index] })) ?? [{ given, expect, path: [] }];
  return all.map((run) => ({ ...run, given: run.given ?? {}, path: run.path as FieldPath }));
}

/** What the step's tests give in the runs that are meant to succeed. */
export function soundGivens({ tests }: TestStep): Given[] {
  const runs = tests?.value.tests.flatMap(runsOf) ?? [];
  return runs.filter(({ expect }) => expect?.failure === undefined).map(({ given }) => given);
}

/** Whether a key under `given.tables` means this table. `layer.table`, as in a `table_ref`, does too. */
export function meansTable(key: string, { name, database, table }: TableRead): boolean {
  return key === name || `_${database}.${table}`.endsWith(`_${key.toLowerCase()}`);
}

/** The rows that a run gives to a table. For a query of one table, `rows` are those. */
export function rowsFor(step: TestStep, table: TableRead, given: Given): Given['rows'] {
  const listed = Object.entries(given.tables ?? {}).find(([key]) => meansTable(key, table))?.[1];
  return listed ?? (step.job.plan.source.kind === 'query' && step.reads.length === 1 ? given.rows : undefined);
}
