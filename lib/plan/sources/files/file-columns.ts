import { type Contract, type FieldPath, isMap } from '../../../contract';
import type { FileColumn, FileColumnsPlan, PreparationStep } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { castSteps, parseColumns } from '../../job/casts';
import { SOURCE_FINDINGS } from '../findings';

const NESTED = /^\s*(array|struct|map)\b/i;

export function planFileColumns(
  context: ContractContext,
  format: string,
): { plan: FileColumnsPlan; preparation: PreparationStep[] } {
  const { contract } = context;
  const schemaPath = ['source', 'read', 'schema'];
  const hintsPath = ['source', 'schema_hints'];
  const schema = declaredColumns(context, contract.source.read?.schema, schemaPath);
  const hints = declaredColumns(context, contract.source.schema_hints, hintsPath) ?? [];
  const sourceNames = new Map(Object.entries(contract.column_mapping).map(([from, to]) => [to, from]));
  const inSource = (name: string): string => sourceNames.get(name) ?? name;
  const formatted = Object.keys(contract.extensions.aws.formats ?? {});

  // JSON has its own ways to write a moment (as a number) and bytes (as base64), which a cast of text would lose.
  const parsedByFormat = ({ name, type }: FileColumn): boolean =>
    ['parquet', 'orc', 'avro'].includes(format) ||
    (format !== 'csv' && NESTED.test(type)) ||
    (format === 'json' && /^\s*(timestamp|binary)/i.test(type) && !formatted.map(inSource).includes(name));
  const nested = schema?.find(({ type }) => format === 'csv' && NESTED.test(type));
  if (nested !== undefined) {
    const message = `CSV cannot hold the nested type of '${nested.name}'.`;
    context.report(SOURCE_FINDINGS.fieldInvalid, schemaPath, message, 'Declare it STRING, and use shape.parse_json.');
  }

  const casts = Object.entries(contract.transform.cast ?? {}).map(([name, type]) => ({ name: inSource(name), type }));
  const shapeCasts = Object.entries(contract.shape?.columns ?? {}).flatMap(([name, { cast }]) =>
    cast === undefined ? [] : [{ name: inSource(name), type: cast }],
  );
  const typedLater = [...(schema ?? []), ...hints, ...casts, ...shapeCasts].filter((column) => !parsedByFormat(column));
  const cleaned = [...Object.keys(contract.transform.standardize ?? {}), ...formatted].map(inSource);
  const plan: FileColumnsPlan = {
    columns: schema?.map((column) => (parsedByFormat(column) ? column : { ...column, type: 'string' })),
    names: distinct([...[...(schema ?? []), ...hints].map(({ name }) => name), ...mentionedNames(contract)]),
    text: distinct([...typedLater.map(({ name }) => name), ...cleaned]),
    exact: format === 'json' ? distinct(typedLater.filter(isLongDecimal).map(({ name }) => name)) : [],
    storedAs: storedAs(contract, inSource),
    schemaPolicy: contract.schema_policy,
  };
  const needCast = (schema ?? []).filter(
    (column) =>
      ['parquet', 'orc', 'avro'].includes(format) || !(parsedByFormat(column) || /^string$/i.test(column.type)),
  );
  const preparation = [...castSteps(context, needCast, schemaPath), ...castSteps(context, hints, hintsPath)];
  return { plan, preparation };
}

/** From Spark DDL, or from a map of names to types. */
function declaredColumns(context: ContractContext, stated: unknown, path: FieldPath): FileColumn[] | undefined {
  if (stated === undefined) return undefined;
  if (isMap(stated)) return Object.entries(stated).map(([name, type]) => ({ name, type: String(type) }));
  const columns = parseColumns(String(stated));
  if (columns === undefined) {
    const fix = 'Write Spark DDL, such as: id BIGINT, amount DECIMAL(12,2), `order date` DATE.';
    context.report(SOURCE_FINDINGS.fieldInvalid, path, 'This is not a list of columns and their types.', fix);
  }
  return columns;
}

/** Earliest step first, since a later one may speak of a column that an earlier one made. */
function mentionedNames(contract: Contract): string[] {
  const { transform, quality_rules: rules, shape } = contract;
  return [
    ...contract.select_columns,
    ...Object.keys(contract.column_mapping),
    ...(shape?.parse_json ?? []).map(({ column }) => column),
    ...Object.keys({ ...shape?.columns, ...transform.cast, ...transform.standardize }),
    ...Object.values(transform.composite_keys ?? {}).flat(),
    ...(transform.deduplicate?.keys ?? []),
    ...[contract.merge_keys, contract.hash_keys, contract.hash_exclude_columns, contract.scd2_change_columns].flat(),
    ...[contract.watermark_columns, rules.required_columns, rules.not_null, rules.unique_key].flat(),
    ...Object.keys({ ...rules.accepted_values, ...rules.max_null_ratio, ...transform.derive }),
    ...[contract.scd2_sequence_by ?? [], contract.scd2_effective_from_column ?? []].flat(),
  ];
}

function storedAs(contract: Contract, inSource: (name: string) => string): FileColumnsPlan['storedAs'] {
  const { transform, shape } = contract;
  const projected = Object.entries(shape?.columns ?? {});
  const kept = projected.flatMap(([path, { alias, cast, expression }]) =>
    cast === undefined && expression === undefined ? [[inSource(path), alias ?? path] as const] : [],
  );
  const recomputed = [
    ...Object.keys({ ...transform.cast, ...transform.derive, ...transform.composite_keys }),
    ...(shape?.parse_json ?? []).map(({ column, alias }) => alias ?? column),
    ...(shape?.arrays ?? []).map(({ path, alias }) => alias ?? path),
    ...projected.flatMap(([path, { alias, cast, expression }]) => ((cast ?? expression) ? (alias ?? path) : [])),
  ];
  const renamed = [...Object.entries(contract.column_mapping), ...kept];
  return Object.fromEntries([
    ...recomputed.map((name) => [name, null]),
    ...renamed.map(([from, to]) => [from, recomputed.includes(to) ? null : to]),
  ]);
}

/** Whether the type has more digits than survive a trip through a double. */
function isLongDecimal({ type }: FileColumn): boolean {
  return Number(/^\s*(?:dec|decimal|numeric)\s*\(\s*(\d+)/i.exec(type)?.[1]) > 15;
}

function distinct(names: readonly string[]): string[] {
  return [...new Set(names)];
}
