import type { z } from 'zod';
import { readDocument } from '../files/document';
import type { Located } from '../loaded-project';
import type { Problem } from '../problem';
import { validate } from './validate';

/** Reads a file that takes no parameters. Undefined if it has any fault, which `problems` then lists. */
export function loadChecked<T>(schema: z.ZodType<T>, file: string, problems: Problem[]): Located<T> | undefined {
  const known = problems.length;
  const document = readDocument(file, problems);
  const value = document && validate(schema, document.data, document.place, problems).value;
  return document && value && problems.length === known ? { value, place: document.place } : undefined;
}
