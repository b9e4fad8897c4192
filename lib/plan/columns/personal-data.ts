import type { Contract, LockedStep, Origins } from '../../contract';

/** A step with the columns that the lock gives it. */
export interface KnownStep {
  readonly name: string;
  readonly contract?: Contract;
  readonly locked?: LockedStep;
}

/** A column that holds personal data as it was received. */
export interface PersonalColumn {
  readonly step: string;
  readonly column: string;
  /** The marked column that it repeats, as `step.column`. Absent if it is marked itself. */
  readonly repeats?: string;
}

export const columnId = (table: string, column: string): string => `${table}\0${column.toLowerCase()}`;

export function originsIn(origins: Origins | undefined): (readonly [table: string, column: string])[] {
  return Object.entries(origins ?? {}).flatMap(([table, columns]) => columns.map((name) => [table, name] as const));
}

/** What the annotations say of each column that has `pii`, by its name in lower case. */
export function piiMarks(contract: Contract | undefined): Map<string, boolean> {
  const columns = Object.entries(contract?.annotations?.columns ?? {});
  return new Map(columns.flatMap(([name, { pii }]) => (pii ? [[name.toLowerCase(), pii.enabled] as const] : [])));
}

/** The id of a column, or of a field such as `address.street` and of each struct that holds it. */
function withStructs([table, name]: readonly [string, string]): string[] {
  return name.split('.').map((_, end, parts) => columnId(table, parts.slice(0, end + 1).join('.')));
}

/** Follows each `pii` mark through the columns that copy it. `steps` come after those that they read. */
export function personalColumns(steps: readonly KnownStep[]): PersonalColumn[] {
  const markedAs = new Map<string, string>();
  return steps.flatMap(({ name: step, contract, locked }) => {
    const marks = piiMarks(contract);
    const columns = Object.entries(locked?.columns ?? {}).map(([column, { copies }]) => ({
      column,
      mark: marks.get(column.toLowerCase()),
      copied: originsIn(copies),
    }));
    // Two columns of one step may copy the same column of its source.
    const beside = new Map(
      columns.flatMap(({ column, mark, copied }) =>
        mark ? copied.map((origin) => [columnId(...origin), `${step}.${column}`] as const) : [],
      ),
    );
    return columns.flatMap(({ column, mark, copied }): PersonalColumn[] => {
      const repeats = copied
        .flatMap(withStructs)
        .map((id) => markedAs.get(id) ?? beside.get(id))
        .find(Boolean);
      if (!(mark ?? repeats)) return [];
      markedAs.set(columnId(step, column), mark || !repeats ? `${step}.${column}` : repeats);
      if (!mark) return [{ step, column, repeats }];
      return copied.length > 0 ? [{ step, column }] : [];
    });
  });
}
