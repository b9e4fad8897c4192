import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Document, isScalar, visit } from 'yaml';
import { Numeral } from '../../contract';
import type { JobPlan, SparkColumn } from '../../job-plan';
import { allFindings, type Finding, isRefusal, planProject } from '../../plan';
import { identifier } from '../../plan/sql/spark-sql';

/** A contract that `init --from` has worked out. */
export interface ImportedContract {
  /** The step's name, and the stem of its file. */
  readonly name: string;
  readonly fields: Readonly<Record<string, unknown>>;
  /** Lines that follow the contract as comments. */
  readonly suggestions?: string;
}

export interface Imported {
  readonly contracts: readonly ImportedContract[];
  /** Connection files, by their path in the project. */
  readonly connections?: Readonly<Record<string, object>>;
  /** A file to copy into the project, and the `s3://` folder whose local stand-in it is. */
  readonly sample?: { readonly file: string; readonly address: string };
  /** What a local run needs as `--secrets`, where the command line gave it. */
  readonly secrets?: Readonly<Record<string, object>>;
  readonly findings: readonly Finding[];
}

/** A name that Glue takes for a table, and that is not yet in `taken`. */
export function freshName(text: string, taken = new Set<string>()): string {
  const plain = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_');
  const stem = plain
    .replace(/^_|_$/g, '')
    .replace(/^(?![a-z])/, 't')
    .slice(0, 100);
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}_${count}`;
  taken.add(name);
  return name;
}

export const sqlName = (name: string): string => (/^[A-Za-z_]\w*$/.test(name) ? name : identifier(name));

/** `read.schema`, with a line for each column. */
export function schemaText(columns: readonly SparkColumn[]): string {
  const upper = (type: string): string => (type.includes(':') ? type : type.toUpperCase());
  return columns.map(({ name, type }) => `${sqlName(name)} ${upper(type)}`).join(',\n');
}

/** Other people's text, in which two braces would be taken for a placeholder. */
export const prose = (text: string): string => text.trim().replace(/\{(?=\{)/g, '{ ');

/** YAML with short lists on one line. Empty lists and maps are left out. */
export function yamlText(fields: object): string {
  const document = new Document(withoutEmpty(fields), { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function withoutEmpty(value: unknown): unknown {
  if (value instanceof Numeral) return value.toJSON();
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutEmpty) : undefined;
  const entries = Object.entries(value).map(([key, each]) => [key, withoutEmpty(each)] as const);
  const kept = entries.filter(([, each]) => each !== undefined);
  return kept.length > 0 ? new Map(kept) : undefined;
}

/** The plan of a contract with just this source, so that it is read as a job would read it. */
export function planToRead(source: object, scratch: string): JobPlan {
  const projectFile = join(scratch, 'draft', 'draft.ingestion.yaml');
  mkdirSync(join(scratch, 'draft'), { recursive: true });
  writeFileSync(projectFile, yamlText({ source, target: { table: 'draft' } }));
  const plan = planProject({ projectFile });
  const job = plan.steps[0]?.job;
  if (job) return job.plan;
  throw new Error(
    allFindings(plan)
      .filter(isRefusal)
      .map(({ message, fix }) => `${message} ${fix}`)
      .join('\n'),
  );
}
