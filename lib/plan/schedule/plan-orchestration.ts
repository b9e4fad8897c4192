import { LOAD_FINDINGS, type LoadedProject } from '../../contract';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import { type Report, reporter, under } from '../findings/report';
import { checkGivenRole, checkKnownAtSynth, checkName, NAME_RULES } from '../names/aws-values';
import { prefixed } from '../names/names';
import type { Finding, ProjectPlan } from '../project-plan';
import { planSchedule, SCHEDULER_DUTY } from './plan-schedule';

/** The state machine and the schedule. The project's `deployment.aws` beats the environment's `step_functions`. */
export function planOrchestration(
  { project, environment }: LoadedProject,
  findings: Finding[],
): Pick<ProjectPlan, 'orchestration' | 'schedule'> {
  const { name_prefix: prefix = '', step_functions: shared, scheduler } = environment.value.parameters.aws;
  const own = project.value.deployment?.aws ?? {};
  const settings = { ...shared, ...own };
  const reportProject = reporter(findings, project);
  const reportAws = under(reporter(findings, environment), 'parameters', 'aws');
  const report: Report = (kind, path, message, fix) =>
    Object.hasOwn(own, path[0] ?? '')
      ? reportProject(kind, ['deployment', 'aws', ...path], message, fix)
      : reportAws(kind, ['step_functions', ...path], message, fix);

  checkKnownAtSynth(project.value.name, ['name'], reportProject);
  const stated = settings.state_machine_name;
  const stateMachineName = prefixed(prefix, stated ?? project.value.name.replace(/[^\w-]+/g, '-'));
  if (stated) checkName(NAME_RULES.stateMachine, stateMachineName, ['state_machine_name'], report);
  else checkName(NAME_RULES.stateMachine, stateMachineName, ['name'], reportProject);

  if (settings.type === 'EXPRESS') {
    report(PROJECT_FINDINGS.stateMachineType, ['type'], "An Express workflow can't wait for a job.", 'Use STANDARD.');
  }
  if (settings.state_machine_arn) {
    const message = `The stack creates its own state machine, '${stateMachineName}', and leaves this one alone.`;
    report(LOAD_FINDINGS.ignored, ['state_machine_arn'], message, "Remove it, and use 'state_machine_name'.");
  }
  if (settings.role_arn) checkGivenRole(settings.role_arn, "start and watch the project's jobs", ['role_arn'], report);

  const schedule = planSchedule(project.value, prefix, own.role_arn ?? scheduler?.role_arn, reportProject);
  if (scheduler?.role_arn && schedule?.roleArn === scheduler.role_arn) {
    checkGivenRole(scheduler.role_arn, SCHEDULER_DUTY, ['scheduler', 'role_arn'], reportAws);
  }
  const { max_concurrent_runs: maxConcurrentRuns = 1, queue = false } = project.value.schedule ?? {};
  return { orchestration: { stateMachineName, roleArn: settings.role_arn, maxConcurrentRuns, queue }, schedule };
}
