import { Document, isMap, visit } from 'yaml';
import { byKey, LOCK_FORMAT, type LockedStep, type Origins, orderedRecord } from '../../contract';
import type { ReadColumn } from '../../job-plan';
import { fingerprint, ownSection, type ProjectLock, SOURCE } from '../../plan/columns/lock';
import type { ProjectVersion } from '../../plan/diff';
import { dotted } from '../../plan/names/names';
import type { CheckedStep } from './check-columns';
import { declaredColumns } from './declared-columns';
import { isNested } from './literal-rows';

const HEADING = " Written by `contractforge-cdk test --update`. Commit it; don't edit it.";

type Entries = Record<string, LockedStep>;

/** Each step's entry, by name. A step with a fault keeps the one that it has. */
export function lockEntries({ loaded, steps }: ProjectVersion, checked: readonly CheckedStep[]): Entries {
  const byName = new Map(checked.map((each) => [each.step.name, each]));
  const entries = loaded.steps.flatMap((loadedStep): [string, LockedStep][] => {
    const { name } = loadedStep;
    const found = byName.get(name);
    const isFaulty =
      !found || found.isBlocked || (found.faults.length > 0 && found.step.plan.expectedResult !== 'failed');
    const kept = steps.get(name)?.locked;
    if (isFaulty) return kept ? [[name, kept]] : [];
    return [[name, { fingerprint: fingerprint(loadedStep), ...(found.faults.length === 0 && columnsOf(found)) }]];
  });
  return orderedRecord(entries.sort(byKey));
}

function columnsOf({ step, source, check }: CheckedStep): Omit<LockedStep, 'fingerprint'> {
  if (!check?.columns) return {};
  const names = new Map([['', SOURCE], ...step.reads.map((table) => [dotted(table), table.name] as const)]);
  const grouped = (columns: readonly ReadColumn[]): Origins | undefined => {
    const byTable = new Map<string, string[]>();
    for (const { table, column } of columns) {
      const name = names.get(table);
      if (name !== undefined) byTable.getOrInsert(name, []).push(column);
    }
    return byTable.size > 0 ? orderedRecord([...byTable].sort(byKey)) : undefined;
  };
  const idOf = ({ table, column }: ReadColumn): string => `${table}\0${column}`;
  const written = new Set(check.columns.flatMap(({ copies, computedFrom }) => [...copies, ...computedFrom].map(idOf)));
  const undeclared = source?.columns.slice(declaredColumns(step)?.columns.length ?? 0) ?? [];
  return {
    source:
      undeclared.length > 0
        ? orderedRecord(undeclared.map(({ name, type }) => [name, isNested(type) ? type : type.toLowerCase()]))
        : undefined,
    columns: orderedRecord(
      check.columns.map(({ name, type, copies, computedFrom }) => [
        name,
        { type, copies: grouped(copies), from: grouped(computedFrom) },
      ]),
    ),
    uses: grouped(check.uses.filter((each) => each.table !== '' && !written.has(idOf(each)))),
  };
}

/** The file's text with these entries for this environment: a line for each column, so that a diff shows just that. */
export function lockText({ loaded }: ProjectVersion, entries: Entries, earlier: ProjectLock | undefined): string {
  const own = ownSection(loaded);
  const { steps = {}, environments = {} } = earlier?.stored ?? {};
  const others = Object.entries(environments).filter(([key]) => key !== loaded.environmentKey);
  const sections = [...others, ...(own === undefined ? [] : [[own, entries] as const])].sort(byKey);
  const document = new Document(
    {
      format: Number(LOCK_FORMAT),
      steps: own === undefined ? entries : steps,
      environments: sections.length > 0 ? Object.fromEntries(sections) : undefined,
    },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Map(_, map, ancestors) {
      const base = ancestors[2] && 'key' in ancestors[2] && String(ancestors[2].key) === 'environments' ? 4 : 3;
      map.flow = ancestors.filter(isMap).length > base;
    },
    Seq(_, list) {
      list.flow = true;
    },
  });
  document.commentBefore = HEADING;
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** A line for each way in which the stored entries differ from the present ones. */
export function lockDifferences(stored: ReadonlyMap<string, LockedStep>, entries: Entries): string[] {
  const gone = [...stored.keys()].filter((name) => !Object.hasOwn(entries, name));
  const changed = Object.entries(entries).flatMap(([step, entry]) => {
    const was = stored.get(step);
    if (!was) return [`${step}: is new`];
    if (JSON.stringify(was) === JSON.stringify(entry)) return [];
    const [old, next] = [was, entry].map(({ columns }) => new Map(Object.entries(columns ?? {})));
    const lines = [...new Set([...(old?.keys() ?? []), ...(next?.keys() ?? [])])].flatMap((name) => {
      const [before, after] = [old?.get(name), next?.get(name)];
      if (!before || !after) return [`${step}.${name}: is ${after ? 'new' : 'gone'}`];
      if (before.type !== after.type) return [`${step}.${name}: was ${before.type}, is ${after.type}`];
      return JSON.stringify(before) === JSON.stringify(after) ? [] : [`${step}.${name}: comes of other columns`];
    });
    return lines.length > 0 ? lines : [`${step}: has changed, with the same columns`];
  });
  return [...changed, ...gone.map((name) => `${name}: is gone`)];
}
