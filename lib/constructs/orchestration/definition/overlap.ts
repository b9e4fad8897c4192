import { EXECUTION_ERRORS } from '../../../plan/pipeline/execution';
import type { OrchestrationPlan } from '../../../plan/project-plan';
import { type Flow, integration, jsonata, retry, type Wiring } from './asl';

const JOIN = 'Join the line';
const LIST = 'List running executions';
const DECIDE = 'Our turn?';
const WAIT = 'Wait for a turn';
const SKIP = 'Skip this start';
const GIVE_UP = 'Waited too long';

/** The waits grow to this, which makes the polls last about a day. */
const LONGEST_WAIT_SECONDS = 300;
const MAX_POLLS = 300;

/** Keeps the list of running executions to one page, and a slow pipeline from piling up starts without end. */
const LONGEST_QUEUE = 50;

/** The listing is eventually consistent: until it shows this execution, it may also lack one started just before. */
const POLLS_TO_APPEAR = 3;

/** Nine for each poll, and some for the reading of the input, retries and the report. */
export const OVERHEAD_EVENTS = 9 * MAX_POLLS + 800;

/** Every execution sorts the running ones the same way, so two that start together agree on which is first. */
const POSITION = `(
  $running := $states.result.Executions;
  $place := function($execution) { $string($execution.StartDate) & $execution.ExecutionArn };
  $own := $running[ExecutionArn=$states.context.Execution.Id];
  {'polls': $states.input.polls + 1, 'listed': $exists($own),
   'ahead': $exists($own) ? $count($filter($running, function($other) { $place($other) < $place($own) }))
     : $count($running)})`;

/** Lets `maxConcurrentRuns` executions through, oldest first. It holds no lock that an aborted one could leave behind. */
export function overlapFlow({ maxConcurrentRuns, queue }: OrchestrationPlan, next: string, wiring: Wiring): Flow {
  const when = (condition: string, then: string) => ({ Condition: jsonata(condition), Next: then });
  // `in` also takes the list that a batch of events gives as input.
  const waits = queue ? 'true' : '(true in $states.context.Execution.Input.queue)';
  return {
    StartAt: JOIN,
    States: {
      [JOIN]: { Type: 'Pass', Output: { polls: 0 }, Next: LIST },
      [LIST]: {
        Type: 'Task',
        Resource: integration(wiring, 'aws-sdk:sfn:listExecutions'),
        Arguments: {
          StateMachineArn: jsonata('$states.context.StateMachine.Id'),
          StatusFilter: 'RUNNING',
          MaxResults: Math.min(1000, 2 * (maxConcurrentRuns + LONGEST_QUEUE) + 100),
        },
        Retry: retry(['States.TaskFailed'], 8),
        Output: jsonata(POSITION),
        Next: DECIDE,
      },
      [DECIDE]: {
        Type: 'Choice',
        Choices: [
          when(`$not($states.input.listed) and $states.input.polls <= ${POLLS_TO_APPEAR}`, WAIT),
          { ...when(`$states.input.ahead < ${maxConcurrentRuns}`, next), Output: { steps: [] } },
          when(`$states.input.ahead >= ${maxConcurrentRuns} + (${waits} ? ${LONGEST_QUEUE} : 0)`, SKIP),
          when(`$states.input.polls >= ${MAX_POLLS}`, GIVE_UP),
        ],
        Default: WAIT,
      },
      [WAIT]: {
        Type: 'Wait',
        Seconds: jsonata(`$min([$states.input.polls * $states.input.polls, ${LONGEST_WAIT_SECONDS}])`),
        Next: LIST,
      },
      [SKIP]: {
        Type: 'Succeed',
        Output: { status: 'SKIPPED', skip_reason: jsonata(`${waits} ? 'queue_full' : 'already_running'`), steps: [] },
      },
      [GIVE_UP]: {
        Type: 'Fail',
        Error: EXECUTION_ERRORS.queueTimeout,
        Cause: 'Earlier executions were still running after a day. Stop the one that is stuck, and resume this one.',
      },
    },
  };
}
