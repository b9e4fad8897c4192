import { dotted } from '../names/names';
import type { StepPlan } from '../project-plan';

type Step = Pick<StepPlan, 'name' | 'target' | 'dependsOn'>;

/** How a step is drawn. Mermaid takes these as class names. */
export type StepMark = 'changed' | 'breaking';

const STYLES: Readonly<Record<StepMark, string>> = {
  changed: 'stroke:#bf8700,stroke-width:3px',
  breaking: 'stroke:#cf222e,stroke-width:3px',
};

/** Entity codes keep a name from being read as Mermaid, Markdown or HTML. */
const label = (text: string): string => text.replace(/[^\p{L}\p{N}_. -]/gu, (sign) => `#${sign.codePointAt(0)};`);

/** A Mermaid flowchart of these steps, with an arrow from each to those that wait for it. */
export function stepGraph(steps: readonly Step[], marks: ReadonlyMap<string, StepMark> = new Map()): string {
  const ids = new Map(steps.map(({ name }, index) => [name, `s${index}`]));
  const nodes = steps.map(({ name, target }) => {
    const mark = marks.get(name);
    const lines = [label(name), ...(target ? [label(dotted(target))] : []), ...(mark ? [`<i>${mark}</i>`] : [])];
    return `${ids.get(name)}["${lines.join('<br>')}"]${mark ? `:::${mark}` : ''}`;
  });
  const arrows = steps.flatMap(({ name, dependsOn }) =>
    dependsOn.filter((other) => ids.has(other)).map((other) => `${ids.get(other)} --> ${ids.get(name)}`),
  );
  const styles = [...new Set(marks.values())].map((mark) => `classDef ${mark} ${STYLES[mark]}`);
  return ['flowchart LR', ...nodes, ...arrows, ...styles].join('\n  ');
}

/** The marked steps and all that are downstream of them, in the order given. */
export function affectedSteps(steps: readonly Step[], marks: ReadonlyMap<string, StepMark>): Step[] {
  const waiting = new Map<string, string[]>(steps.map(({ name }) => [name, []]));
  for (const { name, dependsOn } of steps) for (const other of dependsOn) waiting.get(other)?.push(name);
  const affected = new Set(marks.keys());
  for (const name of affected) for (const next of waiting.get(name) ?? []) affected.add(next);
  return steps.filter(({ name }) => affected.has(name));
}
