import { type FieldPath, formatPath } from '../../contract';
import { FAULTS, type NamedSql, type PreparationStep } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { identifier, literal } from '../sql/spark-sql';
import { formattedCast, isIntegral, isNumeric, isoCast, isTemporal, withoutZeroFraction } from './formats';
import { checkType, type TypedColumn } from './spark-types';

export { parseColumns } from './spark-types';

const DECLARE_FORMAT = ' Another spelling can be declared in extensions.aws.formats.';

export interface Cast extends TypedColumn {
  /** The column for the result, if not the one that is read. */
  readonly into?: string;
  /** Where the type is stated, if not at the path of the whole step. */
  readonly path?: FieldPath;
}

/** A value that could not be read: SQL for when that is so, and for its original text. */
export interface Fault {
  readonly when: string;
  readonly text: string;
  readonly rule: string;
  readonly column: string;
  readonly reason: string;
}

/** Casts in which a value that doesn't fit becomes a fault of its row. Blank text is NULL, and no fault. */
export function castSteps(context: ContractContext, columns: readonly Cast[], path: FieldPath): PreparationStep[] {
  if (columns.length === 0) return [];
  const field = formatPath(path);
  const values: NamedSql[] = [];
  const faults: Fault[] = [];
  for (const { name, type, into = name, path: typePath = path } of columns) {
    checkType(context, type, typePath);
    const text = `CAST(${identifier(name)} AS STRING)`;
    if (/^(string|(var)?char\b)/i.test(type)) {
      values.push({ name: into, sql: text });
      continue;
    }
    const formatted = formattedCast(context, name, type, text);
    const sql = castValue(name, type, text, formatted);
    const mayLackFormat = formatted === undefined && (isTemporal(type) || (isNumeric(type) && !isIntegral(type)));
    values.push({ name: into, sql });
    faults.push({
      when: `(${sql}) IS NULL AND trim(${text}) <> ''`,
      text,
      rule: `${name}_cast`,
      column: name,
      reason: `The value of '${name}' is not a valid ${type}.${mayLackFormat ? DECLARE_FORMAT : ''}`,
    });
  }
  return [
    { op: 'require', field, columns: columns.map(({ name }) => name) },
    { op: 'set', field, columns: [...values, ...(faults.length > 0 ? [withFaults(faults)] : [])] },
  ];
}

/** Spark settles `typeof` before it runs, so each row pays for one branch only. */
function castValue(name: string, type: string, text: string, formatted: string | undefined): string {
  const column = identifier(name);
  const plain = `try_cast(${column} AS ${type})`;
  let fromText = formatted;
  if (isTemporal(type)) fromText ??= isoCast(text, type);
  if (isIntegral(type)) fromText ??= `coalesce(${plain}, try_cast(${withoutZeroFraction(text)} AS ${type}))`;
  return fromText === undefined ? plain : `CASE WHEN typeof(${column}) = 'string' THEN ${fromText} ELSE ${plain} END`;
}

/** The faults column with these added. The text goes as hex, since `to_json` would turn off code generation. */
export function withFaults(faults: readonly Fault[]): NamedSql {
  const entries = faults.map(({ when, text, ...described }) => {
    const start = `${JSON.stringify(described).slice(0, -1)},"hex":"`;
    return `CASE WHEN ${when} THEN concat(${literal(start)}, hex(${text}), '"}') END`;
  });
  return { name: FAULTS, sql: `concat_ws(',', nullif(${FAULTS}, ''), ${entries.join(', ')})` };
}
