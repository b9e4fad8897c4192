import { type FieldPath, formatPath } from '../../contract';
import type { ConvertStep, PreparationStep } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { identifier } from '../sql/spark-sql';
import { Conversions, type TextForm } from './conversion/conversions';
import { openJson } from './conversion/json';
import { asText } from './conversion/texts';
import { formatOf } from './formats';
import { checkType, type SparkType, type TypedColumn } from './spark-types';

export { parseColumns } from './spark-types';

const DECLARE_FORMAT = ' Another spelling can be declared in extensions.aws.formats.';

export interface Cast extends TypedColumn {
  /** The column for the result, if not the one that is read. */
  readonly into?: string;
  /** Where the type is stated, if not at the path of the whole step. */
  readonly path?: FieldPath;
  /** `member` for text that a reader took out of JSON, where bytes are base64. */
  readonly form?: TextForm;
  /** The value, if it is not the column `name`. */
  readonly sql?: string;
}

/** Casts in which a value that doesn't fit becomes a fault of its row. Blank text is NULL, and no fault. */
export function castSteps(context: ContractContext, casts: readonly Cast[], path: FieldPath): PreparationStep[] {
  if (casts.length === 0) return [];
  const columns = casts.map(({ name }) => name);
  return [{ op: 'require', field: formatPath(path), columns }, convertStep(context, casts, path)];
}

export function convertStep(context: ContractContext, casts: readonly Cast[], path: FieldPath): ConvertStep {
  const conversions = new Conversions(context);
  const columns = casts.flatMap((cast) => {
    const { name, into = name, form = 'plain', sql = identifier(name) } = cast;
    const type = checkType(context, cast.type, cast.path ?? path);
    if (type === undefined) return [];
    const conversion = conversions.add(type, [form === 'document' ? into : name], form);
    return [{ name: into, sql, conversion, fault: faultOf(context, cast, type) }];
  });
  const field = formatPath(path);
  return { op: 'convert', field, columns, conversions: conversions.list, asText: asText(), openJson: openJson() };
}

function faultOf(context: ContractContext, cast: Cast, type: SparkType): ConvertStep['columns'][number]['fault'] {
  const { name: column } = cast;
  if (cast.form === 'document') {
    const reason = `The value of '${column}' is not JSON of the declared schema.`;
    return { rule: `${column}_parse_json`, column, reason };
  }
  const hasSpellings = type.kind === 'scalar' && /^(date|timestamp|decimal|float|double)/.test(type.name);
  const hint = hasSpellings && formatOf(context, [column]) === undefined ? DECLARE_FORMAT : '';
  return { rule: `${column}_cast`, column, reason: `The value of '${column}' is not a valid ${cast.type}.${hint}` };
}

/** In lower case, each column that the step types and each dotted path to a field within one. */
export function typedPaths({ columns, conversions }: ConvertStep): string[] {
  const below = (path: string, place: number): string[] => {
    const conversion = conversions[place];
    if (conversion?.kind === 'array') return below(path, conversion.element);
    if (conversion?.kind === 'map') return below(path, conversion.value);
    const fields = conversion?.kind === 'struct' ? conversion.fields : [];
    return [path.toLowerCase(), ...fields.flatMap((field) => below(`${path}.${field.name}`, field.conversion))];
  };
  return columns.flatMap(({ name, fault, conversion }) =>
    below(name.startsWith('__cf_') ? fault.column : name, conversion),
  );
}
