import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Data, isMap, toJsonText } from '../contract';
import { allFindings, formatFinding, isRefusal, type PlanOptions } from '../plan';
import { COLUMN_FINDINGS } from '../plan/columns/findings';
import { describeCost, monthlyCost } from '../plan/cost/monthly-cost';
import { type Change, diffProjects, type ProjectVersion, readVersion } from '../plan/diff';
import { affectedSteps, type StepMark, stepGraph } from '../plan/review/mermaid';
import type { Section } from './command';
import {
  type CommandContext,
  type CommandResult,
  type EnvironmentOptions,
  planningOptions,
  UsageError,
} from './command';
import { checkOutRevision } from './support/git-revision';

interface Options extends EnvironmentOptions {
  readonly project: string;
  readonly newProject?: string;
  readonly base?: string;
  readonly failOnBreaking?: boolean;
}

export function run(options: Options, context: CommandContext): CommandResult {
  if ((options.base === undefined) === (options.newProject === undefined)) {
    throw new UsageError('Give two projects, or one project and --base GIT_REF.');
  }
  const shared = planningOptions(options);
  const after = comparable(
    readVersion({ ...shared, projectFile: options.newProject ?? options.project }),
    'new',
    context,
  );
  const old =
    options.base === undefined
      ? readVersion({ ...shared, projectFile: options.project })
      : atRevision(after, options.base, shared);
  const changes = diffProjects(old && comparable(old, 'old', context), after);

  const refusals = allFindings(after.plan).filter(isRefusal).map(formatFinding);
  const warnings = after.plan.findings.filter(({ code }) => code === COLUMN_FINDINGS.staleLock.code).map(formatFinding);
  for (const line of [...refusals, ...warnings]) context.log(line);
  const breaking = changes.filter((change) => change.breaking);
  const cost = { before: monthlyCost(old?.plan ?? { steps: [] }), after: monthlyCost(after.plan) };
  const costLines = isDeepStrictEqual(cost.before, cost.after) ? [] : [describeCost(cost.after, cost.before)];
  const sections: Section[] = [
    {
      title: `${after.plan.name} (${after.plan.environmentKey})`,
      lines: [summary(changes.length, breaking.length), ...costLines],
    },
    ...table('Breaking changes', breaking),
    ...table(
      breaking.length > 0 ? 'Other changes' : 'Changes',
      changes.filter((change) => !change.breaking),
    ),
  ];
  // A terminal shows them on stderr already, but a pull request gets only stdout.
  if (context.format === 'markdown' && refusals.length > 0)
    sections.push({ title: 'The new version is refused', lines: refusals });
  if (context.format === 'markdown') {
    if (warnings.length > 0) sections.push({ title: 'Some columns were not compared', lines: warnings });
    sections.push(...affected(old, after, changes));
  }
  return {
    json: { breaking: breaking.length > 0, planning_status: after.plan.status, changes, warnings, monthly_cost: cost },
    sections,
    failed: after.plan.status === 'UNSUPPORTED' || (Boolean(options.failOnBreaking) && breaking.length > 0),
  };
}

/** Without any readable contract, every step of the other side would look new or removed. */
function comparable(version: ProjectVersion, side: 'old' | 'new', context: CommandContext): ProjectVersion {
  if (version.loaded.steps.some((step) => step.contract !== undefined)) return version;
  for (const finding of allFindings(version.plan).filter(isRefusal)) context.log(formatFinding(finding));
  throw new Error(`The ${side} version has no contract that can be read, so there is nothing to compare.`);
}

function atRevision(
  { loaded }: ProjectVersion,
  revision: string,
  options: Omit<PlanOptions, 'projectFile'>,
): ProjectVersion | undefined {
  const scratch = mkdtempSync(join(tmpdir(), 'contractforge-diff-'));
  try {
    const copy = checkOutRevision(loaded.root, revision, scratch);
    const earlier = (file: string | undefined): string | undefined => {
      if (copy === undefined || file === undefined) return undefined;
      const path = join(copy, relative(loaded.root, resolve(file)));
      return path.startsWith(copy) && existsSync(path) ? path : undefined;
    };
    const projectFile = earlier(loaded.projectFile);
    if (projectFile === undefined) return undefined;
    return readVersion({
      ...options,
      projectFile,
      environmentFile: earlier(options.environmentFile) ?? options.environmentFile,
      acceptanceContract: earlier(options.acceptanceContract) ?? options.acceptanceContract,
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The steps that changed, and those downstream of them. */
function affected(old: ProjectVersion | undefined, after: ProjectVersion, changes: readonly Change[]): Section[] {
  const marks = new Map<string, StepMark>();
  for (const { step, breaking } of changes) {
    if (step !== null && marks.get(step) !== 'breaking') marks.set(step, breaking ? 'breaking' : 'changed');
  }
  const removed = old?.plan.steps.filter(({ name }) => !after.steps.has(name)) ?? [];
  const steps = affectedSteps([...removed, ...after.plan.steps], marks);
  return steps.length > 0 ? [{ title: 'Affected steps', graph: stepGraph(steps, marks) }] : [];
}

function summary(changes: number, breaking: number): string {
  if (changes === 0) return 'No changes.';
  return `${changes} ${changes === 1 ? 'change' : 'changes'}, ${breaking === 0 ? 'none' : breaking} breaking.`;
}

function table(title: string, changes: readonly Change[]): Section[] {
  const rows = changes.map(({ step, path, before, after, reason }) => ({
    step,
    path,
    before: cell(before),
    after: cell(after),
    reason,
  }));
  return rows.length > 0 ? [{ title, rows }] : [];
}

const CELL_WIDTH = 160;

/** JSON output has the values in full. */
function cell(value: Data): string {
  const text = Array.isArray(value)
    ? value.map(cell).join(', ')
    : isMap(value)
      ? toJsonText(value)
      : String(value ?? '');
  return text.length > CELL_WIDTH ? `${text.slice(0, CELL_WIDTH)}…` : text;
}
