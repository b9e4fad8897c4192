import { type FieldPath, isMap } from '../../../contract';
import type { FileColumn, FileColumnsPlan, PreparationStep } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { type Cast, castSteps, parseColumns } from '../../job/casts';
import { asText } from '../../job/conversion/texts';
import { selectedColumns } from '../../job/deletes';
import { separatorsOf } from '../../job/formats';
import { SOURCE_FINDINGS } from '../findings';
import { SourceNames } from './source-names';

const NUMERIC = /^\s*(dec|numeric|float|real|double|(tiny|small|big)?int|long|short|byte)/i;

/** The reader hands over declared columns as the files have them, and the casts of `preparation` give them their types. */
export function planFileColumns(
  context: ContractContext,
  format: string,
): { plan: FileColumnsPlan; preparation: PreparationStep[] } {
  const { contract } = context;
  const { transform, shape } = contract;
  const schemaPath = ['source', 'read', 'schema'];
  const hintsPath = ['source', 'schema_hints'];
  const columns = declaredColumns(context, contract.source.read?.schema, schemaPath);
  const hints = declaredColumns(context, contract.source.schema_hints, hintsPath) ?? [];
  const declared = [...(columns ?? []), ...hints].map(({ name }) => name);
  const stated = [...declared, ...contract.select_columns];
  const names = new SourceNames(contract, stated);
  const inSource = (later: readonly string[]): string[] => later.flatMap((name) => names.beforeShape(name));

  const shapeCasts = Object.entries(shape?.columns ?? {}).flatMap(([path, { cast }]) => (cast ? path : []));
  const cast = [...inSource(Object.keys(transform.cast)), ...shapeCasts.map((path) => names.beforeMapping(path))];
  const parsed = (shape?.parse_json ?? []).map(({ column }) => names.beforeMapping(column));
  const cleaned = inSource(Object.keys({ ...transform.standardize, ...contract.extensions.aws.formats }));
  const whole = [...declared, ...parsed, ...cast.filter((path) => !names.isTakenApart(path))];
  const keys = [...contract.merge_keys, ...contract.watermark_columns, ...contract.quality_rules.required_columns];
  const needs = names.needed();
  // A record doesn't say which keys it might have had, so one that the contract leaves out can't stand in for another.
  const leftOut = (alias: string, name: string): boolean =>
    ['json', 'xml'].includes(format) &&
    stated.includes(name) &&
    Object.values(contract.column_mapping).some((to) => to.toLowerCase() === alias);
  const plan: FileColumnsPlan = {
    columns,
    hints,
    selected: selectedColumns(contract),
    needs: distinct(needs),
    derived: names.derived(),
    words: folded(names.inExpressions()),
    paths: distinct(names.shapeInputs().filter((path) => path.includes('.'))),
    required: folded(inSource(keys)),
    text: folded([...whole, ...cast, ...cleaned]),
    whole: folded(whole),
    marked: format === 'json' ? folded(withSeparators(context, [...(columns ?? []), ...hints], names)) : [],
    asText: asText(),
    aliases: Object.fromEntries([...names.aliases].filter(([alias, name]) => !leftOut(alias, name))),
    storedAs: names.storedAs(),
    flattenSeparator: shape?.flatten?.enabled ? shape.flatten.separator : undefined,
    schemaPolicy: contract.schema_policy,
  };
  const isText = ({ type }: FileColumn): boolean => ['csv', 'json', 'text'].includes(format) && /^string$/i.test(type);
  const casts = (typed: readonly FileColumn[]): Cast[] =>
    typed
      .filter((column) => !isText(column))
      .map((column) => ({ ...column, form: format === 'json' ? 'member' : 'plain' }));
  const preparation = [
    ...castSteps(context, casts(columns ?? []), schemaPath),
    ...castSteps(context, casts(hints), hintsPath),
  ];
  return { plan, preparation };
}

/** The columns whose next step is a cast to a number that has separators of its own. */
function withSeparators(context: ContractContext, declared: readonly FileColumn[], names: SourceNames): string[] {
  const { transform, shape } = context.contract;
  const casts = [
    ...declared.map(({ name, type }) => ({ name, type, sources: [name] })),
    ...Object.entries(shape?.columns ?? {}).flatMap(([path, { alias, cast, expression }]) =>
      cast && !expression ? { name: alias ?? path, type: cast, sources: [names.beforeMapping(path)] } : [],
    ),
    ...Object.entries(transform.cast).map(([name, type]) => ({ name, type, sources: names.beforeShape(name) })),
  ];
  return casts
    .filter(({ name, type }) => NUMERIC.test(type) && separatorsOf(context, [name]) !== undefined)
    .flatMap(({ sources }) => sources);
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

function distinct(names: readonly string[]): string[] {
  return [...new Set(names)];
}

function folded(names: readonly string[]): string[] {
  return distinct(names.map((name) => name.toLowerCase()));
}
