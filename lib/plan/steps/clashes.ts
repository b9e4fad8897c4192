import { EVIDENCE_TABLE_NAMES } from '../../evidence';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import { reporter } from '../findings/report';
import { dotted } from '../names/names';
import type { DatabasePlan } from '../project-plan';
import { JOB_NAME_PATH, WAREHOUSE_PATH } from '../tables/placement';
import type { Draft } from './draft';

/** Remembers the first step to claim each name, and answers with it for every later claim. */
function registry(): (name: string, draft: Draft) => string | undefined {
  const owners = new Map<string, Draft>();
  return (name, draft) => {
    const owner = owners.get(name);
    if (!owner) owners.set(name, draft);
    return owner?.step.name;
  };
}

/** Refuses steps that share a name, a table or a job. */
export function checkClashes(drafts: readonly Draft[]): void {
  const [steps, tables, jobs] = [registry(), registry(), registry()];
  const evidenceDatabases = new Set(drafts.map(({ placed }) => placed?.placement.evidence.database));
  for (const draft of drafts) {
    const { name, entry } = draft.step;
    if (steps(name, draft)) {
      const message = `An earlier step is named '${name}' too.`;
      reporter(draft.findings, entry)(
        PROJECT_FINDINGS.duplicateStep,
        ['name'],
        message,
        'Give each step its own name.',
      );
    }
    if (!draft.placed) continue;
    const { report, contract, placement } = draft.placed;
    const { target, jobName } = placement;
    const [table, job] = [tables(dotted(target), draft), jobs(jobName, draft)];
    const { nameClash } = PROJECT_FINDINGS;
    if (table) {
      const message = `Steps '${table}' and '${name}' both write '${dotted(target)}'.`;
      const fix =
        "Give each its own target. Glue ignores case, and other characters than letters and digits become '_'.";
      report(nameClash, ['target', 'table'], message, fix);
    } else if (job) {
      const path = contract.extensions.aws.glue_job?.name ? JOB_NAME_PATH : ['target'];
      const fix = "Give each its own 'extensions.aws.glue_job.name'.";
      report(nameClash, path, `Steps '${job}' and '${name}' both have the job '${jobName}'.`, fix);
    } else if (evidenceDatabases.has(target.database) && EVIDENCE_TABLE_NAMES.some((own) => own === target.table)) {
      report(nameClash, ['target', 'table'], `'${dotted(target)}' is an evidence table.`, 'Choose another name.');
    }
  }
}

/** The target and evidence databases, by name. Refuses a step that would put one in a second place. */
export function planDatabases(drafts: readonly Draft[]): DatabasePlan[] {
  const databases = new Map<string, DatabasePlan & { readonly step: string }>();
  for (const { step, placed } of drafts) {
    if (!placed) continue;
    const { target, databaseLocation, evidence } = placed.placement;
    for (const wanted of [
      { name: target.database, location: databaseLocation, holdsEvidence: false },
      { name: evidence.database, location: evidence.location, holdsEvidence: true },
    ]) {
      const known = databases.get(wanted.name) ?? { ...wanted, step: step.name };
      databases.set(wanted.name, { ...known, holdsEvidence: known.holdsEvidence || wanted.holdsEvidence });
      if (known.location === wanted.location) continue;
      placed.report(
        PROJECT_FINDINGS.databaseLocation,
        WAREHOUSE_PATH,
        `Step '${known.step}' keeps the database '${known.name}' in '${known.location}', and step '${step.name}' in ` +
          `'${wanted.location}'.`,
        wanted.holdsEvidence
          ? "Set 'parameters.aws.iceberg.warehouse' in the environment, which is where evidence goes."
          : 'Give the tables of one database the same warehouse.',
      );
    }
  }
  return [...databases.values()]
    .map(({ name, location, holdsEvidence }) => ({ name, location, holdsEvidence }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}
