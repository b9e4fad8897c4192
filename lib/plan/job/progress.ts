import { traitsOf } from '../../contract';
import type { ProgressPlan, RunPlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { dotted } from '../names/names';
import type { PlannedSource } from '../sources/planned-source';
import { planBackfill } from './backfill';
import { JOB_FINDINGS } from './findings';
import { planWatermarks } from './watermark';

const ON_REPEAT = {
  always_run: 'run',
  skip_if_success: 'skip',
  rerun_if_failed: 'skip',
  fail_if_success: 'fail',
} as const;

export function planRun(context: ContractContext, source: PlannedSource): RunPlan {
  const { contract } = context;
  const { idempotency_key: key, idempotency_policy: policy } = contract;
  if (policy !== 'always_run' && key === undefined) {
    const fix = "Name the load in 'idempotency_key'.";
    context.report(JOB_FINDINGS.idempotency, ['idempotency_policy'], 'Nothing tells a repeat from a new load.', fix);
  }
  return {
    dryRun: contract.dry_run,
    attempts: contract.retry_attempts ?? 1,
    backoffSeconds: contract.retry_backoff_seconds ?? 5,
    idempotency: key === undefined ? undefined : { key, onRepeat: ON_REPEAT[policy] },
    backfill: planBackfill(context, source.stream ?? false),
  };
}

// A stream's checkpoint is no bookmark, so the bookmark switches leave it alone.
const keepsProgress = (context: ContractContext, source: PlannedSource): boolean =>
  source.incremental && (source.stream || source.plan.kind === 'query' || context.bookmarks !== false);

/** Whether a regular run reads only what is new. A backfill of such a source is no whole truth either. */
export function readsIncrements(context: ContractContext, source: PlannedSource): boolean {
  return keepsProgress(context, source) || context.contract.watermark_columns.length > 0;
}

export function planProgress(context: ContractContext, source: PlannedSource, run: RunPlan): ProgressPlan {
  const { contract } = context;
  const { generation = '', start_after: startAfter } = contract.extensions.aws.progress ?? {};
  const tracked = keepsProgress(context, source);
  const watermarkColumns = contract.watermark_columns;
  const incremental = tracked || watermarkColumns.length > 0;
  if (startAfter !== undefined) checkStart(context, startAfter, tracked);
  return {
    // Contracts, or environments, that name the same folder each get their own in it.
    location: source.stateLocation ? `${source.stateLocation}/${dotted(context.target)}` : context.stateLocation,
    source: tracked,
    watermarkColumns,
    ...planWatermarks(context, source, tracked),
    generation,
    startAfter,
    matters: incremental || run.backfill !== undefined || (run.idempotency?.onRepeat ?? 'run') !== 'run',
    guardsAdoption: incremental && Boolean(traitsOf(contract.mode).blind) && !generation && !startAfter,
    adoptsProgress: tracked && Boolean(source.stream),
    fingerprint: !incremental,
  };
}

/** The point is the watermark's if the contract has one, and otherwise the source's. */
function checkStart(context: ContractContext, startAfter: string, tracked: boolean): void {
  const path = ['extensions', 'aws', 'progress', 'start_after'];
  const columns = context.contract.watermark_columns;
  if (columns.length === 0 && !tracked) {
    context.report(JOB_FINDINGS.unused, path, 'This contract reads its whole source in every run.', 'Remove it.');
  } else if (columns.length > 1 && startAfter.split('|').length !== columns.length) {
    const message = `The watermark has ${columns.length} columns.`;
    context.report(JOB_FINDINGS.preparation, path, message, "Give a value for each, joined by '|'.");
  }
}
