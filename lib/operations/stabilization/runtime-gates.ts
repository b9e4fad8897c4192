import { VIOLATED } from '../../plan/pipeline/execution';
import type { ProjectPlan } from '../../plan/project-plan';
import { jobSteps } from '../steps';
import { counted, type Judgement, named, notRun } from './gate';
import type { Observations } from './observe';

/** Each step that expects this result, with its newest run and verdict. */
function latestRuns(plan: ProjectPlan, { history, verdicts }: Observations, expected: 'succeeded' | 'failed') {
  const newest = new Map(history.map(({ name, runs }) => [name, runs[0]]));
  const verdict = new Map(verdicts.map((row) => [row.task_key, row.status]));
  return jobSteps(plan)
    .filter((step) => step.expectedResult === expected)
    .map(({ name, acceptance }) => ({
      step: name,
      status: newest.get(name)?.status ?? null,
      acceptance: acceptance ? (verdict.get(name) ?? 'NOT_RUN') : null,
      started_at: newest.get(name)?.started_at ?? null,
      run_id: newest.get(name)?.run_id ?? null,
    }));
}

/** G3: the newest run of every step succeeded, and so did its acceptance contract. */
export function successGate(plan: ProjectPlan, seen: Observations): Judgement {
  const evidence = latestRuns(plan, seen, 'succeeded');
  const steps = (test: (row: (typeof evidence)[number]) => boolean) =>
    named(evidence.filter(test).map(({ step }) => step));
  const { origin } = seen;
  const failed = steps(({ status }) => status === 'FAILED');
  const violated = steps(({ acceptance }) => acceptance === VIOLATED);
  const faults = [
    failed && `The newest run of ${failed} failed.`,
    violated && `${violated} violated its acceptance contract.`,
  ];
  if (failed || violated) return { status: 'FAIL', origin, summary: faults.filter(Boolean).join(' '), evidence };
  if (evidence.length === 0) return notRun('Every step of this project is expected to fail.');
  const waiting = steps(
    ({ status, acceptance }) => status === null || status === 'DRY_RUN' || acceptance === 'NOT_RUN',
  );
  if (waiting) return notRun(`No complete run of ${waiting} since ${seen.audit.since}; use run-project.`, evidence);
  return {
    status: 'PASS',
    origin,
    summary: `The newest run of ${counted(evidence.length, 'step')} succeeded.`,
    evidence,
  };
}

/** G4: steps that should fail do, and every failed run has an error row that shows no credential. */
export function failureGate(plan: ProjectPlan, seen: Observations): Judgement {
  const { origin, failures } = seen;
  const expected = latestRuns(plan, seen, 'failed');
  const evidence = failures.map(({ local_runs: _, ...row }) => row);
  const tables = (test: (row: (typeof failures)[number]) => boolean) =>
    named(failures.filter(test).map((row) => row.target_table));
  const steps = (test: (status: unknown) => boolean) =>
    named(expected.filter(({ status }) => test(status)).map(({ step }) => step));
  const faults = Object.entries({
    'Expected to fail, and did not': steps((status) => status !== null && status !== 'FAILED'),
    'Failed without an error row': tables((row) => row.with_error_row !== row.failed_runs),
    'An error row shows a credential': tables((row) => Number(row.unredacted) > 0),
  }).flatMap(([fault, names]) => (names ? [`${fault}: ${names}.`] : []));
  if (faults.length > 0) return { status: 'FAIL', origin, summary: faults.join(' '), evidence };
  const waiting = steps((status) => status === null);
  if (waiting) return notRun(`No run of ${waiting}; use run-project --accept-expected-failures.`, evidence);
  const total = failures.reduce((sum, row) => sum + Number(row.failed_runs), 0);
  if (total === 0) return notRun('No run has failed; add a step with `expected_result: failed` and run it.');
  return { status: 'PASS', origin, summary: `${counted(total, 'failed run')} left a redacted error row.`, evidence };
}

/** G5: the audit passes. */
export function auditGate({ audit, history, origin }: Observations): Judgement {
  const evidence = audit.reconciliation.map(({ name, status, problems }) => ({ check: name, status, problems }));
  const failing = evidence.filter(({ status }) => status === 'FAIL').map(({ check }) => check);
  // Before the first run, these two fail for want of evidence and not because of it.
  const onlyEmpty = failing.every((check) => check === 'runs_are_recorded' || check === 'tables_are_fresh');
  if (onlyEmpty && history.every(({ runs }) => runs.length === 0)) {
    return notRun(`No run of this project is recorded since ${audit.since}; use run-project.`);
  }
  if (failing.length === 0) return { status: 'PASS', origin, summary: 'The evidence tables agree.', evidence };
  return { status: 'FAIL', origin, summary: `Failed: ${named(failing)}. audit-evidence lists the rows.`, evidence };
}
