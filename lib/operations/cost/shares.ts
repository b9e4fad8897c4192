import type { JobRun } from '@aws-sdk/client-glue';

/**
 * Each step's share of a shared job's run, from the seconds that its run row gives. The shares add up to one, so the
 * job's start is spread with the work. If Glue cut the run short, the steps without a row take the unexplained time.
 */
export function sharesOf(run: JobRun, seconds: readonly (number | undefined)[]): number[] {
  const known = seconds.reduce((sum: number, each) => sum + (each ?? 0), 0);
  const unknown = seconds.filter((each) => each === undefined).length;
  const ranItsCourse = run.JobRunState === 'SUCCEEDED' || run.JobRunState === 'FAILED';
  const rest = ranItsCourse ? 0 : Math.max(0, (run.ExecutionTime ?? 0) - known);
  const total = known + (unknown > 0 ? rest : 0);
  return seconds.map((each) => (total > 0 ? (each ?? rest / unknown) / total : 1 / seconds.length));
}
