import { EVIDENCE_TABLE_NAMES } from '../../evidence';
import type { TableName } from '../../job-plan';
import { suggester } from '../findings/report';
import { dotted, glueName } from '../names/names';
import type { Placement } from './placement';

/** A table that the project writes, under the name that it has in this environment. */
export interface OwnTable extends TableName {
  readonly location: string;
  /** Absent for an evidence table. */
  readonly step?: string;
}

/** The project's own tables, by the names that contracts know them by. */
export class ProjectTables {
  private readonly byDeclaredName = new Map<string, OwnTable>();
  private readonly byTable = new Map<string, string>();
  private readonly evidenceDatabases = new Set<string>();
  private readonly nearestName = suggester(() => this.byDeclaredName.keys());

  /** @param isComplete false when a contract could not be read or is planned alone, so that tables may be missing */
  constructor(public readonly isComplete: boolean) {}

  public add(step: string, placement: Placement): void {
    const { declaredTarget, target, targetLocation, declaredEvidenceDatabase: declared, evidence } = placement;
    this.byDeclaredName.set(dotted(declaredTarget), { ...target, location: targetLocation, step });
    this.byTable.set(target.table, dotted(declaredTarget));
    if (this.evidenceDatabases.has(declared)) return;
    this.evidenceDatabases.add(declared);
    for (const table of EVIDENCE_TABLE_NAMES) {
      const location = `${evidence.location}/${table}`;
      this.byDeclaredName.set(dotted({ database: declared, table }), { database: evidence.database, table, location });
    }
  }

  public find({ database, table }: TableName): OwnTable | undefined {
    return this.byDeclaredName.get(dotted({ database: glueName(database), table: glueName(table) }));
  }

  /** The project's table that a name most likely meant. */
  public nearest(name: TableName): string | undefined {
    return this.byTable.get(name.table) ?? this.nearestName(dotted(name));
  }
}
