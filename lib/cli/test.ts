import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { displayPath, suggestName } from '../contract';
import { withScratchSpark } from '../local/scratch-spark';
import { givenMaps } from '../local/testing/given-source';
import { type LockReport, type TestReport, testProject } from '../local/testing/test-project';
import { allFindings, formatFinding } from '../plan';
import { isLoneContract } from '../plan/columns/lock';
import { readVersion } from '../plan/diff';
import { type CommandContext, type CommandResult, planningOptions, type Section, UsageError } from './command';
import { junitXml } from './support/junit';
import type { ProjectOptions } from './support/project';

type Options = ProjectOptions & {
  readonly update?: boolean;
  readonly step?: string[];
  readonly junit?: string;
  readonly map?: Readonly<Record<string, string>>;
};

export async function run(options: Options, context: CommandContext): Promise<CommandResult> {
  const version = readVersion({ projectFile: options.project, ...planningOptions(options) });
  const { plan, loaded } = version;
  if (!plan.steps.some(({ job }) => job)) {
    throw new Error(['No contract can be tested.', ...allFindings(plan).map(formatFinding)].join('\n'));
  }
  if (options.update && isLoneContract(loaded))
    throw new UsageError('A lock is for a whole project. Name its project file.');
  const unknown = options.step?.find((name) => !version.steps.has(name));
  if (unknown)
    throw new UsageError(`There is no step '${unknown}'. ${suggestName(unknown, [...version.steps.keys()])}`);

  const maps = { ...plan.localMap, ...options.map };
  const glueVersion = plan.steps
    .flatMap(({ job }) => job?.glue.version ?? [])
    .sort()
    .at(-1);
  const report = await withScratchSpark(
    (folder) => ({
      glueVersion,
      plans: [],
      maps: { ...maps, ...givenMaps(join(folder, 'given')) },
      onProgress: context.log,
    }),
    (spark, folder) =>
      testProject(
        version,
        { spark, maps, projectRoot: loaded.root, givenFolder: join(folder, 'given') },
        {
          update: options.update,
          steps: options.step,
          onTest: ({ step, name, failure }) => context.log(`${step}: ${name}: ${failure ? 'FAILED' : 'passed'}`),
        },
      ),
  );

  const faults = report.steps.flatMap(({ status, faults: own }) => (status === 'FAILED' ? own : []));
  const lines = [...report.findings, ...faults].map(formatFinding);
  for (const line of lines) context.log(line);
  if (options.junit !== undefined) {
    mkdirSync(dirname(options.junit), { recursive: true });
    writeFileSync(options.junit, junitXml(plan.name, report));
  }
  // A terminal shows them on stderr already, but a pull request gets only stdout.
  const findings = context.format === 'markdown' && lines.length > 0 ? [{ title: 'Findings', lines }] : [];
  const title = `${plan.name} (${plan.environmentKey}): ${report.status}`;
  return {
    json: { project: plan.name, environment_key: plan.environmentKey, ...report },
    sections: [
      { title, rows: report.steps, columns: ['name', 'status', 'columns', 'reason'] },
      ...findings,
      lockSection(report.lock),
      ...testSections(report),
    ],
    failed: report.status === 'FAILED',
  };
}

function lockSection({ file, status, differences }: LockReport): Section {
  const said = {
    ABSENT: 'No lock was compared. `test PROJECT --update` writes one.',
    CURRENT: `${displayPath(file)} is up to date.`,
    WRITTEN: `Wrote ${displayPath(file)}.`,
    OUT_OF_DATE: `${displayPath(file)} is out of date. If these changes are meant, run again with --update.`,
  };
  return { lines: [said[status]], code: differences.join('\n') || undefined };
}

function testSections({ tests }: TestReport): Section[] {
  const failures = tests.flatMap(({ step, name, failure }) => {
    if (!failure) return [];
    const { file, line, column } = failure.place;
    return [{ title: `FAILED ${step}: ${name}`, lines: [`${file}:${line}:${column}`], code: failure.lines.join('\n') }];
  });
  return [
    ...failures,
    { lines: [`Contract tests: ${tests.length - failures.length} passed, ${failures.length} failed.`] },
  ];
}
