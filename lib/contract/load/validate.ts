import type { z } from 'zod';
import { type Data, type FieldPath, isMap, orderedRecord } from '../data';
import type { Placer } from '../files/positions';
import { LOAD_FINDINGS, type Problem, problem } from '../problem';
import { explainIssue, type Fault } from './explain-issue';

export interface Validated<T> {
  /** What is left once the faulty fields are taken out. Absent if that is not valid either. */
  readonly value?: T;
  /** Whether every known field was valid. */
  readonly whole: boolean;
}

const idOf = (path: FieldPath): string => JSON.stringify(path);

/** Checks data against a schema and reports every fault. It reads on, so that later stages can report theirs too. */
export function validate<T>(schema: z.ZodType<T>, data: Data, place: Placer, problems: Problem[]): Validated<T> {
  const reported = new Set<string>();
  let whole = true;
  for (let input = data; ;) {
    // Without `jitless`, zod compiles each map's parser, which costs more than it saves on a few thousand files.
    const result = schema.safeParse(input, { jitless: true });
    if (result.success) return { value: result.data, whole };

    const faults = result.error.issues.flatMap((issue) => explainIssue(issue, input));
    // Once a known field has been taken out, further faults may be of our own making.
    if (whole) for (const fault of unreported(faults, reported)) problems.push(toProblem(fault, place));
    whole &&= faults.every(({ meant }) => meant !== undefined);

    const doomed = faults.map(fieldToRemove);
    if (doomed.some((path) => path.length === 0)) return { whole };
    const rest = without(input, doomed);
    if (rest === input) return { whole };
    input = rest;
  }
}

/** A misspelt key is one fault, though the field that it stands for is missing too. */
function unreported(faults: readonly Fault[], reported: Set<string>): Fault[] {
  const misspelt = new Set(faults.flatMap(({ path, meant }) => (meant ? [idOf(path.with(-1, meant))] : [])));
  return faults.filter(({ kind, path, message }) => {
    const id = idOf([...path, message]);
    // Filling in the parameters has reported those that are missing.
    if (kind === LOAD_FINDINGS.parameter) return false;
    if (reported.has(id) || (kind === LOAD_FINDINGS.missingField && misspelt.has(idOf(path)))) return false;
    reported.add(id);
    return true;
  });
}

function toProblem({ kind, path, message, fix, meant }: Fault, place: Placer): Problem {
  if (meant === undefined) return problem(kind, place(path), message, fix);
  const key = place(path, 'key');
  return problem(kind, { ...key, path: key.path.replace(/(?<=[:=]).+/s, '…') }, message, fix);
}

/** A list goes as a whole, since taking out one item would move the places of the others. */
function fieldToRemove({ kind, path }: Fault): FieldPath {
  const present = kind === LOAD_FINDINGS.missingField ? path.slice(0, -1) : path;
  return present.slice(0, present.findLastIndex((key) => typeof key === 'string') + 1);
}

/** A copy of `data` without these fields, or `data` itself if it has none of them. */
function without(data: Data, paths: readonly FieldPath[]): Data {
  if (paths.length === 0 || !(isMap(data) || Array.isArray(data))) return data;
  const below = new Map<string, FieldPath[]>();
  for (const [key, ...rest] of paths) below.getOrInsert(String(key), []).push(rest);
  const before: [string, Data][] = Object.entries(data);
  const after = before
    .filter(([key]) => !below.get(key)?.some((rest) => rest.length === 0))
    .map(([key, value]) => [key, without(value, below.get(key) ?? [])] as const);
  if (after.length === before.length && after.every(([, value], index) => value === before[index]?.[1])) return data;
  return Array.isArray(data) ? after.map(([, value]) => value) : orderedRecord(after);
}
