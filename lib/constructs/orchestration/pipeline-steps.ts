import { CATALOG } from '../../job-plan';
import { CONSTRUCT_FINDINGS } from '../../plan/findings/construct-findings';
import { dotted } from '../../plan/names/names';
import { batchSteps } from '../../plan/pipeline/batches';
import type { ProjectPlan } from '../../plan/project-plan';
import type { Reporter } from '../base-context';
import { EVENTS_PER_PROBE } from './definition/acceptance';
import { PART_EVENTS } from './definition/parts';
import { errorLength } from './definition/pipeline';
import type { PipelineStep } from './definition/pipeline-step';
import { batchEvents } from './definition/step';

/** What the state machine needs of each step. Reports whatever no state machine could hold. */
export function pipelineSteps(plan: ProjectPlan, reporter: Reporter): PipelineStep[] {
  const steps = plan.steps.flatMap((step): PipelineStep[] => {
    const { name, dependsOn, expectedResult, acceptance, job, jobName, sharedJob } = step;
    if (!job || !jobName) return [];
    const { database, location } = job.plan.evidence;
    const record = { database, location, targetTable: `${CATALOG}.${dotted(job.plan.target)}` };
    const probe = acceptance && { acceptance: { ...acceptance, record } };
    const running = { jobName, sharedJob, id: job.plan.job, glueRetries: job.glue.maxRetries };
    return [{ name, dependsOn, expectedResult, evidence: { database, location }, ...running, ...probe }];
  });
  for (const batch of batchSteps(steps)) {
    const excess = Math.ceil((batchEvents(batch) - PART_EVENTS) / EVENTS_PER_PROBE);
    const attempts = ({ acceptance }: PipelineStep) => acceptance?.maxAttempts ?? 0;
    const [step] = batch.steps.toSorted((a, b) => attempts(b) - attempts(a));
    if (!step?.acceptance || excess <= 0) continue;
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
