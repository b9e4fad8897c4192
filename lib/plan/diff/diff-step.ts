import type { Contract, Data } from '../../contract';
import { sourceVerdict } from '../job/changes';
import { dotted } from '../names/names';
import type { StepPlan } from '../project-plan';
import { breaking, type Change, harmless, type Verdict } from './change';
import { judgeContractField, type StepFacts, TARGET_CHANGE, unlessStopped } from './contract-verdicts';
import { differences } from './differences';
import { newPermissions } from './permissions';
import { credentialFilter, type StepVersion } from './version';

const tableOf = ({ target }: StepPlan): string | null => (target ? dotted(target) : null);

function tablesRead({ job }: StepPlan): string {
  return (job?.access.readTables.map(dotted) ?? []).sort().join();
}

/** The changes to one step. A side is undefined where the step does not exist. */
export function diffStep(name: string, before: StepVersion | undefined, after: StepVersion | undefined): Change[] {
  const changes: Change[] = [];
  const clean = credentialFilter(before?.contract, after?.contract);
  const add = (path: string, old: Data, next: Data, verdict: Verdict): void => {
    changes.push({ step: name, path, before: clean(old), after: clean(next), ...verdict });
  };

  if (after === undefined) {
    add(
      '',
      before ? tableOf(before.plan) : null,
      null,
      breaking('The step is removed; its table keeps its rows and gets no more.'),
    );
  } else if (before === undefined) {
    add('', null, tableOf(after.plan), harmless('The step is new.'));
  } else if (before.contract === undefined || after.contract === undefined) {
    const side = after.contract === undefined ? 'new' : 'old';
    add(
      '',
      tableOf(before.plan),
      tableOf(after.plan),
      breaking(`The ${side} contract has errors, so the two cannot be compared.`),
    );
  } else {
    const facts: StepFacts = {
      before: before.contract,
      after: after.contract,
      targetMoved: tableOf(before.plan) !== tableOf(after.plan),
      readsSameTables: after.contract.source.type === 'sql' && tablesRead(before.plan) === tablesRead(after.plan),
      sourceStops: sourceVerdict(before.plan.job?.plan, after.plan.job?.plan)?.reason,
    };
    for (const difference of differences(meaningOf(before.contract), meaningOf(after.contract))) {
      add(difference.path.join('.'), difference.before, difference.after, judgeContractField(difference, facts));
    }
    const explained = (prefix: string): boolean =>
      changes.some((change) => change.breaking && change.path.startsWith(prefix));
    for (const { path, before: old, after: next } of differences(outcomeOf(before, after), outcomeOf(after, before))) {
      const key = path[0] as Outcome;
      const verdict =
        key === 'keeps_progress' ? unlessStopped(OUTCOMES[key].verdict)(key, facts) : OUTCOMES[key].verdict;
      if (!OUTCOMES[key].explainedBy.some(explained)) add(path.join('.'), old, next, verdict);
    }
  }

  const gained =
    after?.plan.job && (before === undefined || before.plan.job)
      ? newPermissions(before?.plan.job, after.plan.job)
      : [];
  if (gained.length > 0) add('permissions', null, gained, harmless("New permissions for the job's role."));
  return changes;
}

/** Where a source's fields were written, and in which form, changes nothing that is read. */
function meaningOf(contract: Contract): Contract {
  return { ...contract, source: { ...contract.source, connector: undefined, connection: undefined } };
}

/** Results of planning that the environment can change while the contract stays the same. */
const OUTCOMES = {
  target: { explainedBy: ['target'], verdict: TARGET_CHANGE },
  target_location: {
    explainedBy: ['target'],
    verdict: breaking("Moves the table's folder; the loaded rows stay in the old one."),
  },
  progress_location: {
    explainedBy: ['target', 'source.checkpoint', 'source.progress'],
    verdict: breaking('Keeps progress in another folder, away from what is stored.'),
  },
  keeps_progress: {
    explainedBy: ['source'],
    verdict: breaking('Switches between reading what is new and reading everything.'),
  },
  tables_read: { explainedBy: ['source', 'target'], verdict: harmless('Reads other tables.') },
  job_name: { explainedBy: ['target'], verdict: harmless('Replaces the Glue job; the table and its progress stay.') },
  evidence_database: { explainedBy: ['target'], verdict: harmless('Records new runs in another database.') },
  depends_on: { explainedBy: [], verdict: harmless('Waits for other steps.') },
  expected_result: { explainedBy: [], verdict: harmless('Changes whether a failure of the step is accepted.') },
  acceptance: { explainedBy: [], verdict: harmless('Changes when the step counts as done.') },
} as const;

type Outcome = keyof typeof OUTCOMES;

function outcomeOf({ plan: step }: StepVersion, other: StepVersion): Record<Outcome, unknown> {
  // A refused step has no job, which is no reason to report all of its job as gone.
  const job = other.plan.job && step.job;
  const { acceptance } = step;
  return {
    target: tableOf(step),
    target_location: job?.plan.target.location,
    progress_location: job?.plan.progress.location,
    keeps_progress: job?.plan.progress.source,
    tables_read: job?.access.readTables.map(dotted).sort(),
    job_name: step.jobName,
    evidence_database: job?.plan.evidence.database,
    depends_on: job && step.dependsOn,
    expected_result: step.expectedResult,
    acceptance: acceptance && {
      pending_count_sql: acceptance.sql,
      zero_window: acceptance.zeroWindow,
      sleep_between_s: acceptance.sleepSeconds,
      max_attempts: acceptance.maxAttempts,
    },
  };
}
