import type { Contract } from '../../contract';
import { FAULTS, type PreparationStep, type PrivacyPlan } from '../../job-plan';
import { namesIn } from './reserved-columns';

/** A column that a step makes, and the names that it is made from, in lower case. */
interface Link {
  readonly made: string;
  readonly from: readonly string[];
}

/** What the shared evidence must not show, or undefined for a contract that hides nothing. */
export function planPrivacy({ annotations }: Contract, steps: readonly PreparationStep[]): PrivacyPlan | undefined {
  const marked = Object.entries(annotations?.columns ?? {})
    .filter(([, column]) => column.pii?.enabled)
    // A mark on a nested field covers the whole column.
    .flatMap(([name]) => [name, name.split('.')[0] ?? name])
    .map((name) => name.toLowerCase());
  const leavesOut = steps.some((step) => step.op === 'select' || (step.op === 'flatten' && step.exclude.length > 0));
  if (marked.length === 0 && !leavesOut) return undefined;

  const links = steps.flatMap((step) => linksOf(step, marked));
  const [personal, origins] = [new Set(marked), new Set(marked)];
  for (const { made, from } of [...links].reverse()) {
    if (origins.has(made)) for (const name of from) origins.add(name);
    // A document with one personal field doesn't make its other fields personal, but a column's old name is the column.
    if (personal.has(made) && from.length === 1) personal.add(from[0] ?? made);
  }
  for (const { made, from } of links) {
    if (from.some((name) => personal.has(name))) personal.add(made);
  }
  return { masked: [...new Set([...personal, ...origins])].sort() };
}

function linksOf(step: PreparationStep, marked: readonly string[]): Link[] {
  if (step.op === 'rename') {
    return step.columns.map(({ name, to }) => ({ made: to.toLowerCase(), from: [name.toLowerCase()] }));
  }
  if (step.op === 'flatten') {
    const separator = step.separator.toLowerCase();
    return marked.map((made) => {
      const parts = made.split(separator);
      return { made, from: parts.map((_, index) => parts.slice(0, index + 1).join(separator)) };
    });
  }
  if (step.op !== 'set' && step.op !== 'select' && step.op !== 'convert') return [];
  return step.columns
    .filter(({ name }) => name !== FAULTS)
    .map(({ name, sql }) => ({ made: name.toLowerCase(), from: namesIn(sql).filter((each) => each !== FAULTS) }));
}
