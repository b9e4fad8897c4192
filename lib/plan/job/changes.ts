/* The verdicts on a changed contract. Runs get them as data, and `diff` asks the same functions. */

import { type Contract, traitsOf, WRITE_MODES } from '../../contract';
import type {
  ChangePlan,
  ChangeVerdict,
  JobPlan,
  PreparationStep,
  ProgressPlan,
  SourcePlan,
  TypeOrigin,
} from '../../job-plan';
import { redactedText } from '../placeholders/secrets';
import type { PlannedSource } from '../sources/planned-source';
import { namesIn } from './reserved-columns';

type Mode = Contract['mode'];

const REBUILD = 'Undo the change, write to a new table, or load the source afresh with `repair rebuild`.';
const START_OVER =
  'Load the source afresh with `repair rebuild`, or set a new extensions.aws.progress.generation, ' +
  'with start_after to go on from a point.';
const IF_UNIQUE = `if each has a key of its own; otherwise the run stops. ${REBUILD}`;
const KINDS_WITH_PROGRESS: readonly SourcePlan['kind'][] = ['files', 'jdbc', 'kafka', 'query', 'rest'];

const refuse = (cause: string, fix: string): ChangeVerdict => ({
  action: 'refuse',
  reason: `The run stops, because ${cause}. ${fix}`,
});

export function judgeMode(before: Mode, after: Mode): ChangeVerdict {
  const [old, next] = [traitsOf(before), traitsOf(after)];
  if (old.action === 'version') return refuse('the table holds a history, which the new mode would overwrite', REBUILD);
  if (old.action === 'reconcile') return refuse('the new mode would take deleted rows for live ones', REBUILD);
  if (next.action === 'replace') return refuse('it would replace the rows that earlier loads added', REBUILD);
  const drops = Object.keys(old.control ?? {});
  if (drops.length > 0 || next.control) {
    const how = next.action === 'version' ? 'become first versions' : "take the new mode's columns";
    return { action: 'convert', reason: `The stored rows ${how}${next.keyed ? ` ${IF_UNIQUE}` : '.'}`, drops };
  }
  if (next.keyed) return { action: 'check', reason: `The stored rows stay ${IF_UNIQUE}` };
  return { action: 'keep', reason: 'The stored rows stay, and new ones are added to them.' };
}

/** Undefined for a mode without keys. */
export function judgeKeys(mode: Mode): ChangeVerdict | undefined {
  const { keyed, action, control = {} } = traitsOf(mode);
  if (!keyed) return undefined;
  if (action === 'version') return refuse('the stored versions follow the old keys', REBUILD);
  // What `row_hash` covers depends on the keys, except in a snapshot, whose deleted rows must stay deleted.
  const rehashes = action === 'merge' && Object.keys(control).length > 0;
  const reason = `The stored rows stay ${IF_UNIQUE}`;
  return rehashes ? { action: 'convert', reason, drops: Object.keys(control) } : { action: 'check', reason };
}

/** For progress that can't tell what was loaded before. Undefined if the mode takes a row twice without harm. */
export function judgeLostProgress(mode: Mode): ChangeVerdict | undefined {
  if (!traitsOf(mode).blind) return undefined;
  return refuse('the source is now followed in another way, which would append the loaded records again', START_OVER);
}

/** Files and topics are followed by name, so only a database's highest value can be mistaken for another's. */
export function judgeSource(source: SourcePlan, { source: tracked }: ProgressPlan): ChangeVerdict | undefined {
  if (!tracked || source.kind !== 'jdbc') return undefined;
  return refuse('the stored watermark is that of another table, and would pass over rows of this one', START_OVER);
}

/** The verdict that a run of `after` looks up, when `before` wrote its table. */
export function sourceVerdict(before: JobPlan | undefined, after: JobPlan | undefined): ChangeVerdict | undefined {
  if (!before || !after || before.progress.generation !== after.progress.generation) return undefined;
  const [old, { writer, goesOnFrom, fromProgress, fromSource }] = [before.changes.writer, after.changes];
  if (!goesOnFrom.includes(old.follows)) return fromProgress;
  return old.source === writer.source ? undefined : fromSource;
}

function follows(kind: string | undefined, watermark: boolean): string {
  return [kind, watermark && 'watermark'].filter(Boolean).join('+');
}

/** Progress goes on where anything that the table was loaded by is still followed. */
function goesOnFrom(kind: string | undefined, watermark: boolean): string[] {
  const byWatermark = watermark ? [undefined, ...KINDS_WITH_PROGRESS].map((each) => follows(each, true)) : [];
  return [...new Set([follows(kind, watermark), ...(kind ? [kind, follows(kind, true)] : []), ...byWatermark])];
}

interface Declared {
  readonly type: string;
  readonly origin?: TypeOrigin;
}

/** The columns whose type a conversion settles, under the names that they end up with. */
function declaredColumns(source: SourcePlan, steps: readonly PreparationStep[]): [string, Declared][] {
  const format = source.kind === 'files' || source.kind === 'http_file' ? source.format : undefined;
  const texts = [...(format?.columns ?? []), ...(format?.hints ?? [])].filter(({ type }) => /^string$/i.test(type));
  const declared = new Map<string, Declared>(texts.map(({ name }) => [name.toLowerCase(), { type: 'STRING' }]));
  const carry = (moves: readonly (readonly [from: string | undefined, to: string])[], keepsOthers: boolean): void => {
    const moved = moves.map(([from, to]) => [to.toLowerCase(), declared.get(from?.toLowerCase() ?? '')] as const);
    if (!keepsOthers) declared.clear();
    for (const [name, known] of moved) known ? declared.set(name, known) : declared.delete(name);
  };
  for (const [index, step] of steps.entries()) {
    if (step.op === 'convert') {
      for (const [column, { name, conversion }] of step.columns.entries()) {
        declared.set(name.toLowerCase(), {
          type: step.conversions[conversion]?.type ?? '',
          origin: { step: index, column },
        });
      }
    } else if (step.op === 'rename') {
      const known = step.columns.filter(({ name }) => declared.has(name.toLowerCase()));
      carry(
        [...known.map(({ name }) => [undefined, name] as const), ...known.map(({ name, to }) => [name, to] as const)],
        true,
      );
    } else if (step.op === 'select' || (step.op === 'set' && step.field !== 'transform.standardize')) {
      carry(
        step.columns.map(({ name, sql }) => [/^`([^`]*)`$/.exec(sql)?.[1], name]),
        step.op === 'set',
      );
    }
  }
  return [...declared].filter(([name]) => !name.startsWith('__cf_'));
}

function derivedColumns(steps: readonly PreparationStep[]): string[] {
  return steps
    .flatMap((step) => (step.op === 'set' && step.derives ? step.columns : []))
    .flatMap(({ name, sql }) => (namesIn(sql).includes(name.toLowerCase()) ? [] : name.toLowerCase()));
}

export function planChanges(
  { mode }: Contract,
  source: PlannedSource,
  { preparation, write, progress }: Pick<JobPlan, 'preparation' | 'write' | 'progress'>,
  modeSteps: number,
): ChangePlan {
  const kind = progress.source ? source.plan.kind : undefined;
  const watermark = progress.watermarkColumns.length > 0;
  const declared = declaredColumns(source.plan, preparation);
  const others = (Object.keys(WRITE_MODES) as Mode[]).filter((other) => other !== mode);
  return {
    writer: {
      mode,
      keys: write.keys.map((key) => key.toLowerCase()).sort(),
      follows: follows(kind, watermark),
      source: redactedText(source.address ?? ''),
      types: Object.fromEntries(declared.map(([name, { type }]) => [name, type])),
    },
    fromMode: Object.fromEntries(others.map((other) => [other, judgeMode(other, mode)])),
    fromKeys: judgeKeys(mode),
    fromProgress: judgeLostProgress(mode),
    // A starting point says where to go on after reading everything.
    goesOnFrom: [...goesOnFrom(kind, watermark), ...(progress.startAfter === undefined ? [] : [''])],
    fromSource: judgeSource(source.plan, progress),
    origins: Object.fromEntries(declared.flatMap(([name, { origin }]) => (origin ? [[name, origin]] : []))),
    derived: derivedColumns(preparation),
    modeSteps,
  };
}
