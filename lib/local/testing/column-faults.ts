import { readFileSync } from 'node:fs';
import { type Contract, type FieldPath, isMap, nearestName, type Place, suggestName, valueAt } from '../../contract';
import type { ColumnCheck, ColumnFault, SparkColumn } from '../../job-plan';
import type { Finding } from '../../plan';
import { COLUMN_FINDINGS } from '../../plan/columns/findings';
import { type NamedColumn, sourceColumnsNamed, tableColumnsNamed } from '../../plan/columns/named-columns';
import { columnsIn, sameName } from './literal-rows';
import type { TestStep } from './test-step';

/** A fault of a step, placed in its files. */
export interface Fault extends Finding {
  /** True for a missing column that is like no known one, which a source may have without declaring it. */
  readonly mayBeUndeclared: boolean;
}

/** What Spark refused, and each field that names a column which the table or the source lacks. */
export function faultsOf(step: TestStep, check: ColumnCheck, source: readonly SparkColumn[] = []): Fault[] {
  const { contract, plan } = step.job;
  const lacking = (named: readonly NamedColumn[], columns: readonly SparkColumn[]): Fault[] => {
    const names = columns.map(({ name }) => name);
    return named
      .filter(({ column, path }) => !has(columns, column, path[0] === 'annotations'))
      .map(({ column, path }) => missing(step.contract.place(path), column, names));
  };
  // The project's defaults may describe columns that only some of its tables have.
  const named = tableColumnsNamed(contract, plan).filter(
    ({ path }) =>
      path[0] !== 'annotations' || step.plan.files.some((file) => file.endsWith(step.contract.place(path).file)),
  );
  const prepared = (check.prepared ?? []).map((name) => ({
    name,
    type: check.columns?.find((each) => each.name === name)?.type ?? '',
  }));
  const control = columnsIn(plan.write.control);
  const faults = [
    ...lacking(sourceColumnsNamed(contract, plan), source),
    ...check.faults.flatMap((fault) => placed(step, fault)),
    ...(check.columns
      ? lacking(
          named.filter((each) => !isOfTable(each)),
          prepared,
        )
      : []),
    ...(check.columns ? lacking(named.filter(isOfTable), [...prepared, ...control]) : []),
  ];
  return [...new Map(faults.map((fault) => [JSON.stringify([fault.place, fault.message]), fault])).values()];
}

/** Only these fields may name the columns that the write mode adds. */
const isOfTable = ({ path }: NamedColumn): boolean =>
  path[0] === 'annotations' || path[0] === 'access' || path[2] === 'iceberg';

function has(columns: readonly SparkColumn[], column: string, mayBeNested: boolean): boolean {
  const [first = '', ...fields] = mayBeNested ? column.toLowerCase().split('.') : [];
  const holdsFields = (type: string): boolean =>
    fields.every((field) => type.toLowerCase().replaceAll('`', '').includes(`${field}: `));
  return columns.some(({ name, type }) => sameName(name, column) || (sameName(name, first) && holdsFields(type)));
}

function missing(place: Place, column: string, available: readonly string[]): Fault {
  const { code, severity } = COLUMN_FINDINGS.unknownColumn;
  const mayBeUndeclared = nearestName(column, available) === undefined;
  return {
    code,
    severity,
    place,
    message: `No column is named '${column}'.`,
    fix: suggestName(column, available),
    mayBeUndeclared,
  };
}

function placed({ contract, job }: TestStep, { field, item, message, available }: ColumnFault): Fault[] {
  const path = pathOf(job.contract, field, item);
  // A rule or a layout that names its column in a field has that field reported.
  if (path === undefined || message?.includes('the table has no column named')) return [];
  // A working column is missing only after an earlier fault.
  if (/name `__cf_/.test(message ?? '') || (message === undefined && item?.startsWith('__cf_'))) return [];
  const place = contract.place(path);
  if (message === undefined) return [missing(place, item ?? '', available)];

  const [, line, position] = /; line (\d+) pos (\d+)/.exec(message) ?? [];
  const exact = line === undefined ? place : withinBlock(place, Number(line), Number(position));
  const [, name, proposals] =
    /^\[UNRESOLVED_COLUMN.*?name (`.+?`) cannot be resolved(?:.*?\? \[(.*)\])?/.exec(message) ?? [];
  if (name !== undefined) {
    const proposed = (proposals?.split(', ') ?? []).map((each) => each.replace(/^.*`\.`|`/g, ''));
    const candidates = available.length > 0 ? available : proposed.filter((each) => !each.startsWith('__cf_'));
    return [missing(exact, name.replace(field === 'source' ? /^.*`\.`|`/g : /`/g, ''), candidates)];
  }
  const { code, severity } = COLUMN_FINDINGS.unresolved;
  const said = message.replace(/\.?(;? SQLSTATE: \w+)?(; line \d+ pos \d+)?;?$/, '.');
  return [{ code, severity, place: exact, message: said, fix: 'A run would fail here.', mayBeUndeclared: false }];
}

/** The path of a field that a JobPlan names, down to the item. Undefined for a rule that is no expression. */
function pathOf(contract: Contract, field: string, item: string | undefined): FieldPath | undefined {
  if (field === 'source') {
    const stated = [['query'], ['options', 'query']].find((path) => valueAt(contract.source, path) !== undefined);
    return ['source', ...(stated ?? [])];
  }
  if (field === 'quality_rules') {
    const index = contract.quality_rules.expressions.findIndex(
      ({ name }) => item === name || item === `${name}_expression`,
    );
    return index < 0 ? undefined : [field, 'expressions', index, 'expression'];
  }
  const path = field
    .split(/[.[\]]+/)
    .filter(Boolean)
    .map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  const value = valueAt(contract, path);
  if (Array.isArray(value) && item !== undefined && value.includes(item)) return [...path, value.indexOf(item)];
  const key = Object.keys(isMap(value) ? value : {}).find((each) =>
    [each, each.replaceAll('.', '_'), valueAt(value, [each, 'alias'])].includes(item),
  );
  return key === undefined ? path : [...path, key];
}

/** Spark counts lines from the start of the SQL, which in a `|` block are the file's own. */
function withinBlock(place: Place, line: number, position: number): Place {
  const [opening = '', first = ''] = readFileSync(place.file, 'utf8')
    .split('\n')
    .slice(place.line - 1);
  if (!/:\s+\|[-+]?\s*(#.*)?$/.test(opening)) return place;
  return { ...place, line: place.line + line, column: first.search(/\S|$/) + position + 1 };
}
