import { randomUUID } from 'node:crypto';
import { GetTableCommand, GlueClient, UpdateTableCommand } from '@aws-sdk/client-glue';
import pRetry from 'p-retry';
import { dotted } from '../../plan/names/names';
import type { ProjectPlan } from '../../plan/project-plan';
import { isAwsError, unlessMissing } from '../aws/errors';
import { mapCalls } from '../aws/map-calls';
import type { AwsSession } from '../aws/session';
import type { EvidenceStore } from '../evidence/evidence-store';
import { type JobStep, jobSteps, targetTable } from '../steps';
import { type CatalogMark, catalogMarks } from './catalog-marks';
import { type MarkResult, markTable } from './mark-table';
import { failureText, type GovernanceOptions, type GovernanceResult } from './results';

export interface AnnotationOptions extends GovernanceOptions {
  /** @default - the caller's account */
  readonly catalogId?: string;
  /** Glue limits how many table versions an account keeps. @default true */
  readonly skipArchive?: boolean;
}

/** Writes each contract's descriptions, tags and PII marks to its table, and records what it did. */
export async function applyAnnotations(
  plan: ProjectPlan,
  session: AwsSession,
  store: EvidenceStore,
  options: AnnotationOptions = {},
): Promise<GovernanceResult<MarkResult>[]> {
  const applied = await mapCalls(jobSteps(plan, options.steps), async (step) => ({
    step,
    result: await annotate(step, session, options),
  }));
  const run_id = `apply-annotations:${randomUUID()}`;
  const entries = applied.map(({ step, result }) => ({
    step,
    rows: result.changes.map((mark) => evidenceRow(run_id, step, mark)),
  }));
  if (!options.dryRun) await store.writeForSteps({ table: 'ctrl_ingestion_annotations' }, entries);
  return applied.map(({ result }) => result);
}

async function annotate(
  step: JobStep,
  session: AwsSession,
  options: AnnotationOptions,
): Promise<GovernanceResult<MarkResult>> {
  const { annotations } = step.job.contract;
  const about = { name: step.name, target_table: dotted(step.job.plan.target) };
  const marks = catalogMarks(annotations);
  if (marks.length === 0) return { ...about, status: 'NOT_CONFIGURED', changes: [] };
  if (annotations?.policy === 'ignore') return { ...about, status: 'IGNORED', changes: [] };

  const allFailed = (error_message: string) =>
    marks.map((mark): MarkResult => ({ ...mark, status: 'FAILED', previous_value: null, error_message }));
  const missing = "The table doesn't exist yet; run its job first.";
  let changes: MarkResult[];
  try {
    changes =
      (await pRetry(() => update(step, marks, session, options), {
        retries: 5,
        minTimeout: Math.min(1, session.pollSeconds) * 200,
        randomize: true,
        shouldRetry: ({ error }) => isAwsError(error, 'ConcurrentModificationException'),
      })) ?? allFailed(missing);
  } catch (error) {
    return { ...about, status: 'FAILED', changes: allFailed(failureText(error)) };
  }
  if (!changes.some(({ status }) => status === 'FAILED')) return { ...about, status: 'SUCCESS', changes };
  return { ...about, status: annotations?.policy === 'fail' ? 'FAILED' : 'WARNED', changes };
}

/** Reads, changes and writes back one version. If a job commits in between, Glue refuses the write. */
async function update(
  { job }: JobStep,
  marks: readonly CatalogMark[],
  session: AwsSession,
  { catalogId, skipArchive = true, dryRun }: AnnotationOptions,
): Promise<MarkResult[] | undefined> {
  const glue = session.client(GlueClient);
  const place = { CatalogId: catalogId, DatabaseName: job.plan.target.database };
  const table = (await unlessMissing(glue.send(new GetTableCommand({ ...place, Name: job.plan.target.table }))))?.Table;
  if (!table) return undefined;
  if (!table.VersionId) throw new Error('Glue gave no version of the table, so an update could undo a commit.');
  const { input, results } = markTable(table, marks);
  const refused = job.contract.annotations?.policy === 'fail' && results.some(({ status }) => status === 'FAILED');
  if (dryRun || refused)
    return results.map((mark) => (mark.status === 'APPLIED' ? { ...mark, status: 'PLANNED' } : mark));
  if (results.some(({ status }) => status === 'APPLIED')) {
    await glue.send(
      new UpdateTableCommand({ ...place, TableInput: input, VersionId: table.VersionId, SkipArchive: skipArchive }),
    );
  }
  return results;
}

function evidenceRow(run_id: string, step: JobStep, { column, type, ...mark }: MarkResult) {
  const now = new Date();
  return {
    ...mark,
    run_id,
    target_table: targetTable(step),
    annotation_scope: column === null ? 'table' : 'column',
    annotation_type: type,
    column_name: column,
    applied_sql: 'glue:UpdateTable',
    annotation_ts_utc: now,
    annotation_date: now,
  };
}
