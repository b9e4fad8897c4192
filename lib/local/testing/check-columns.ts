import type { ColumnCheck, SparkColumn } from '../../job-plan';
import { COLUMN_FINDINGS } from '../../plan/columns/findings';
import { dotted } from '../../plan/names/names';
import { tokenize } from '../../plan/sql/tokens';
import { type Bench, fillTable } from './bench';
import { type Fault, faultsOf } from './column-faults';
import type { SourceColumns } from './declared-columns';
import { columnsOfRows } from './literal-rows';
import { sourceColumns, Unknowable } from './source-columns';
import { rowsFor, soundGivens, type TableRead, type TestStep } from './test-step';

export interface CheckedStep {
  readonly step: TestStep;
  readonly faults: readonly Fault[];
  /** Why the columns could not be checked. */
  readonly unchecked?: string;
  /** Whether it is unchecked only because of a fault upstream. */
  readonly isBlocked?: boolean;
  /** Absent for a query. */
  readonly source?: SourceColumns;
  readonly check?: ColumnCheck;
}

/** Checks steps one by one, each on empty tables with the columns that the earlier ones were found to have. */
export class ColumnChecks {
  /** By `database.table`. */
  private readonly tables = new Map<string, SourceColumns & { readonly hasPlaceholders?: boolean }>();
  private readonly faulty = new Set<string>();
  private readonly read: ReadonlySet<string>;
  private readonly byName: ReadonlyMap<string, TestStep>;

  constructor(
    private readonly bench: Bench,
    steps: readonly TestStep[],
  ) {
    this.read = new Set(steps.flatMap(({ reads }) => reads.map(dotted)));
    this.byName = new Map(steps.map((step) => [step.name, step]));
  }

  public async check(step: TestStep): Promise<CheckedStep> {
    try {
      const checked = await this.checkKnown(step);
      if (checked.faults.length > 0) this.faulty.add(step.name);
      return checked;
    } catch (error) {
      if (!(error instanceof Unknowable)) throw error;
      const isBlocked = step.reads.some(({ name }) => this.faulty.has(name));
      if (isBlocked) this.faulty.add(step.name);
      return { step, faults: [], unchecked: error.message, isBlocked };
    }
  }

  /** The columns of a table that a step reads: those found for its step, else those that tests give, else the lock's. */
  public columnsOf(step: TestStep, table: TableRead): readonly SparkColumn[] {
    const found = this.tables.get(dotted(table))?.columns;
    if (found) return found;
    const locked = Object.entries(this.byName.get(table.name)?.locked?.columns ?? {});
    if (locked.length > 0) return locked.map(([name, { type }]) => ({ name, type }));
    const rows = soundGivens(step).flatMap((given) => rowsFor(step, table, given) ?? []);
    return columnsOfRows(rows, step.tests?.value.types);
  }

  private async checkKnown(step: TestStep): Promise<CheckedStep> {
    const { plan, contract, access } = step.job;
    const isQuery = plan.source.kind === 'query';
    const sql = JSON.stringify([isQuery && plan.source, plan.preparation, plan.quality]);
    if (/\{\{\s*(deploy|secret):/.test(sql)) {
      throw new Unknowable('Its SQL holds a secret or a value that is known only at deploy time.');
    }
    if (isQuery && access.readPaths.length > 0) throw new Unknowable('Its query reads files, not tables.');
    for (const table of step.reads) await this.provide(step, table);
    const source = isQuery ? undefined : await sourceColumns(step, this.bench);

    const target = dotted(plan.target);
    const check = await this.bench.spark.checkColumns(plan, source?.columns, this.read.has(target));
    const elsewhere = check.faults.find(({ message }) =>
      /\[(TABLE_OR_VIEW_NOT_FOUND|REQUIRES_SINGLE_PART)/.test(message ?? ''),
    );
    if (elsewhere && /spark_catalog|spark\.sql\.catalog\./.test(JSON.stringify([plan.source, plan.spark]))) {
      throw new Unknowable('It reads a table outside the Iceberg catalog.');
    }
    const isWhole = source?.isWhole ?? step.reads.every((table) => this.tables.get(dotted(table))?.isWhole ?? true);
    const all = faultsOf(step, check, source?.columns);
    const guessed = step.reads.find((table) => this.tables.get(dotted(table))?.hasPlaceholders);
    const isSure = ({ code, mayBeUndeclared }: Fault): boolean =>
      code === COLUMN_FINDINGS.unknownColumn.code ? !mayBeUndeclared || (isWhole && !guessed) : !guessed;
    const faults = all.filter(isSure);
    if (guessed && faults.length === 0) throw new Unknowable(`It reads ${guessed.name}, which has faults.`);
    const doubt = all.find((fault) => !faults.includes(fault));
    if (doubt && faults.length === 0) {
      throw new Unknowable(`${doubt.message} A database may have it, though: add it to that source's 'read.schema'.`);
    }
    // The lock tells the steps that follow more than placeholders would.
    if (check.columns && !(check.hasPlaceholders && step.locked?.columns)) {
      const listsColumns =
        contract.select_columns.length + Object.keys(contract.shape?.columns ?? {}).length > 0 ||
        (plan.source.kind === 'query' && !selectsAll(plan.source.sql));
      this.tables.set(target, {
        columns: check.columns,
        isWhole: isWhole || listsColumns,
        hasPlaceholders: check.hasPlaceholders,
      });
    }
    return { step, faults, source, check };
  }

  private async provide(step: TestStep, table: TableRead): Promise<void> {
    if (this.tables.has(dotted(table))) return;
    const columns = this.columnsOf(step, table);
    if (columns.length === 0) {
      const fix = this.byName.has(table.name) ? '' : " Give it rows under 'given.tables' in a test.";
      throw new Unknowable(`The columns of ${table.name} are not known.${fix}`);
    }
    await fillTable(this.bench, table, columns, []);
  }
}

function selectsAll(sql: string): boolean {
  const words = tokenize(sql).map(({ text }) => text.toUpperCase());
  return words.some((word, at) => word === '*' && ['SELECT', 'DISTINCT', ',', '.'].includes(words[at - 1] ?? ''));
}
