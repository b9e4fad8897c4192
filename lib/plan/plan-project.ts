import { type LoadOptions, loadProject } from '../contract';
import { planCheck } from './check/plan-check';
import { applyLock } from './columns/apply-lock';
import { isLoneContract, readLock } from './columns/lock';
import { planEnvironment } from './environment/plan-environment';
import { type Acknowledgements, acknowledge, checkAcknowledgements } from './findings/acknowledge';
import { distinct } from './findings/format';
import { reporter } from './findings/report';
import { statusOf } from './findings/status';
import { prefixed } from './names/names';
import { checkCredentials, withoutCredentials } from './placeholders/credentials';
import type { Finding, ProjectPlan, StepPlan } from './project-plan';
import { planOrchestration } from './schedule/plan-orchestration';
import { planAcceptance } from './steps/acceptance';
import { checkClashes, planDatabases } from './steps/clashes';
import { draftStep } from './steps/draft';
import { type LinkedStep, linkSteps } from './steps/link';
import { planStepJob } from './steps/plan-step-job';
import { shareJobs } from './steps/shared-jobs';
import { reportUnlisted } from './steps/unlisted';
import { ProjectTables } from './tables/project-tables';

export interface PlanOptions extends LoadOptions {
  /** Review findings to accept in every step: the code, and the reason. */
  readonly acknowledge?: Acknowledgements;
}

/** Plans a project, or one contract, for one environment. Bad input gives findings, never an exception. */
export function planProject(options: PlanOptions): ProjectPlan {
  const loaded = loadProject(options);
  const { project, environment } = loaded;
  const findings: Finding[] = [...loaded.problems];

  const settings = planEnvironment(environment.value, loaded.root, reporter(findings, environment));
  const { orchestration, schedule } = planOrchestration(loaded, findings);
  checkCredentials({ schedule: project.value.schedule }, reporter(findings, project));
  checkAcknowledgements(options.acknowledge ?? {}, reporter(findings, { place: () => project.place([]) }));

  // Every target is named before any job is planned, since a step may read the table of a later one.
  const drafts = loaded.steps.map((step) => draftStep(step, environment));
  const isLone = isLoneContract(loaded);
  const tables = new ProjectTables(!isLone && drafts.every(({ placed }) => placed));
  for (const { step, placed } of drafts) if (placed) tables.add(step.name, placed.placement);
  for (const draft of drafts) planStepJob(draft, { environment, tables, isScheduled: schedule !== undefined });
  planAcceptance(loaded, drafts, tables, findings);
  checkClashes(drafts);
  shareJobs(drafts, orchestration);
  const databases = planDatabases(drafts);

  const { name_prefix: prefix = '', acknowledge: shared } = environment.value.parameters.aws;
  const accepted = { ...options.acknowledge, ...shared };
  const linked = linkSteps(drafts, loaded.foreignTasks);
  const lock = readLock(loaded);
  if (lock)
    applyLock(
      lock,
      linked.map(({ draft }) => draft),
      findings,
    );
  if (!isLone) reportUnlisted(loaded, findings);
  const steps = linked.map((step) => finishStep(step, accepted));
  const ownFindings = acknowledge(distinct(findings), accepted);
  return {
    name: prefixed(prefix, project.value.name),
    projectFile: loaded.projectFile,
    environmentKey: loaded.environmentKey,
    environmentName: environment.value.name,
    environmentFile: loaded.environmentFile,
    ...settings,
    status: statusOf([...ownFindings, ...steps.flatMap((step) => step.findings)]),
    findings: ownFindings,
    steps,
    databases,
    orchestration,
    schedule,
    externalResources: project.value.cleanup?.external_resources ?? [],
  };
}

function finishStep({ draft, dependsOn }: LinkedStep, accepted: Acknowledgements): StepPlan {
  const { step, placed } = draft;
  const aws = placed?.contract.extensions.aws;
  const check = planCheck(draft);
  const raised = withoutCredentials(distinct(draft.findings), draft.credentials);
  const findings = acknowledge(raised, { ...accepted, ...aws?.acknowledge });
  const status = draft.job ? statusOf(findings) : 'UNSUPPORTED';
  return {
    name: step.name,
    layer: step.entry.value.layer ?? placed?.contract.layer,
    description: step.entry.value.description,
    status,
    findings,
    files: step.files,
    filled: step.filled,
    jobName: draft.shared?.jobName ?? placed?.placement.jobName,
    sharedJob: draft.shared?.name,
    check,
    target: placed?.placement.target,
    dependsOn,
    expectedResult: step.entry.value.expected_result,
    group: aws?.group,
    // A dry run loads nothing, so a probe would wait for rows that never come.
    acceptance: draft.job?.plan.run.dryRun ? undefined : draft.acceptance,
    job: status === 'UNSUPPORTED' ? undefined : draft.job,
  };
}
