import { CATALOG } from '../../job-plan';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import { dotted } from '../../plan/names/names';
import type { ProjectPlan } from '../../plan/project-plan';
import type { Reporter } from '../base-context';
import { EVENTS_PER_PROBE } from './definition/acceptance';
import { PART_EVENTS } from './definition/parts';
import { errorLength } from './definition/pipeline';
import type { PipelineStep } from './definition/pipeline-step';
import { stepEvents } from './definition/step';

/** What the state machine needs of each step. Reports whatever no state machine could hold. */
export function pipelineSteps(plan: ProjectPlan, reporter: Reporter): PipelineStep[] {
  const steps = plan.steps.flatMap(({ name, dependsOn, expectedResult, acceptance, job }): PipelineStep[] => {
    if (!job) return [];
    const { database, location } = job.plan.evidence;
    const record = { database, location, targetTable: `${CATALOG}.${dotted(job.plan.target)}` };
    const probe = acceptance && { acceptance: { ...acceptance, record } };
    return [{ name, dependsOn, expectedResult, jobName: job.plan.job, glueRetries: job.glue.maxRetries, ...probe }];
  });
  for (const step of steps) {
    const excess = Math.ceil((stepEvents(step) - PART_EVENTS) / EVENTS_PER_PROBE);
    if (!step.acceptance || excess <= 0) continue;
    const { maxAttempts } = step.acceptance;
    reporter.report(
      CONSTRUCT_FINDINGS.limit,
      `The acceptance contract of ${step.name} has max_attempts ${maxAttempts}, and an execution's history holds ${maxAttempts - excess} probes.`,
      'Lower max_attempts and raise sleep_between_s.',
    );
  }
  if (errorLength(steps) < 0) {
    reporter.report(
      CONSTRUCT_FINDINGS.limit,
      `The outcomes of ${steps.length} steps are more than the 256 KiB that Step Functions passes between states.`,
      "Split the project in two, or shorten the steps' names.",
    );
  }
  return steps;
}
