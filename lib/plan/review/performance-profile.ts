import { evidenceName } from '../names/names';
import type { StepJob } from '../project-plan';

const CASES = [
  { name: 'initial_load', input: 'A full source, and no target yet.', expect: 'Every row is inserted.' },
  { name: 'no_change', input: 'The same rows again.', expect: 'The run is SKIPPED and writes no rows.' },
  { name: 'changed_subset', input: 'The usual share of rows changed.', expect: 'Only those rows are updated.' },
  { name: 'all_changed', input: 'Every row changed.', expect: 'The job ends within its timeout.' },
];

const METRICS = [
  'duration_seconds',
  'glue_dpu_seconds',
  'rows_read',
  'rows_written',
  'rows_quarantined',
  'hash_diff_candidate_rows',
  'snapshot_before',
  'snapshot_after',
];

/** Which runs to make, and what to read from `performance.sql`, to learn what a hash-diff contract costs. */
export function performanceProfile({ plan, glue }: StepJob): object {
  return {
    job_name: plan.job,
    target_table: evidenceName(plan.target),
    mode: plan.write.mode,
    merge_keys: plan.write.keys,
    hash: plan.write.hash,
    glue_version: glue.version,
    worker_type: glue.workerType,
    number_of_workers: glue.numberOfWorkers,
    timeout_minutes: glue.timeoutMinutes,
    benchmark_cases: CASES,
    required_metrics: METRICS,
  };
}
