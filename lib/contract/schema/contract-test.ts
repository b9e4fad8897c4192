import { z } from 'zod';
import { defaulted, fields, map, optional, refuse, refuseRepeats, required } from './structure';
import { anything, name, names, verbatim } from './values';

const rows = z.array(map(anything));

const given = fields({
  rows: optional(rows, 'The rows that the source gives. A column that a row leaves out is NULL.'),
  files: optional(
    z.union([map(verbatim), names]),
    'The files that the source reads: paths from this file, or the text of each file by its name.',
  ),
  tables: optional(map(rows), "All rows of each table that is read, by its step's name or as `database.table`."),
}).superRefine(({ rows: listed, files }, context) => {
  if (listed && files) refuse(context, ['files'], "'rows' and 'files' both stand for the source.", 'Keep one of them.');
});

const rejected = fields({
  rule: optional(name, 'A rule that the row breaks.'),
  row: defaulted(map(anything), {}, 'Values that tell the row.'),
});

const expectation = fields({
  rows: optional(rows, 'All rows of the table, in any order. Only the columns that they name are compared.'),
  rejected: optional(z.array(rejected), 'All rows that this run quarantines.'),
  failure: optional(name, "Text that the run's error holds. Without it, the run must not fail."),
});

const run = {
  given: optional(given, 'What the run reads.'),
  expect: optional(expectation, 'What comes of it.'),
};

const test = fields({
  name: required(name, 'The behaviour that it shows.'),
  ...run,
  runs: optional(z.array(fields(run)).min(1), 'Several runs on one table, in place of `given` and `expect`.'),
}).superRefine(({ given: input, expect, runs }, context) => {
  if (runs && (input || expect)) {
    refuse(context, ['runs'], "'runs' replaces 'given' and 'expect'.", 'Move them into the first run.');
  } else if (!Object.values((runs ? runs.at(-1)?.expect : expect) ?? {}).length) {
    refuse(
      context,
      [],
      'The test ends without expecting anything.',
      "Add 'expect' with 'rows', 'rejected' or 'failure'.",
    );
  }
});

export const contractTests = fields({
  types: defaulted(map(name), {}, 'Spark types for given columns whose type no contract tells.'),
  tests: required(
    z.array(test).superRefine((tests, context) =>
      refuseRepeats(
        context,
        'test name',
        tests.map((each, index) => [each.name, [index, 'name']]),
      ),
    ),
    'The tests. Each starts with no table.',
  ),
});

export type ContractTests = z.output<typeof contractTests>;
export type ContractTest = z.output<typeof test>;
export type Given = z.output<typeof given>;
export type Expectation = z.output<typeof expectation>;
export type GivenRow = z.output<typeof rows>[number];
