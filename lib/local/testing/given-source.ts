import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Given, type GivenRow, orderedRecord, type Problem, ProjectFolder, toJsonText } from '../../contract';
import type { FileFormatPlan, FileSourcePlan, HttpFilePlan, RestPlan, SourcePlan, SparkColumn } from '../../job-plan';
import { declaredColumns, formatOf } from './declared-columns';
import {
  assertColumns,
  columnsOfRows,
  firstOfEach,
  isNested,
  literalRows,
  sameName,
  textOf,
  valueIn,
} from './literal-rows';
import type { TestStep } from './test-step';

const BUCKET = 's3://given';
const SITE = 'https://given.invalid';

/** The addresses under which local Spark must find `folder`. */
export const givenMaps = (folder: string): Record<string, string> => ({ [BUCKET]: folder, [SITE]: folder });

/** Stands in for a step's source in the runs of one test, so that no server is needed. */
export class GivenSource {
  private static made = 0;
  private readonly name = `source-${++GivenSource.made}`;
  private readonly folder: string;
  private runs = 0;
  private messages = 0;

  /** @param known the source's columns, as far as they are known. Given rows have all of them. */
  constructor(
    private readonly step: TestStep,
    private readonly known: readonly SparkColumn[],
    private readonly place: { readonly projectRoot: string; readonly givenFolder: string },
  ) {
    this.folder = join(place.givenFolder, this.name);
  }

  /** The source of the next run. Files and rows of text go through the contract's own reader. */
  public next(given: Given): SourcePlan {
    this.runs++;
    const { source } = this.step.job.plan;
    const files = given.files && this.contents(given.files);
    if (source.kind === 'kafka') return this.messagesOf(files ? linesOf(files) : (given.rows ?? []));
    if (files) {
      if (source.kind === 'files') return this.fileSource(source.format, files);
      if (source.kind === 'rest' || source.kind === 'http_file') return this.response(source, files);
      throw new Error("This source reads no files. Give it 'rows'.");
    }
    const rows = given.rows ?? [];
    const format = formatOf(source);
    const columns = firstOfEach(this.known, columnsOfRows(rows, this.step.tests?.value.types));
    const declared = declaredColumns(this.step);
    if (declared?.isWhole) assertColumns(rows, this.known, 'The source');
    if (format?.name === 'csv' || format?.name === 'json') return this.asFile(format, rows, columns);
    if (columns.length === 0) throw new Error("The source's columns are not known. Give it 'rows'.");
    if (source.kind === 'rest') {
      return query(
        rows.map((row, at) => ({ response_page_number: String(at + 1), ...row })),
        columns,
      );
    }
    // The contract converts what it declares, so that a value which doesn't fit is quarantined as in a real run.
    const converts = ({ name, type }: SparkColumn): boolean =>
      !isNested(type) && Boolean(declared?.columns.some((each) => sameName(each.name, name)));
    return query(
      rows,
      columns.map((column) => (converts(column) ? { ...column, type: 'string' } : column)),
    );
  }

  /** A row with a `value` is a Kafka record, and any other is the JSON of one. */
  private messagesOf(rows: readonly GivenRow[]): SourcePlan {
    const { topic = 'topic' } = this.step.job.contract.source;
    const records = rows.map((row) => ({
      ...{ topic, partition: '0', offset: String(this.messages++), timestamp: '2000-01-01', timestampType: '0' },
      ...('value' in row ? row : { value: row }),
    }));
    assertColumns(records, this.known, 'A Kafka record');
    return query(records, this.known);
  }

  private asFile(format: FileFormatPlan, rows: readonly GivenRow[], columns: readonly SparkColumn[]): SourcePlan {
    const plain = { ...format, encoding: 'UTF-8', multiLine: undefined, compressedAs: undefined };
    const names = columns.map(({ name }) => name);
    const { csv } = format;
    if (!csv) {
      const lines = rows.map((row) => toJsonText(orderedRecord(names.map((name) => [name, valueIn(row, name)]))));
      return this.fileSource(plain, new Map([[`run-${this.runs}.jsonl`, `${lines.join('\n')}\n`]]));
    }
    const quote = (text: string): string =>
      csv.quote +
      [...text].map((sign) => (sign === csv.quote || sign === csv.escape ? csv.escape + sign : sign)).join('') +
      csv.quote;
    const records = [names, ...rows.map((row) => names.map((name) => valueIn(row, name)))];
    const lines = records.map((record) =>
      record.map((value) => (value === null ? '' : quote(textOf(value)))).join(csv.dialects[0]?.separator),
    );
    const headed = { ...plain, csv: { ...csv, header: true, skipRows: 0 } };
    return this.fileSource(headed, new Map([[`run-${this.runs}.csv`, `${lines.join('\n')}\n`]]));
  }

  private fileSource(format: FileFormatPlan, files: Files): FileSourcePlan {
    const { source } = this.step.job.plan;
    const own = source.kind === 'files' ? source : undefined;
    const root = `${BUCKET}/${this.name}`;
    const incremental = own?.incremental ?? false;
    this.store(files, incremental);
    const partitionsBelow = own?.partitionsBelow && root;
    return {
      kind: 'files',
      path: root,
      root,
      patterns: [],
      recursive: true,
      partitionsBelow,
      partitionsWhereNamed: own?.partitionsWhereNamed ?? false,
      incremental,
      onRewrite: own?.onRewrite,
      format,
    };
  }

  private response(source: RestPlan | HttpFilePlan, files: Files): SourcePlan {
    const [content, ...more] = files.values();
    if (content === undefined || more.length > 0)
      throw new Error('An HTTP source takes one file in a run: its response.');
    this.store(new Map([['response', content]]), false);
    return { ...source, endpoint: { ...source.endpoint, url: `${SITE}/${this.name}/response` } };
  }

  private store(files: Files, keepsEarlier: boolean): void {
    if (!keepsEarlier) rmSync(this.folder, { recursive: true, force: true });
    mkdirSync(this.folder, { recursive: true });
    for (const [name, content] of files) {
      const path = join(this.folder, name);
      if (!new ProjectFolder(this.folder).holdsOutput(path))
        throw new Error(`'${name}' leads out of the source's folder.`);
      // Writing it again would make it a rewritten file.
      if (existsSync(path) && readFileSync(path).equals(Buffer.from(content))) continue;
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    }
  }

  private contents(files: NonNullable<Given['files']>): Files {
    const { tests } = this.step;
    if (!Array.isArray(files) || !tests) return new Map(Object.entries(files));
    const project = new ProjectFolder(this.place.projectRoot);
    const entries = files.flatMap((reference): [string, Buffer][] => {
      const problems: Problem[] = [];
      const path = project.resolve(reference, dirname(tests.file), problems, () => tests.place([]));
      if (path === undefined) throw new Error(`${reference}: ${problems[0]?.message} ${problems[0]?.fix}`);
      if (!existsSync(path)) throw new Error(`${reference} does not exist. Give its path from the test file.`);
      if (statSync(path).isFile()) return [[basename(path), readFileSync(path)]];
      const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).sort();
      return names
        .filter((name) => statSync(join(path, name)).isFile())
        .map((name) => [name, readFileSync(join(path, name))]);
    });
    const found = new Map(entries);
    if (found.size < entries.length) throw new Error('Two of the files have one name. Give the folder above them.');
    return found;
  }
}

type Files = ReadonlyMap<string, string | Buffer>;

const query = (rows: readonly GivenRow[], columns: readonly SparkColumn[]): SourcePlan => ({
  kind: 'query',
  sql: literalRows(rows, columns),
});

function linesOf(files: Files): GivenRow[] {
  return [...files.values()].flatMap((content) =>
    String(content)
      .split(/\r?\n/)
      .filter(Boolean)
      .map((value) => ({ value })),
  );
}
