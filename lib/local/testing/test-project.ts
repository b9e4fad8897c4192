import { writeFileSync } from 'node:fs';
import { allFindings, type Finding, planProject } from '../../plan';
import { COLUMN_FINDINGS } from '../../plan/columns/findings';
import { isLoneContract, lockFileOf, readLock } from '../../plan/columns/lock';
import type { ProjectVersion } from '../../plan/diff';
import type { Bench } from './bench';
import { type CheckedStep, ColumnChecks } from './check-columns';
import { type TestResult, TestRun } from './run-test';
import { testSteps } from './test-step';
import { lockDifferences, lockEntries, lockText } from './write-lock';

export interface StepReport {
  readonly name: string;
  /** `FAILS_AS_EXPECTED` is for a step with `expected_result: failed`. */
  readonly status: 'PASSED' | 'FAILED' | 'UNCHECKED' | 'FAILS_AS_EXPECTED';
  readonly columns: number | null;
  /** Why it is unchecked. */
  readonly reason: string | null;
  readonly faults: readonly Finding[];
}

export interface LockReport {
  readonly file: string;
  readonly status: 'ABSENT' | 'CURRENT' | 'OUT_OF_DATE' | 'WRITTEN';
  readonly differences: readonly string[];
}

export interface TestReport {
  readonly status: 'PASSED' | 'FAILED';
  /** Those of planning, and of the test files. */
  readonly findings: readonly Finding[];
  readonly steps: readonly StepReport[];
  readonly lock: LockReport;
  readonly tests: readonly TestResult[];
}

export interface TestOptions {
  /** Writes the lock, instead of comparing with it. */
  readonly update?: boolean;
  /** The steps whose contract tests run. Columns are checked in all. */
  readonly steps?: readonly string[];
  readonly onTest?: (result: TestResult) => void;
}

/** Checks every step's columns, compares them with the lock, and runs the contract tests. */
export async function testProject(
  version: ProjectVersion,
  bench: Bench,
  options: TestOptions = {},
): Promise<TestReport> {
  const ofTestFiles: Finding[] = [];
  const steps = testSteps(version, ofTestFiles);
  const checks = new ColumnChecks(bench, steps);
  const checked: CheckedStep[] = [];
  for (const step of steps) checked.push(await checks.check(step));
  const lock = settleLock(version, checked, Boolean(options.update));
  // A new lock may show personal data that the old one didn't.
  const plan = lock.status === 'WRITTEN' ? planProject(version.options) : version.plan;
  const findings = [...allFindings(plan).filter(({ code }) => code !== COLUMN_FINDINGS.staleLock.code), ...ofTestFiles];

  const tests: TestResult[] = [];
  for (const each of checked) {
    const { name, tests: file } = each.step;
    if (!file || options.steps?.includes(name) === false) continue;
    for (const [index, test] of file.value.tests.entries()) {
      const result = await new TestRun(each, checks, bench).run(test, (path) => file.place(['tests', index, ...path]));
      options.onTest?.(result);
      tests.push(result);
    }
  }

  const byName = new Map(checked.map((each) => [each.step.name, each]));
  const reports = version.plan.steps.map(({ name }) => stepReport(name, byName.get(name)));
  const failed =
    findings.some(({ severity }) => severity === 'blocker') ||
    reports.some(({ status }) => status === 'FAILED') ||
    lock.status === 'OUT_OF_DATE' ||
    tests.some(({ failure }) => failure);
  return { status: failed ? 'FAILED' : 'PASSED', findings, steps: reports, lock, tests };
}

function stepReport(name: string, checked: CheckedStep | undefined): StepReport {
  const { faults = [], check, unchecked = null } = checked ?? { unchecked: 'Its contract is refused.' };
  const ifFaulty = checked?.step.plan.expectedResult === 'failed' ? 'FAILS_AS_EXPECTED' : 'FAILED';
  return {
    name,
    status: faults.length > 0 ? ifFaulty : unchecked ? 'UNCHECKED' : 'PASSED',
    columns: (faults.length === 0 && check?.columns?.length) || null,
    reason: unchecked,
    faults: faults.map(({ mayBeUndeclared: _, ...finding }) => finding),
  };
}

function settleLock(version: ProjectVersion, checked: readonly CheckedStep[], update: boolean): LockReport {
  const file = lockFileOf(version.loaded);
  const stored = readLock(version.loaded);
  // A project that can't be read has no steps, which is no reason to empty its lock.
  const isWhole = !isLoneContract(version.loaded) && checked.length > 0;
  if (!isWhole || !(stored || update)) return { file, status: 'ABSENT', differences: [] };
  const entries = lockEntries(version, checked);
  const unreadable = stored?.problems.map(({ place, message }) => `line ${place.line}: ${message}`) ?? [];
  const differences = unreadable.length > 0 ? unreadable : lockDifferences(stored?.steps ?? new Map(), entries);
  if (stored && differences.length === 0) return { file, status: 'CURRENT', differences };
  if (update) writeFileSync(file, lockText(version, entries, stored));
  return { file, status: update ? 'WRITTEN' : 'OUT_OF_DATE', differences };
}
