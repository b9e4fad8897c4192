import { STEPS_ARGUMENT } from '../../../job-plan';
import type { CheckCall, OutcomesCall } from '../../../plan/pipeline/check-calls';
import {
  CAUGHT,
  CAUGHT_DETAIL,
  carrying,
  catchAll,
  type Flow,
  integration,
  jsonata,
  retry,
  stateName,
  type Wiring,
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

const REFUSED_CALL = ['Lambda.TooManyRequestsException', 'Lambda.ServiceException', 'Lambda.SdkClientException'];
const CHECK_RETRIES = 5;

/** Glue enforces each job's own timeout. This one, just past the longest that Glue allows, ends a task that lost its run. */
const TASK_TIMEOUT_SECONDS = (7 * 24 + 1) * 3600;

/** The JobRun of a run that failed, or only the error of a start that was refused. */
const FAILED_RUN = `($run := ${CAUGHT_DETAIL}; $exists($run.JobRunState) ? $run : {'ErrorMessage': ${CAUGHT}})`;

const CHECK = '$states.input.check';
const WITHOUT_SKIPS = carrying('check', `{'arguments': ${CHECK}.arguments}`);

/** The most history events of `jobRunFlow`, for skipped steps with this many evidence databases. */
export function jobRunEvents({ glueRetries, sharedJob }: PipelineStep, databases: number): number {
  const calls = (sharedJob === undefined ? 1 : 2) * (5 + 3 * CHECK_RETRIES);
  const recording = 2 + databases * (8 + 4 * CHECK_RETRIES);
  return 8 + 3 * START_RETRIES + calls + recording + (glueRetries > 0 ? GLUE_RETRY_EVENTS : 0);
}

/**
 * Checks the steps whose ids `due` gives, and then either records them as skipped or runs their job. It leaves `runs`,
 * a `StepRun` by id for each step that has its own, and otherwise `run`, which is Glue's JobRun.
 *
 * The job runs whenever the check fails, or a skip can't be recorded.
 */
export function jobRunFlow(step: PipelineStep, due: string, next: string, wiring: Wiring): Flow {
  const shared = step.sharedJob !== undefined;
  const check = stateName(step.name, 'check');
  const decide = stateName(step.name, 'idle?');
  const record = stateName(step.name, 'record skip');
  const task = shared ? stateName(step.name, 'shared job') : stateName(step.name);
  const read = stateName(step.name, 'read outcomes');
  const retrying = step.glueRetries > 0 ? glueRetryFlow(step, shared ? read : next, wiring) : undefined;
  const ran = retrying?.StartAt ?? (shared ? read : next);
  const call = (Payload: Record<keyof CheckCall, string> | Record<keyof OutcomesCall, string>) => ({
    Type: 'Task' as const,
    Resource: integration(wiring, 'lambda:invoke'),
    Arguments: { FunctionName: wiring.checkFunction, Payload },
    Retry: retry(REFUSED_CALL, CHECK_RETRIES),
  });
  const about = { job: step.jobName, steps: jsonata(due) };
  const chosen = shared ? `, {'${STEPS_ARGUMENT}': $base64encode($string(${due}))}` : '';
  return {
    StartAt: check,
    States: {
      [check]: {
        ...call({ ask: 'check', ...about, force: jsonata('$force'), ancestry: jsonata('$ancestry') }),
        Output: carrying('check', '$states.result.Payload'),
        Catch: catchAll(task, carrying('check', "{'arguments': {}}")),
        Next: decide,
      },
      [decide]: {
        Type: 'Choice',
        Choices: [
          { Condition: jsonata(`$count(${CHECK}.statements) > 0`), Next: record },
          { Condition: jsonata(`$exists(${CHECK}.runs)`), Output: carrying('runs', `${CHECK}.runs`), Next: next },
        ],
        Default: task,
      },
      [record]: {
        Type: 'Task',
        Resource: integration(wiring, 'athena:startQueryExecution.sync'),
        Arguments: { QueryString: jsonata(`${CHECK}.statements[0]`), WorkGroup: wiring.workgroup },
        // Steps that are skipped together race to commit to the table.
        Retry: retry(['States.TaskFailed'], CHECK_RETRIES),
        Output: carrying(
          'check',
          `$merge([${CHECK}, {'statements': [$filter(${CHECK}.statements, function($sql, $at) { $at > 0 })]}])`,
        ),
        Catch: catchAll(task, WITHOUT_SKIPS),
        Next: decide,
      },
      [task]: {
        Type: 'Task',
        Resource: integration(wiring, 'glue:startJobRun.sync'),
        Arguments: { JobName: step.jobName, Arguments: jsonata(`$merge([$ancestry, ${CHECK}.arguments${chosen}])`) },
        TimeoutSeconds: TASK_TIMEOUT_SECONDS,
        Retry: retry(REFUSED_START, START_RETRIES, LONGEST_START_DELAY),
        Output: carrying('run', '$states.result'),
        Catch: catchAll(ran, carrying('run', FAILED_RUN)),
        Next: ran,
      },
      ...retrying?.States,
      ...(shared && {
        [read]: {
          ...call({ ask: 'outcomes', ...about, run: jsonata("'' & $states.input.run.Id") }),
          Output: carrying('runs', '$states.result.Payload'),
          Catch: catchAll(next, jsonata('$states.input')),
          Next: next,
        },
      }),
    },
  };
}
