import type { LockedColumn } from '../../contract';
import { columnId, originsIn, type PersonalColumn, personalColumns } from '../columns/personal-data';
import { breaking, type Change, harmless } from './change';
import { inClear } from './unmasking';
import type { ProjectVersion, StepVersion } from './version';

const MAX_NAMES_SHOWN = 20;

/** A step that reads a column, and its own column that comes of it, if one does. */
type User = readonly [step: string, column?: string];

/** What the locks of two versions say of the columns of their steps, whichever contract made the change. */
export class ColumnComparison {
  private readonly users = new Map<string, User[]>();
  private readonly personalBefore: ReadonlyMap<string, PersonalColumn>;
  private readonly personalAfter: ReadonlyMap<string, PersonalColumn>;

  constructor(before: ProjectVersion | undefined, after: ProjectVersion) {
    this.personalBefore = personalIn(before);
    this.personalAfter = personalIn(after);
    for (const [step, { locked }] of before?.steps ?? []) {
      for (const origin of originsIn(locked?.uses)) this.addUser(columnId(...origin), [step]);
      for (const [column, { copies, from }] of Object.entries(locked?.columns ?? {})) {
        for (const origin of [copies, from].flatMap(originsIn)) this.addUser(columnId(...origin), [step, column]);
      }
    }
  }

  public changes(before: StepVersion | undefined, after: StepVersion): Change[] {
    const step = after.plan.name;
    if (!after.locked?.columns || (before && !before.locked?.columns)) return [];
    const [old, next] = [columnsOf(before), columnsOf(after)];
    const oldStep = before?.plan.name ?? step;
    return [...new Map([...old, ...next])].flatMap(([key, { name }]): Change[] => {
      const [was, is] = [old.get(key), next.get(key)];
      const change = { step, path: `columns.${name}`, before: was?.type ?? null, after: is?.type ?? null };
      const exposed = this.exposure(columnId(oldStep, name), columnId(step, name), was);
      const changes = exposed === undefined ? [] : [{ ...change, ...inClear(exposed) }];
      if (!was) return exposed || !before ? changes : [{ ...change, ...harmless('Adds a column.') }];
      if (was.type === is?.type) return changes;
      const usedBy = this.downstream(oldStep, name);
      const what = is ? "Changes the column's type." : 'Drops the column.';
      return [...changes, { ...change, ...breaking(`${what}${usersSentence(usedBy)}`), used_by: usedBy }];
    });
  }

  private addUser(id: string, user: User): void {
    if (!this.users.has(id)) this.users.set(id, []);
    this.users.get(id)?.push(user);
  }

  /** Every `step.column` that comes of a column, and every step that filters, joins or groups by one of them. */
  private downstream(step: string, column: string): string[] {
    const reached = new Set([columnId(step, column)]);
    const names = new Set<string>();
    for (const id of reached) {
      for (const [user, made] of this.users.get(id) ?? []) {
        names.add(made === undefined ? user : `${user}.${made}`);
        if (made !== undefined) reached.add(columnId(user, made));
      }
    }
    return [...names];
  }

  private exposure(oldId: string, id: string, was: LockedColumn | undefined): string | undefined {
    const [old, next] = [this.personalBefore.get(oldId), this.personalAfter.get(id)];
    if (next?.repeats !== undefined && old?.repeats === undefined) {
      return `'${next.column}' now holds the values of ${next.repeats}, and is not marked`;
    }
    return next && was && !was.copies ? `'${next.column}' was computed, and now holds the values as read` : undefined;
  }
}

function columnsOf(step: StepVersion | undefined): Map<string, LockedColumn & { readonly name: string }> {
  const columns = Object.entries(step?.locked?.columns ?? {});
  return new Map(columns.map(([name, column]) => [name.toLowerCase(), { name, ...column }]));
}

function personalIn(version: ProjectVersion | undefined): Map<string, PersonalColumn> {
  const steps = [...(version?.steps ?? [])].map(([name, step]) => ({ name, ...step }));
  return new Map(personalColumns(steps).map((found) => [columnId(found.step, found.column), found]));
}

function usersSentence(names: readonly string[]): string {
  if (names.length === 0) return ' No step of the project uses it.';
  const more = names.length > MAX_NAMES_SHOWN ? ` and ${names.length - MAX_NAMES_SHOWN} more` : '';
  return ` It is used by ${names.slice(0, MAX_NAMES_SHOWN).join(', ')}${more}.`;
}
