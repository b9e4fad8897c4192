import { type Contract, type FieldPath, formatPath, suggestName } from '../../contract';
import { FAULTY, type PreparationStep } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { identifier, literal, operand } from '../sql/spark-sql';
import { type Cast, castSteps, convertStep } from './casts';
import { toJson } from './conversion/json';
import { JOB_FINDINGS } from './findings';
import { asOneType } from './spark-types';

type Shape = NonNullable<Contract['shape']>;

/** Arrays are zipped before they are reduced, which is the only order in which a zip can be exploded. */
export function shapeSteps(context: ContractContext, shape: Shape): PreparationStep[] {
  guardExplosions(context, shape);
  return [
    ...shape.parse_json.flatMap((step, index) => parseJson(context, step, ['shape', 'parse_json', index])),
    ...shape.zip_arrays.flatMap((step, index) => zip(step, `shape.zip_arrays[${index}]`)),
    ...shape.arrays.flatMap((step, index) => reduceArray(step, `shape.arrays[${index}]`)),
    ...project(context, shape.columns),
    ...flatten(shape.flatten),
  ];
}

/** The parts of a dotted path. Backticks keep a dot inside a name. */
function partsOf(path: string): string[] {
  return [...path.matchAll(/`((?:[^`]|``)*)`|[^.]+/g)].map((match) => match[1]?.replaceAll('``', '`') ?? match[0]);
}

const reference = (path: string): string => partsOf(path).map(identifier).join('.');
const defaultAlias = (path: string): string => partsOf(path).join('_');

function parseJson(context: ContractContext, step: Shape['parse_json'][number], path: FieldPath): PreparationStep[] {
  const { schemas } = context.contract;
  const { schema_ref: ref } = step;
  const ddl = ref === undefined ? step.schema : Object.entries(schemas).find(([name]) => name === ref)?.[1];
  if (ddl === undefined) {
    const fix = Object.keys(schemas).length > 0 ? suggestName(ref ?? '', Object.keys(schemas)) : "Add it to 'schemas'.";
    context.report(JOB_FINDINGS.preparation, [...path, 'schema_ref'], `No schema is named '${ref}'.`, fix);
    return [];
  }
  const into = step.alias ?? defaultAlias(step.column);
  const cast: Cast = {
    name: step.column,
    type: asOneType(ddl),
    into,
    path: ref === undefined ? [...path, 'schema'] : ['schemas', ref],
    form: 'document',
    sql: reference(step.column),
  };
  const drop: PreparationStep = { op: 'drop', field: formatPath(path), columns: [step.column] };
  return [convertStep(context, [cast], path), ...(step.drop_source && into !== step.column ? [drop] : [])];
}

function zip({ alias, columns }: Shape['zip_arrays'][number], field: string): PreparationStep[] {
  const arrays = Object.entries(columns).map(([path, name]) => ({ array: reference(path), name }));
  // The size of NULL is -1.
  const longest = `greatest(${arrays.map(({ array }) => `size(${array})`).join(', ')})`;
  const members = arrays.map(({ array, name }) => `${literal(name)}, get(${array}, __cf_index)`).join(', ');
  const zipped = `transform(array_repeat(0, ${longest}), (__cf_zero, __cf_index) -> named_struct(${members}))`;
  return [
    { op: 'forbid', field, columns: [alias] },
    { op: 'set', field, columns: [{ name: alias, sql: `CASE WHEN ${longest} >= 0 THEN ${zipped} END` }] },
  ];
}

function reduceArray({ path, mode, alias }: Shape['arrays'][number], field: string): PreparationStep[] {
  if (mode === 'keep') return [];
  const array = reference(path);
  // A row with a fault stays one row, to be quarantined once.
  const explode = `${mode}(CASE WHEN ${FAULTY} THEN array(NULL) ELSE ${array} END)`;
  const size = `CASE WHEN ${array} IS NOT NULL THEN size(${array}) END`;
  const reduced = { to_json: toJson(array, 'dropped'), size, first: `get(${array}, 0)` };
  const sql = mode === 'explode' || mode === 'explode_outer' ? explode : reduced[mode];
  return [{ op: 'set', field, columns: [{ name: alias ?? defaultAlias(path), sql }] }];
}

function guardExplosions(context: ContractContext, shape: Shape): void {
  const explosions = shape.arrays
    .map((step, index) => ({ ...step, index, parent: partsOf(step.path).slice(0, -1).join('.') }))
    .filter(({ mode }) => mode.startsWith('explode'));
  for (const { path, index, parent, allow_cartesian } of explosions) {
    const report = (message: string, fix: string): void =>
      context.report(JOB_FINDINGS.explosion, ['shape', 'arrays', index, 'mode'], message, fix);
    if (context.contract.layer.toLowerCase() === 'bronze' && !shape.allow_cardinality_change_on_bronze) {
      report(
        `Exploding '${path}' changes the number of rows in a bronze table.`,
        "Do it in a later layer, or set 'shape.allow_cardinality_change_on_bronze: true'.",
      );
    }
    const sibling = explosions.find((other) => other.index !== index && other.parent === parent);
    if (sibling && !allow_cartesian) {
      report(
        `Exploding both '${path}' and '${sibling.path}' gives a row for every pair of their items.`,
        "Pair them with 'zip_arrays', or set 'allow_cartesian: true' on both.",
      );
    }
  }
}

function project(context: ContractContext, columns: Shape['columns']): PreparationStep[] {
  const casts: Cast[] = [];
  const values = Object.entries(columns).map(([path, { alias, cast, expression }]) => {
    const at = ['shape', 'columns', path];
    const name = alias ?? defaultAlias(path);
    if (cast) casts.push({ name, type: cast, path: [...at, 'cast'] });
    return { name, sql: expression ? operand(context.expression(expression, [...at, 'expression'])) : reference(path) };
  });
  if (values.length === 0) return [];
  return [
    { op: 'select', field: 'shape.columns', columns: values },
    ...castSteps(context, casts, ['shape', 'columns']),
  ];
}

function flatten(settings: Shape['flatten']): PreparationStep[] {
  if (!settings?.enabled) return [];
  const { separator, max_depth: maxDepth, include, exclude } = settings;
  return [{ op: 'flatten', field: 'shape.flatten', separator, maxDepth, include, exclude }];
}
