import { GLUE_RETRIES } from '../../../plan/pipeline/execution';
import { carrying, catchAll, type Flow, integration, jsonata, quoteAll, stateName, type Wiring } from './asl';
import type { PipelineStep } from './pipeline-step';

/** Each wait is a fifth longer than the last, so these few polls span two weeks. */
const MAX_POLLS = 50;
const FIRST_WAIT_SECONDS = 30;

export const GLUE_RETRY_EVENTS = 9 * MAX_POLLS + 2;

/**
 * Follows the attempts that Glue makes by itself under `max_retries`. A `.sync` task sees only the first, and would
 * skip the dependants of a job that goes on to succeed.
 */
export function glueRetryFlow(step: PipelineStep, next: string, wiring: Wiring): Flow {
  const check = stateName(step.name, 'retrying?');
  const wait = stateName(step.name, 'await retry');
  const poll = stateName(step.name, 'read retry');
  const count = (field: string) => `$sum([0, $states.input.run.${field}])`;
  const following = `(
    $run := $states.input.run;
    $origin := function($id) { $substringBefore($id, '_attempt_') };
    $latest := $states.result.JobRuns[$origin(Id)=$origin($run.Id) or PreviousRunId=$run.Id][0];
    $moved := $exists($latest) and ($latest.Id!=$run.Id or $latest.JobRunState!=$run.JobRunState);
    $merge([$moved ? $latest : $run, {'polls': ${count('polls')} + 1, 'quiet': $moved ? 0 : ${count('quiet')} + 1}]))`;
  const unfinished = `${count('polls')} < ${MAX_POLLS} and (
    $states.input.run.JobRunState in ['WAITING','STARTING','RUNNING','STOPPING'] or
    $states.input.run.JobRunState in ${quoteAll(GLUE_RETRIES.afterStates)} and ${count('Attempt')} < ${step.glueRetries}
      and ${count('quiet')} < ${GLUE_RETRIES.quietPolls})`;
  return {
    StartAt: check,
    States: {
      [check]: { Type: 'Choice', Choices: [{ Condition: jsonata(unfinished), Next: wait }], Default: next },
      [wait]: {
        Type: 'Wait',
        Seconds: jsonata(`$floor(${FIRST_WAIT_SECONDS} * $power(1.2, ${count('polls')}))`),
        Next: poll,
      },
      [poll]: {
        Type: 'Task',
        Resource: integration(wiring, 'aws-sdk:glue:getJobRuns'),
        Arguments: { JobName: step.jobName, MaxResults: 20 },
        Output: carrying('run', following),
        Catch: catchAll(check, carrying('run', `$merge([$states.input.run, {'polls': ${count('polls')} + 1}])`)),
        Next: check,
      },
    },
  };
}
