import { LOAD_FINDINGS } from '../../contract';
import type { StepCheck, StepInputs } from '../../job-plan';
import { durationSeconds } from '../duration';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import { readsHiveTables } from '../policy';
import type { StepJob, StepPlan } from '../project-plan';
import type { Draft } from '../steps/draft';
import { isRepeatable } from './repeatable';

/** Whether the check skips the step while its input stays the same. If not, only `at_most_every` can skip it. */
export function skipsWhenIdle({ check }: Pick<StepPlan, 'check'>): boolean {
  return check?.inputs !== undefined;
}

/** What the check looks at before the step's job. */
export function planCheck({ step, job, placed, findings }: Draft): StepCheck | undefined {
  if (!job || !placed) return undefined;
  const { plan, contract } = job;
  const interval = contract.extensions.aws.at_most_every;
  const atMostEverySeconds = interval === undefined ? undefined : durationSeconds(interval);
  if (interval !== undefined && !atMostEverySeconds) {
    placed.report(
      LOAD_FINDINGS.invalidValue,
      ['extensions', 'aws', 'at_most_every'],
      `'${interval}' is not a length of time.`,
      "Write one such as '6 hours' or '1 day', in seconds, minutes, hours, days or weeks.",
    );
  }
  // The tables of SQL that didn't parse are only as its author lists them.
  const parsed = !findings.some(({ code }) => code === PROJECT_FINDINGS.sqlUnparsed.code);
  return {
    step: step.name,
    id: plan.job,
    state: plan.progress.location,
    target: { database: plan.target.database, table: plan.target.table },
    evidence: plan.evidence.database,
    inputs: parsed && changesNothingTwice(job) ? inputsOf(job) : undefined,
    atMostEverySeconds,
    watched: contract.operations?.freshness_sla_minutes ? true : undefined,
  };
}

/** Whether a second run on the same input succeeds, and leaves the table as the first did. */
function changesNothingTwice({ plan }: StepJob): boolean {
  const { run, progress, write } = plan;
  const remembers = progress.source || progress.watermarkColumns.length > 0;
  const appendsAgain = write.blind && !remembers;
  return !appendsAgain && !run.backfill && !run.dryRun && run.idempotency?.onRepeat !== 'fail' && isRepeatable(plan);
}

/** Undefined when the step reads anything but files under one root and Iceberg tables in the catalog. */
function inputsOf({ plan, access, glue }: StepJob): StepInputs | undefined {
  const { source } = plan;
  if (source.kind !== 'files' && source.kind !== 'query') return undefined;
  const sql = JSON.stringify([source.kind === 'query' && source, plan.preparation, plan.quality]);
  const readsPaths = /\b(avro|binaryfile|csv|delta|json|orc|parquet|text)`?\s*\.\s*`[^`]*\//i.test(sql);
  const extended = Object.keys(glue.sparkConf).some((name) => /^spark\.sql\.catalog\.(?!glue_catalog\b)/.test(name));
  if (readsPaths || extended || readsHiveTables(plan) || access.secrets.length > 0) return undefined;
  const tables = access.readTables.map(({ database, table }) => ({ database, table }));
  return source.kind === 'files' ? { files: source.root, tables } : { tables };
}
