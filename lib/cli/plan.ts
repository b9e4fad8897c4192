import { runnerFiles } from '../constructs/assets/runner-files';
import { plainModeName, readDocument } from '../contract';
import {
  allFindings,
  evidenceName,
  type Finding,
  formatFinding,
  glueJobs,
  isRefusal,
  type ProjectPlan,
  planProject,
  type StepPlan,
  skipsWhenIdle,
} from '../plan';
import { describeCost, monthlyCost } from '../plan/cost/monthly-cost';
import type { Manifest } from '../plan/review/manifest';
import { stepGraph } from '../plan/review/mermaid';
import type { Section } from './command';
import { type CommandContext, type CommandResult, type EnvironmentOptions, planningOptions } from './command';
import { writeReviewSet } from './support/write-review-set';

interface Options extends EnvironmentOptions {
  readonly project: string;
  readonly output?: string;
}

export function run(options: Options, context: CommandContext): CommandResult {
  const plan = planProject({ projectFile: options.project, ...planningOptions(options) });
  const findings = allFindings(plan);
  for (const finding of findings) context.log(formatFinding(finding));

  const steps = plan.steps.map(stepResult);
  const cost = monthlyCost(plan);
  const graph = stepGraph(plan.steps);
  const review = options.output === undefined ? undefined : writeReview(plan, options.output, context);
  const sections: Section[] = [
    {
      title: `${plan.name} (${plan.environmentKey}): ${plan.status}`,
      lines: [
        ...(plan.schedule ? [scheduleLine(plan.schedule), ...(cost.starts > 0 ? [describeCost(cost)] : [])] : []),
        ...sharedJobLines(plan),
      ],
      rows: context.format === 'json' ? [] : plan.steps.map(stepRow),
      graph,
      columns: ['name', 'planning_status', 'layer', 'mode', 'target_table', 'job_name', 'depends_on'],
    },
  ];
  // A terminal shows them on stderr already, but a pull request gets only stdout.
  if (context.format === 'markdown' && findings.length > 0) {
    sections.push({ title: 'Findings', rows: findings.map(findingRow) });
  }
  return {
    json: {
      project: plan.name,
      environment_key: plan.environmentKey,
      environment: plan.environmentName,
      status: plan.status,
      ...findingsResult(plan.findings),
      state_machine_name: plan.orchestration.stateMachineName,
      schedule: plan.schedule ?? null,
      monthly_cost: cost,
      databases: plan.databases.map(({ name, location }) => ({ name, location })),
      steps,
      graph,
      ...(review && {
        output: options.output,
        artifact_summary: review.artifact_summary,
        artifact_size_budget: review.artifact_size_budget,
      }),
    },
    sections,
    failed: findings.some(isRefusal),
  };
}

function stepResult(step: StepPlan) {
  return {
    name: step.name,
    layer: step.layer ?? null,
    description: step.description ?? null,
    planning_status: step.status,
    job_name: step.jobName ?? null,
    shared_job: step.sharedJob ?? null,
    skips_when_idle: skipsWhenIdle(step),
    target_table: step.target ? evidenceName(step.target) : null,
    mode: step.job?.plan.write.mode ?? null,
    depends_on: step.dependsOn,
    expected_result: step.expectedResult,
    ...findingsResult(step.findings),
  };
}

/** For people, the mode goes by the name that the contract gives it. */
function stepRow(step: StepPlan) {
  const result = stepResult(step);
  const stated = step.files[0] === undefined ? undefined : readDocument(step.files[0], [])?.data.mode;
  const isName = typeof stated === 'string' && !stated.includes('{{');
  return { ...result, mode: isName ? stated : result.mode && plainModeName(result.mode) };
}

/** Review findings are listed among the warnings, as the Python adapter lists them. */
function findingsResult(findings: readonly Finding[]) {
  const codes = (blockers: boolean): string[] => [
    ...new Set(findings.filter(({ severity }) => (severity === 'blocker') === blockers).map(({ code }) => code)),
  ];
  return { warning_codes: codes(false), blocker_codes: codes(true), findings };
}

function findingRow({ place, severity, code, message, fix, acknowledged }: Finding) {
  return {
    place: `${place.file}:${place.line}:${place.column}`,
    severity: acknowledged === undefined ? severity : 'acknowledged',
    code,
    finding: `${message} ${acknowledged === undefined ? fix : `Reason: ${acknowledged}`}`,
  };
}

function sharedJobLines(plan: ProjectPlan): string[] {
  return glueJobs(plan)
    .filter(({ steps }) => steps[0].sharedJob !== undefined)
    .map(
      ({ name, steps }) =>
        `Shared job ${name}: its role is the union of the roles of ${steps.map((x) => x.name).join(', ')}.`,
    );
}

function scheduleLine({ expression, timezone, enabled }: NonNullable<ProjectPlan['schedule']>): string {
  return `Schedule: ${expression} in ${timezone}${enabled ? '' : ', disabled'}`;
}

function writeReview(plan: ProjectPlan, folder: string, context: CommandContext): Manifest {
  const manifest = writeReviewSet(plan, runnerFiles(), folder);
  const { warn_above_bytes: budget, over_budget: large } = manifest.artifact_size_budget;
  for (const path of large) context.log(`warning: ${path} is larger than ${budget / 1024} KiB.`);
  context.log(`Wrote ${manifest.artifact_summary.count} files and their manifest to ${folder}.`);
  return manifest;
}
