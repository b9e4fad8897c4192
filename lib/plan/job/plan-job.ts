import { JOB_PLAN_FORMAT, type JobPlan, type PreparationStep } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { secretIds } from '../placeholders/secrets';
import type { AccessNeeds } from '../project-plan';
import { planSource } from '../sources/plan-source';
import { typedPaths } from './casts';
import { planChanges } from './changes';
import { planEvidence } from './evidence';
import { JOB_FINDINGS } from './findings';
import { followChanges } from './incremental';
import { planTarget } from './layout';
import { checkMode } from './mode-checks';
import { planDeduplication } from './ordering';
import { countingFilters, planPreparation } from './preparation';
import { planPrivacy } from './privacy';
import { planProgress, planRun, readsIncrements } from './progress';
import { planQuality } from './quality';
import { planRepair, withParts } from './repair';
import { planSession } from './session';
import { modeSteps, planWrite } from './write';

export interface PlannedJob {
  readonly plan: JobPlan;
  readonly access: Omit<AccessNeeds, 'readTables'>;
}

/** Plans one contract's job. Faults are reported through the context, and the plan is then not to be run. */
export function planJob(context: ContractContext): PlannedJob {
  const source = planSource(context);
  const run = planRun(context, source);
  const progress = planProgress(context, source, run);
  const write = planWrite(context, readsIncrements(context, source) && !context.contract.extensions.aws.incremental);
  const ownSteps = [...(source.preparation ?? []), ...planPreparation(context)];
  const lastSteps = modeSteps(context, write);
  const preparation = [...withParts(ownSteps), ...lastSteps];
  const partial = [
    progress.source && 'the source gives only what is new',
    progress.watermarkColumns.length > 0 && "'watermark_columns' lets only new rows through",
    run.backfill && 'a backfill reads one window at a time',
  ];
  checkMode(
    context,
    write,
    partial.find((reason) => typeof reason === 'string'),
  );
  checkFormatsUsed(context, preparation);
  const plan: JobPlan = {
    format: JOB_PLAN_FORMAT,
    job: context.jobName,
    spark: planSession(context),
    source: source.plan,
    preparation: countingFilters(preparation, source.plan),
    deduplicate: planDeduplication(context),
    quality: planQuality(context),
    write,
    target: planTarget(context),
    progress,
    run,
    changes: planChanges(context.contract, source, { preparation, write, progress }, lastSteps.length),
    repair: planRepair(context, source.plan),
    privacy: planPrivacy(context.contract, ownSteps),
    // Last, since lineage needs the tables that all of the SQL above reads.
    evidence: planEvidence(context, source),
  };
  const { readPaths = [], statements = [] } = source.access ?? {};
  const followed = followChanges(context, plan);
  const access = { readPaths, statements: [...statements, ...followed.statements], secrets: secretIds(source.plan) };
  return { plan: followed.plan, access };
}

function checkFormatsUsed(context: ContractContext, steps: readonly PreparationStep[]): void {
  const cast = new Set(steps.flatMap((step) => (step.op === 'convert' ? typedPaths(step) : [])));
  for (const name of Object.keys(context.contract.extensions.aws.formats ?? {})) {
    if (cast.has(name.toLowerCase())) continue;
    context.report(
      JOB_FINDINGS.preparation,
      ['extensions', 'aws', 'formats', name],
      `'${name}' has a format, but no declared type to read it as.`,
      "Give the column a type under 'transform.cast' or 'source.read.schema'.",
    );
  }
}
