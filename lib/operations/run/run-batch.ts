import type { Verdict } from '../check/check-step';
import { type Ancestry, allIdle, skippedRow } from '../check/skipped-run';
import type { EvidenceStore } from '../evidence/evidence-store';
import type { JobStep, Progress } from '../steps';
import { type JobOutcome, outcomeOf } from './results';

export interface StepEnd extends JobOutcome {
  /** Marks a run that timed out or was stopped, which is never the failure that a step expects. */
  readonly cutShort?: boolean;
  /** Marks a step that the check skipped. */
  readonly idle?: boolean;
}

/** Runs one step's job to its end, on Glue or on local Spark. It limits its own concurrency. */
export type JobRunner = (step: JobStep, ancestry: Ancestry, verdicts?: readonly Verdict[]) => Promise<StepEnd>;

/** What lets a run start fewer jobs than it has steps. */
export interface Shortcuts {
  /** The verdicts on those of one job's steps that can be checked. */
  check(steps: Steps, force: boolean): Promise<Verdict[]>;
  /** Called when these steps are about to be skipped. */
  skipping?(steps: Steps, verdicts: readonly Verdict[]): Promise<void>;
  /** Runs steps of one shared job together, and gives their ends by name. */
  runShared(steps: Steps, ancestry: Ancestry, verdicts: readonly Verdict[]): Promise<ReadonlyMap<string, StepEnd>>;
}

export type Steps = readonly [JobStep, ...JobStep[]];

export interface BatchContext {
  readonly runJob: JobRunner;
  readonly store: EvidenceStore;
  readonly ancestry: Ancestry;
  readonly shortcuts?: Shortcuts;
  readonly force?: boolean;
  readonly onProgress?: Progress;
}

/** Runs the job of these steps, unless the check finds that it could change nothing and their skips are recorded. */
export async function runBatch(steps: Steps, context: BatchContext): Promise<ReadonlyMap<string, StepEnd>> {
  const { shortcuts, ancestry, onProgress } = context;
  const [first] = steps;
  const running = (step: string, why: string) => onProgress?.(`${step}: runs, since ${why}`);
  const failing = (what: string) => (error: Error) => void running(first.name, `${what}: ${error.message}`);
  const verdicts = (await shortcuts?.check(steps, context.force ?? false).catch(failing('its check failed'))) ?? [];
  for (const { check, doubt } of verdicts) if (doubt) running(check.step, `its check failed: ${doubt}`);

  if (verdicts.length === steps.length && allIdle(verdicts)) {
    const skipped = await skip(steps, verdicts, context).catch(failing('its skip could not be recorded'));
    if (skipped) return skipped;
  }
  if (shortcuts && first.sharedJob !== undefined) return shortcuts.runShared(steps, ancestry, verdicts);
  return new Map([[first.name, await context.runJob(first, ancestry, verdicts)]]);
}

async function skip(steps: Steps, verdicts: readonly Verdict[], { shortcuts, store, ancestry }: BatchContext) {
  const entries = steps.map((step) => ({
    step,
    rows: verdicts
      .filter(({ check }) => check.id === step.job.plan.job)
      .map((x) => skippedRow(x, ancestry, new Date())),
  }));
  await shortcuts?.skipping?.(steps, verdicts);
  await store.writeForSteps({ table: 'ctrl_ingestion_runs' }, entries);
  return new Map(entries.map(({ step, rows }) => [step.name, { ...outcomeOf(rows[0] ?? {}), idle: true }]));
}
