import { z } from 'zod';
import { defaulted, fields, freeMap, map, optional, refuse, refuseRepeats, required } from './structure';
import { choice, commaNames, flag, integer, name, names, text } from './values';

const parseJson = fields({
  column: required(name, 'The column that holds JSON text.'),
  schema: optional(name, 'The type of the JSON, in Spark DDL.'),
  schema_ref: optional(name, 'An entry of `schemas`, in place of `schema`.'),
  alias: optional(name, 'The column for the result. The source column if unstated.'),
  drop_source: defaulted(flag, false, 'Whether to drop the source column.'),
  cast_input: optional(choice('STRING'), 'Casts the column to text first, as binary values need.'),
}).superRefine((step, context) => {
  if ((step.schema === undefined) === (step.schema_ref === undefined)) {
    refuse(context, [], "JSON is parsed with exactly one of 'schema' and 'schema_ref'.", 'State one of them.');
  }
  if (!step.column.includes('.')) return;
  if (step.alias === undefined)
    refuse(context, ['column'], 'A nested field cannot be replaced in place.', "Add 'alias'.");
  if (step.drop_source) refuse(context, ['drop_source'], 'A nested field cannot be dropped.', "Remove 'drop_source'.");
});

const array = fields({
  path: required(name, 'The array, as a dotted path.'),
  mode: defaulted(
    choice('keep', 'to_json', 'size', 'first', 'explode', 'explode_outer'),
    'keep',
    'What to make of it.',
  ),
  alias: optional(name, 'The column for the result.'),
  allow_cartesian: defaulted(flag, false, 'Allows exploding this array beside another of the same parent.'),
});

const zip = fields({
  alias: required(name, 'The column for the array of structs.'),
  columns: required(map(name), 'The path of each array, and its field name in the struct.'),
}).superRefine(({ columns }, context) => {
  const entries = Object.entries(columns);
  if (entries.length < 2) refuse(context, ['columns'], 'Zipping takes two or more arrays.', 'List another array.');
  refuseRepeats(
    context,
    'field name',
    entries.map(([path, field]) => [field, ['columns', path]]),
  );
});

const columnFields = fields({
  alias: optional(name, 'The name of the column.'),
  cast: optional(name, 'A Spark type to cast to.'),
  expression: optional(name, 'Spark SQL that gives the value, in place of the path.'),
});

const column = z.union([columnFields, name.transform((alias): z.output<typeof columnFields> => ({ alias }))]);

const flattenFields = fields({
  enabled: defaulted(flag, false, 'Whether to flatten.'),
  separator: defaulted(name, '_', 'What joins the parts of a name.'),
  max_depth: defaulted(integer(1), 10, 'How many levels to flatten.'),
  include: defaulted(commaNames, [], 'The columns to flatten. All if empty.'),
  exclude: defaulted(commaNames, [], 'Paths to leave as they are.'),
});

export const shape = fields({
  parse_json: defaulted(z.array(parseJson), [], 'JSON text to parse.'),
  arrays: defaulted(z.array(array), [], 'Arrays to explode or reduce.'),
  zip_arrays: defaulted(z.array(zip), [], 'Parallel arrays to join by position.'),
  columns: defaulted(map(column), {}, 'The columns to keep: a dotted path, and its alias or settings.'),
  flatten: optional(
    z.union([flattenFields, flag.transform((enabled) => flattenFields.parse({ enabled }))]),
    'Turns the fields of structs into columns.',
  ),
  allow_cardinality_change_on_bronze: defaulted(flag, false, 'Allows exploding arrays in the bronze layer.'),
}).superRefine((value, context) => {
  refuseRepeats(
    context,
    'output column',
    value.parse_json.map((step, index) => [step.alias ?? step.column, ['parse_json', index]]),
  );
  refuseRepeats(
    context,
    'alias',
    value.zip_arrays.map(({ alias }, index) => [alias, ['zip_arrays', index, 'alias']]),
  );
  refuseRepeats(
    context,
    'alias',
    Object.entries(value.columns).map(([path, { alias }]) => [alias ?? path.replaceAll('.', '_'), ['columns', path]]),
  );
});

const standardize = fields({
  trim: defaulted(flag, false, 'Removes spaces from both ends.'),
  lower: defaulted(flag, false, 'Converts to lower case.'),
  upper: defaulted(flag, false, 'Converts to upper case.'),
  normalize_whitespace: defaulted(flag, false, 'Turns each run of white space into one space.'),
  empty_as_null: defaulted(flag, false, 'Turns empty text into NULL.'),
}).superRefine(({ lower, upper }, context) => {
  if (lower && upper) refuse(context, ['upper'], "'lower' and 'upper' contradict each other.", 'Keep one of them.');
});

export const someColumns = commaNames.superRefine((columns, context) => {
  if (columns.length === 0) refuse(context, [], 'The list of columns is empty.', 'Name at least one column.');
});

const sortKey = fields({
  column: required(name, 'The column to order by.'),
  direction: defaulted(choice('desc', 'asc'), 'desc', 'The direction.'),
  nulls: optional(choice('first', 'last'), 'Where NULL sorts.'),
});

const deduplicate = fields({
  keys: required(someColumns, 'The columns that identify a row.'),
  order_by: required(
    z.union([z.array(sortKey).min(1), name]),
    'The order in which the first row wins: Spark SQL, or a list.',
  ),
});

const custom = fields({
  name: optional(text, 'The name of the transform.'),
  description: optional(text, 'What it does.'),
  output: optional(text, 'The table that it writes.'),
  expected_columns: optional(names, 'The columns that it yields.'),
  parameters: optional(freeMap, 'Its arguments.'),
});

export const transform = fields(
  {
    shape: optional(shape, 'The same as the top-level `shape`.'),
    cast: defaulted(map(name), {}, 'A Spark type for each column.'),
    standardize: defaulted(map(standardize), {}, 'Clean-up for each text column.'),
    derive: defaulted(map(name), {}, 'Spark SQL for each new or rewritten column, applied in order.'),
    composite_keys: defaulted(map(someColumns), {}, 'For each new key column, the columns that it joins.'),
    deduplicate: optional(deduplicate, 'Keeps one row for each key.'),
    custom: optional(custom, "A transform in another platform's own code."),
  },
  {
    hints: {
      rename: "Use 'column_mapping', at the top of the contract.",
      select: "Use 'select_columns', at the top of the contract.",
      filter: "Use 'filter_expression', at the top of the contract.",
    },
  },
);
