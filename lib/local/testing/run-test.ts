import {
  type ContractTest,
  type Expectation,
  type FieldPath,
  type Given,
  type GivenRow,
  type Place,
  suggestName,
  toJsonText,
} from '../../contract';
import type { JobPlan, SparkColumn } from '../../job-plan';
import { sparkName } from '../../plan/names/names';
import { literal } from '../../plan/sql/spark-sql';
import type { Row } from '../local-spark';
import { type Bench, fillTable } from './bench';
import type { CheckedStep, ColumnChecks } from './check-columns';
import { compareRejected, compareRows, differing } from './compare-rows';
import { GivenSource } from './given-source';
import { assertColumns, columnsOfRows, literalRows } from './literal-rows';
import { meansTable, rowsFor, runsOf, type TableRead, type TestStep } from './test-step';

export interface TestResult {
  readonly step: string;
  readonly name: string;
  readonly seconds: number;
  /** Where the test failed, and lines that say how. */
  readonly failure?: { readonly place: Place; readonly lines: readonly string[] };
}

/** One contract test: real runs of the step's own plan, on given input and a table that starts out absent. */
export class TestRun {
  private static made = 0;
  private readonly step: TestStep;
  private readonly plan: JobPlan;
  private readonly source: GivenSource;
  private readonly given = new Map<string, readonly GivenRow[]>();

  constructor(
    checked: CheckedStep,
    private readonly checks: ColumnChecks,
    private readonly bench: Bench,
  ) {
    this.step = checked.step;
    this.source = new GivenSource(checked.step, checked.source?.columns ?? [], bench);
    const { target, progress, run, evidence, ...plan } = checked.step.job.plan;
    const folder = `s3://tests/${++TestRun.made}`;
    this.plan = {
      ...plan,
      target: { ...target, location: `${folder}/table` },
      progress: {
        ...progress,
        location: `${folder}/state`,
        ...(plan.source.kind === 'files' && { startAfter: undefined }),
      },
      evidence: {
        ...evidence,
        tables: Object.fromEntries(Object.entries(evidence.tables).filter(([name]) => name.endsWith('_quarantine'))),
      },
      run: { ...run, dryRun: false, attempts: 1 },
    };
  }

  /** @param placeOf takes a path within the test */
  public async run(test: ContractTest, placeOf: (path: FieldPath) => Place): Promise<TestResult> {
    const started = performance.now();
    let failure: TestResult['failure'];
    await this.bench.spark.execute(`DROP TABLE IF EXISTS ${sparkName(this.plan.target)}`);
    for (const [index, { given, expect = {}, path }] of runsOf(test).entries()) {
      let part = 'given';
      let lines: string[];
      try {
        const run = await this.load(given, index === 0);
        part = 'expect';
        lines = await this.compare(run, expect);
      } catch (error) {
        lines = [(error as Error).message.replace(/^\[USER_RAISED_EXCEPTION\] /, '')];
      }
      if (lines.length === 0) continue;
      failure = { place: placeOf([...path, part]), lines };
      break;
    }
    return { step: this.step.name, name: test.name, seconds: Math.round(performance.now() - started) / 1000, failure };
  }

  /** A table that a later run doesn't give keeps its rows. */
  private async load(given: Given, isFirst: boolean): Promise<Row> {
    const { step, plan } = this;
    const isQuery = plan.source.kind === 'query';
    const names = step.reads.map(({ name }) => name);
    const stray = Object.keys(given.tables ?? {}).find((key) => !step.reads.some((table) => meansTable(key, table)));
    if (stray !== undefined) throw new Error(`The step reads no table '${stray}'. ${suggestName(stray, names)}`);
    if (isQuery && (given.files || (given.rows && names.length !== 1))) {
      throw new Error(`The source is a query. Give the rows of ${names.join(', ') || 'what it reads'} under 'tables'.`);
    }
    if (isQuery && step.job.access.readPaths.length > 0)
      throw new Error("A test can't stand in for the files that a query reads.");
    for (const table of step.reads) {
      const rows = rowsFor(step, table, given);
      if (!rows && (!isFirst || table.name === step.name)) continue;
      const known = this.checks.columnsOf(step, table);
      const columns = known.length > 0 ? known : columnsOfRows(rows ?? [], step.tests?.value.types);
      if (columns.length === 0)
        throw new Error(`The columns of ${table.name} are not known. Give it rows under 'tables'.`);
      assertColumns(rows ?? [], columns, table.name);
      await this.fill(table, columns, rows ?? []);
    }
    return this.bench.spark.runJob(isQuery ? plan : { ...plan, source: this.source.next(given) });
  }

  /** Rows that only add to the last run's are appended, which a step that follows the table's changes can tell. */
  private async fill(table: TableRead, columns: readonly SparkColumn[], rows: readonly GivenRow[]): Promise<void> {
    const earlier = this.given.get(table.name);
    this.given.set(table.name, rows);
    const isKept = earlier?.every((row, at) => toJsonText(row) === toJsonText(rows[at]));
    if (!earlier || !isKept) return fillTable(this.bench, table, columns, rows);
    await this.bench.spark.execute(
      `INSERT INTO ${sparkName(table)} ${literalRows(rows.slice(earlier.length), columns)}`,
    );
  }

  private async compare(run: Row, { rows, rejected, failure }: Expectation): Promise<string[]> {
    const error = run.status === 'FAILED' ? String(run.error_message) : undefined;
    if (failure === undefined && error !== undefined) return [`The run failed: ${error}`];
    if (failure !== undefined && !error?.includes(failure)) {
      return [`The run should fail with '${failure}', but it ${error === undefined ? 'succeeded.' : `said: ${error}`}`];
    }
    return [
      ...(rows ? await this.compareTable(rows) : []),
      ...(rejected ? compareRejected(await this.quarantined(run), rejected) : []),
    ];
  }

  private async compareTable(rows: NonNullable<Expectation['rows']>): Promise<string[]> {
    const columns = await this.bench.spark.tableColumns(sparkName(this.plan.target));
    if (!columns) return differing('No table was written', rows.map(toJsonText), []);
    return compareRows(this.bench, sparkName(this.plan.target), columns, rows);
  }

  private async quarantined(run: Row): Promise<Row[]> {
    if (!Number(run.rows_quarantined)) return [];
    const table = sparkName({ database: this.plan.evidence.database, table: 'ctrl_ingestion_quarantine' });
    return this.bench.spark.query(
      `SELECT rule_name, record_payload FROM ${table} WHERE run_id = ${literal(String(run.run_id))}`,
    );
  }
}
