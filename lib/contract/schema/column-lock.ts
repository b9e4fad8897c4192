import { z } from 'zod';
import { defaulted, fields, map, optional, required } from './structure';
import { choice, name, verbatim } from './values';

export const LOCK_FORMAT = '1';

const origins = map(z.array(verbatim));

const column = fields({
  type: required(name, "The column's Spark type."),
  copies: optional(origins, 'The columns whose values it holds, by the step or table that has them.'),
  from: optional(origins, 'The columns that it is computed from.'),
});

const step = fields({
  fingerprint: required(name, 'A hash of the fields of the contract that decide its columns.'),
  source: optional(map(name), "The source's columns and types, where the contract doesn't declare them."),
  columns: optional(map(column), "The table's columns. Absent if they could not be known."),
  uses: optional(origins, 'The columns of other tables that it filters, joins or groups by.'),
});

export const columnLock = fields({
  format: required(choice(LOCK_FORMAT), 'The version of this layout.'),
  steps: defaulted(map(step), {}, 'Each step, by name.'),
  environments: defaulted(map(map(step)), {}, 'The steps of each environment that has contracts of its own.'),
});

export type ColumnLock = z.output<typeof columnLock>;
export type LockedStep = z.output<typeof step>;
export type LockedColumn = z.output<typeof column>;
/** Column names, by the step or table that has them. */
export type Origins = z.output<typeof origins>;
