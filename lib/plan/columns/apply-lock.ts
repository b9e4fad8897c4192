import { type LockedStep, type Origins, startOf } from '../../contract';
import type { ColumnOrigin, JobPlan, LineageName } from '../../job-plan';
import { lineageName } from '../job/evidence';
import { dotted, prefixedDatabase } from '../names/names';
import type { Finding } from '../project-plan';
import type { Draft } from '../steps/draft';
import { COLUMN_FINDINGS } from './findings';
import { type ProjectLock, SOURCE } from './lock';
import { originsIn, personalColumns } from './personal-data';

const MAX_NAMES_SHOWN = 10;

/** Raises what the lock shows, and gives each job its column lineage. `drafts` come after those that they read. */
export function applyLock(lock: ProjectLock, drafts: readonly Draft[], findings: Finding[]): void {
  reportStale(lock, findings);
  const byName = new Map(drafts.map((draft) => [draft.step.name, draft]));
  const steps = drafts.map(({ step: { name }, placed }) => ({
    name,
    contract: placed?.contract,
    locked: lock.stale.has(name) ? undefined : lock.steps.get(name),
  }));

  for (const { step, column, repeats } of personalColumns(steps)) {
    if (repeats === undefined) continue;
    const placed = byName.get(step)?.placed;
    placed?.report(
      COLUMN_FINDINGS.personalData,
      placed.contract.annotations ? ['annotations', 'columns', column] : ['source'],
      `'${column}' holds the values of ${repeats}, which is personal data, but is not marked as such.`,
      `Hash it, leave it out, or give it 'pii' under 'annotations.columns'; 'pii: {enabled: false}' says that it is none.`,
    );
  }

  for (const { name, locked } of steps) {
    const draft = byName.get(name);
    if (!draft?.job || !draft.placed || !locked?.columns) continue;
    const { job, placed } = draft;
    const datasetOf = (origin: string): LineageName | undefined => {
      // The event names a source's address only when the step reads no table.
      if (origin === SOURCE)
        return job.access.readTables.length === 0 ? job.plan.evidence.lineage.inputs[0] : undefined;
      const table =
        byName.get(origin)?.placed?.placement.target ??
        job.access.readTables.find((read) =>
          [origin, prefixedDatabase(placed.placement.namePrefix, origin)].includes(dotted(read)),
        );
      return table && lineageName(table);
    };
    draft.job = { ...job, plan: withColumnLineage(job.plan, locked, datasetOf) };
  }
}

function reportStale({ file, problems, stale }: ProjectLock, findings: Finding[]): void {
  const [problem] = problems;
  if (!problem && stale.size === 0) return;
  const { code, severity } = COLUMN_FINDINGS.staleLock;
  const shown = [...stale].slice(0, MAX_NAMES_SHOWN).join(', ') + (stale.size > MAX_NAMES_SHOWN ? ', …' : '');
  findings.push({
    code,
    severity,
    place: problem?.place ?? startOf(file),
    message: problem
      ? `The lock can't be read, so no columns are known. ${problem.message}`
      : `The lock doesn't hold the present columns of ${shown}.`,
    fix: "Run 'contractforge-cdk test --update', and commit the file.",
  });
}

function withColumnLineage(
  plan: JobPlan,
  locked: LockedStep,
  datasetOf: (origin: string) => LineageName | undefined,
): JobPlan {
  const inputs = (origins: Origins | undefined, copied: boolean): ColumnOrigin[] =>
    originsIn(origins).flatMap(([origin, field]) => {
      const dataset = datasetOf(origin);
      return dataset ? [{ ...dataset, field, copied }] : [];
    });
  const columns = Object.entries(locked.columns ?? {})
    .map(([name, { copies, from }]) => ({ name, origins: [...inputs(copies, true), ...inputs(from, false)] }))
    .filter(({ origins }) => origins.length > 0);
  return { ...plan, evidence: { ...plan.evidence, lineage: { ...plan.evidence.lineage, columns } } };
}
