import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Given } from '../../contract';
import type { SourcePlan, SparkColumn } from '../../job-plan';
import type { Bench } from './bench';
import { declaredColumns, formatOf, type SourceColumns } from './declared-columns';
import { GivenSource } from './given-source';
import { columnsIn, columnsOfRows, firstOfEach } from './literal-rows';
import { soundGivens, type TestStep } from './test-step';

/** Why a step's columns can't be known, and what would tell them. */
export class Unknowable extends Error {}

/** The columns of a source that is no query: the contract's, else those of a sample or the tests, else the lock's. */
export async function sourceColumns(step: TestStep, bench: Bench): Promise<SourceColumns> {
  const { source } = step.job.plan;
  const declared = declaredColumns(step);
  const sample = samplePath(source, bench.maps);
  const givens = soundGivens(step);
  // Folders named `name=value` add columns to the declared ones.
  const isPartitioned = source.kind === 'files' && source.partitionsBelow !== undefined;
  const fileNames = () => [...(sample ? namesUnder(sample) : []), ...givens.flatMap(namesIn)];
  if (declared?.isWhole && !(isPartitioned && fileNames().some((name) => /=.*\//.test(name)))) return declared;

  const stated = step.tests?.value.types ?? {};
  const rows = declared?.isWhole ? [] : givens.flatMap((given) => given.rows ?? []);
  const locked = columnsIn(step.locked?.source);
  const isText = ['csv', 'json'].includes(formatOf(source)?.name ?? '');
  const given = (input: Given) => () => new GivenSource(step, [], bench).next(input);
  const files = givens.find((each) => each.files);
  const samples = [sample && (() => source), files && given(files), isText && rows.length > 0 && given({ rows })];
  let failure = '';
  for (const sourcePlan of samples.filter((each) => typeof each === 'function')) {
    try {
      const columnsOf = (each: SourcePlan) => bench.spark.sourceColumns({ ...step.job.plan, source: each });
      const planned = sourcePlan();
      const read = await columnsOf(planned).catch(() => columnsOf(lenient(planned)));
      return { columns: firstOfEach(declared?.columns ?? [], read, columnsOfRows(rows, stated)), isWhole: true };
    } catch (error) {
      failure ||= ` Its sample can't be read: ${(error as Error).message}`;
    }
  }
  const listed: SparkColumn[] = firstOfEach(columnsIn(stated), columnsOfRows(rows));
  const columns = firstOfEach(declared?.columns ?? [], listed.length > 0 ? listed : locked);
  const hints = formatOf(source)?.hints ?? [];
  if (columns.length > 0)
    return {
      columns: firstOfEach(columns, hints),
      isWhole: Boolean(declared?.isWhole) || listed.length + locked.length > 0,
    };
  const sampled = formatOf(source) ? ', map a sample under parameters.aws.local.map,' : '';
  throw new Unknowable(
    `The source's columns are not known. Declare 'source.read.schema'${sampled} or give rows in a test.${failure}`,
  );
}

/** A reader refuses a file that lacks the contract's columns, but here each is to be reported at its own field. */
function lenient(source: SourcePlan): SourcePlan {
  const format = formatOf(source);
  if (!format) return source;
  const words = [...format.needs, ...format.words];
  return { ...source, format: { ...format, needs: [], required: [], words } } as SourcePlan;
}

/** The local file or folder that stands for the source. Nothing else is ever read. */
function samplePath(source: SourcePlan, maps: Readonly<Record<string, string>>): string | undefined {
  const isHttp = source.kind === 'rest' || source.kind === 'http_file';
  const address = isHttp ? source.endpoint.url : source.kind === 'files' ? source.root : undefined;
  const paths = Object.entries(maps)
    .map(([prefix, path]) => [prefix.replace(/\/+$/, ''), path] as const)
    .filter(([prefix]) => address?.startsWith(prefix) && /^([/?]|$)/.test(address.slice(prefix.length)))
    .sort(([one], [other]) => other.length - one.length)
    .map(([prefix, path]) => join(path, address?.slice(prefix.length).replace(/\?.*/s, '') ?? ''));
  return paths.slice(0, 1).find(existsSync);
}

function namesUnder(path: string): string[] {
  return statSync(path).isDirectory() ? readdirSync(path, { recursive: true, encoding: 'utf8' }) : [];
}

/** A path may be a folder, whose contents only reading it would tell. */
function namesIn({ files = [] }: Given): string[] {
  return Array.isArray(files) ? files.map((path) => (/\.\w+$/.test(path) ? '' : '=/')) : Object.keys(files);
}
