import { VIOLATED } from '../../../plan/pipeline/execution';
import { acceptanceEvents, acceptanceFlow } from './acceptance';
import {
  CAUGHT,
  CAUGHT_DETAIL,
  carrying,
  catchAll,
  type Flow,
  integration,
  jsonata,
  OUTCOMES,
  quote,
  quoteAll,
  retry,
  stateName,
  type Wiring,
  withOutcomes,
} from './asl';
import { GLUE_RETRY_EVENTS, glueRetryFlow } from './glue-retries';
import type { PipelineStep } from './pipeline-step';

/**
 * Refusals that mean no run began. Glue's throttling arrives as `AWSGlueException`. Server errors are left out: the
 * run may have begun all the same.
 */
const REFUSED_START = [
  'Glue.ConcurrentRunsExceededException',
  'Glue.ResourceNumberLimitExceededException',
  'Glue.ThrottlingException',
  'Glue.AWSGlueException',
];
const START_RETRIES = 20;
const LONGEST_START_DELAY = 600;

/** Glue enforces each job's own timeout. This one, just past the longest that Glue allows, ends a task that lost its run. */
const TASK_TIMEOUT_SECONDS = (7 * 24 + 1) * 3600;

/** The JobRun of a run that failed, or only the error of a start that was refused. */
const FAILED_RUN = `($run := ${CAUGHT_DETAIL}; $exists($run.JobRunState) ? $run : {'ErrorMessage': ${CAUGHT}})`;

/** The states that decide whether a step runs, run it, and add its outcome to the others. */
export function stepFlow(step: PipelineStep, next: string, wiring: Wiring, errorLength: number): Flow {
  const gate = stateName(step.name, 'due?');
  const task = stateName(step.name);
  const record = stateName(step.name, 'outcome');
  const accepting = step.acceptance && acceptanceFlow(step, step.acceptance, record, wiring);
  const loaded = accepting?.StartAt ?? record;
  const retrying = step.glueRetries > 0 ? glueRetryFlow(step, loaded, wiring) : undefined;
  const ran = retrying?.StartAt ?? loaded;
  return {
    StartAt: gate,
    States: {
      [gate]: {
        Type: 'Choice',
        Choices: [...skipRules(step, next), { Condition: jsonata(`${quote(step.name)} in $chosen`), Next: task }],
        Default: next,
      },
      [task]: {
        Type: 'Task',
        Resource: integration(wiring, 'glue:startJobRun.sync'),
        Arguments: { JobName: step.jobName, Arguments: jsonata('$ancestry') },
        TimeoutSeconds: TASK_TIMEOUT_SECONDS,
        Retry: retry(REFUSED_START, START_RETRIES, LONGEST_START_DELAY),
        Output: carrying('run', '$states.result'),
        Catch: catchAll(ran, carrying('run', FAILED_RUN)),
        Next: ran,
      },
      ...retrying?.States,
      ...accepting?.States,
      [record]: { Type: 'Pass', Output: withOutcomes(outcome(step, errorLength)), Next: next },
    },
  };
}

/** The most history events that a step can add, with its share of the Parallel states around it. */
export function stepEvents({ glueRetries, acceptance }: PipelineStep): number {
  const starting = 20 + 3 * START_RETRIES;
  return starting + (glueRetries > 0 ? GLUE_RETRY_EVENTS : 0) + (acceptance ? acceptanceEvents(acceptance) : 0);
}

/** A step that wasn't chosen is marked too, so that a failure reaches the chosen steps behind it. */
function skipRules({ name, dependsOn }: PipelineStep, next: string): object[] {
  if (dependsOn.length === 0) return [];
  return [
    {
      Condition: jsonata(`$exists(${OUTCOMES}[status!='SUCCESS' and name in ${quoteAll(dependsOn)}])`),
      Output: withOutcomes(`{'name':${quote(name)},'status':'SKIPPED','skip_reason':'upstream_failed'}`),
      Next: next,
    },
  ];
}

function outcome({ name, expectedResult, acceptance }: PipelineStep, errorLength: number): string {
  const failed = (error: string) => `'status':'FAILED','error':$substring(${error},0,${errorLength})`;
  const expected = expectedResult === 'failed' ? `,'expected':$run.JobRunState='FAILED' ? true` : '';
  const jobFailed = `{${failed('[$run.ErrorMessage,$run.JobRunState][0]')}${expected}}`;
  const loaded = acceptance
    ? `$merge([{'acceptance':$states.input.verdict},
        $states.input.verdict.status='${VIOLATED}' ? {'status':'${VIOLATED}'}
        : $exists($states.input.fault) ? {${failed('$states.input.fault')}} : {'status':'SUCCESS'}])`
    : `{'status':'SUCCESS'}`;
  return `($run := $states.input.run;
    $merge([{'name':${quote(name)},'job_run_id':$run.Id}, $run.JobRunState='SUCCEEDED' ? ${loaded} : ${jobFailed}]))`;
}
