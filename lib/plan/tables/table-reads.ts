import type { Contract, FieldPath, Source } from '../../contract';
import { CATALOG, type TableName } from '../../job-plan';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import type { Report } from '../findings/report';
import { checkS3Location } from '../names/aws-values';
import { dotted, prefixedDatabase, prefixedFolder } from '../names/names';
import type { AccessNeeds } from '../project-plan';
import type { OwnTable, ProjectTables } from './project-tables';
import { resolveName, splitName } from './resolve-name';
import { resolveTableRef } from './table-ref';

export const READS_PATH = ['extensions', 'aws', 'reads'];

interface Read extends TableName {
  readonly location?: string;
  readonly step?: string;
  readonly path: FieldPath;
}

/** A table under the name that it has in this environment. */
export interface ReadTable extends TableName {
  readonly isOwn: boolean;
  /** How many parts of the dotted name it took. */
  readonly length: number;
}

/** Resolves the tables that a contract or a probe names, and remembers them for IAM and for ordering. */
export class TableReads {
  /** The files that SQL reads directly, as in ``parquet.`s3://bucket/key` ``. */
  public readonly paths = new Set<string>();
  private readonly reads = new Map<string, Read>();
  private readonly statedLocations = new Map<string, string | undefined>();

  constructor(
    private readonly contract: Contract,
    private readonly project: ProjectTables,
    private readonly namePrefix: string,
    public readonly report: Report,
  ) {
    for (const { table, location } of contract.extensions.aws.reads ?? []) {
      const name = this.resolve(splitName(table))?.declared;
      if (name) this.statedLocations.set(dotted(name), location && prefixedFolder('', location));
    }
  }

  /** Records the tables under `extensions.aws.reads`. `report` must take paths in the contract. */
  public readStated(report: Report = this.report): void {
    for (const [index, { table, location }] of (this.contract.extensions.aws.reads ?? []).entries()) {
      this.read(splitName(table), [...READS_PATH, index], report);
      if (location) checkS3Location(location, [...READS_PATH, index, 'location'], report);
    }
  }

  /** Records a read. Undefined for a name that leads nowhere, which is reported, or into a catalog of the user's. */
  public read(name: readonly string[], path: FieldPath, report: Report = this.report): ReadTable | undefined {
    if (name.length > 2 && this.contract.extensions.aws.glue_job?.spark_conf?.[`spark.sql.catalog.${name[0]}`]) {
      return undefined;
    }
    const resolved = this.resolve(name);
    if (!resolved) {
      const nearest = this.project.nearest({ database: name.at(-2) ?? '', table: name.at(-1) ?? '' });
      const fix = nearest ? `Did you mean '${CATALOG}.${nearest}'?` : `Write it as '${CATALOG}.<database>.<table>'.`;
      report(PROJECT_FINDINGS.tableUnresolved, path, `'${name.join('.')}' names no Glue database and table.`, fix);
      return undefined;
    }
    const own = this.project.find(resolved.declared);
    const found = own ?? { ...resolved.declared, location: this.statedLocations.get(dotted(resolved.declared)) };
    if (!this.reads.has(dotted(found))) {
      this.reads.set(dotted(found), { ...found, path });
      if (found.location === undefined) this.reportUnlocated(found, path, report);
      if (!own && this.project.isComplete) this.checkPrefix(found, path, report);
    }
    return { database: found.database, table: found.table, isOwn: own !== undefined, length: resolved.length };
  }

  /** The project's own table that a dotted name starts with, if any. Records nothing. */
  public own(name: readonly string[]): OwnTable | undefined {
    const resolved = this.resolve(name);
    return resolved && this.project.find(resolved.declared);
  }

  /** The name to read for a `table_ref`. It never leaves the environment, even for another project's table. */
  public reference(ref: NonNullable<Source['table_ref']>, path: FieldPath): TableName {
    const name = resolveTableRef(ref, this.contract);
    if (!name) {
      const fix = "Write it as 'layer.table', such as 'bronze.orders'.";
      this.report(PROJECT_FINDINGS.tableUnresolved, path, `'${String(ref).trim()}' is not a table reference.`, fix);
      return resolveTableRef({ layer: this.contract.layer, ...this.contract.target }, this.contract) as TableName;
    }
    if (this.project.find(name)) return name;
    const inEnvironment = { ...name, database: prefixedDatabase(this.namePrefix, name.database) };
    const isStated = [name, inEnvironment].some((each) => this.statedLocations.has(dotted(each)));
    if (this.project.isComplete && !isStated) this.reportUnwritten(name, inEnvironment, path);
    return inEnvironment;
  }

  public has(table: TableName): boolean {
    return this.reads.has(dotted(table));
  }

  public tables(): AccessNeeds['readTables'] {
    return [...this.reads.keys()].sort().map((key) => {
      const { database, table, location } = this.reads.get(key) as Read;
      return location === undefined ? { database, table } : { database, table, location };
    });
  }

  /** The steps whose tables are read, and the field that reads each. */
  public steps(): Map<string, FieldPath> {
    return new Map([...this.reads.values()].flatMap(({ step, path }) => (step === undefined ? [] : [[step, path]])));
  }

  private resolve(name: readonly string[]) {
    return resolveName(name, this.project, this.contract.target.catalog);
  }

  private reportUnwritten(declared: TableName, table: TableName, path: FieldPath): void {
    const nearest = this.project.nearest(declared);
    const state = `list '${dotted(table)}' under 'extensions.aws.reads'.`;
    this.report(
      PROJECT_FINDINGS.unwrittenRef,
      path,
      `No step writes '${dotted(table)}'. If its step was renamed or removed, this reads a table that gets no more rows.`,
      `${nearest ? `Did you mean '${nearest}'?` : 'Correct the reference.'} If another project writes it, ${state}`,
    );
  }

  private checkPrefix(table: TableName, path: FieldPath, report: Report): void {
    if (table.database.startsWith(prefixedDatabase(this.namePrefix, ''))) return;
    report(
      PROJECT_FINDINGS.unprefixedRead,
      path,
      `'${dotted(table)}' lacks the prefix '${this.namePrefix}', so this environment reads the same table as the others.`,
      "If each environment has its own, name it with 'table_ref' or a parameter.",
    );
  }

  private reportUnlocated(table: TableName, path: FieldPath, report: Report): void {
    const nearest = this.project.nearest(table);
    const state = `list it under 'extensions.aws.reads' as {table: ${dotted(table)}, location: s3://…}.`;
    report(
      PROJECT_FINDINGS.externalTable,
      path,
      `No step writes '${dotted(table)}', so its location is unknown and no access to its files is granted.`,
      nearest ? `Did you mean '${nearest}'? If not, ${state}` : `To grant it, ${state}`,
    );
  }
}
