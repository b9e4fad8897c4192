import { ANCESTRY_ARGUMENTS, EXECUTION_ERRORS } from '../../../plan/pipeline/execution';
import { CAUGHT, catchAll, type Flow, integration, jsonata, parsed, quoteAll, retry, type Wiring } from './asl';

const RESUMING = 'Resuming an execution?';
const READ_EARLIER = 'Read the earlier execution';
const CHOOSE = 'Choose the steps';
const CHECK = 'Input valid?';
const REFUSE = 'Input refused';

const EXECUTION = '$states.context.Execution.Id';

const EARLIER_ARN = `(
  $named := $string($states.input.resume);
  $contains($named, ':') ? $named
    : $replace($states.context.StateMachine.Id, ':stateMachine:', ':execution:') & ':' & $named)`;

/**
 * The earlier execution's input, narrowed to what it left undone, under whatever this one's input says. If that was a
 * resume too, its `resume` comes along and leads to the first execution, whose ARN names the run group.
 */
const INHERITED = `(
  $earlier := $states.result;
  $reported := $earlier.Error in ${quoteAll([EXECUTION_ERRORS.stepFailed, EXECUTION_ERRORS.violated])};
  $earlier.Status in ['FAILED','ABORTED','TIMED_OUT'] and $not($earlier.Error='${EXECUTION_ERRORS.invalidInput}')
    ? $merge([
        ${parsed('$earlier.Input')},
        {'steps': $reported ? ${parsed('$earlier.Cause')}.remaining},
        $sift($states.input, function($value, $key) { $key!='resume' }),
        {'run_group_id': $earlier.ExecutionArn}])
    : {'problem': 'Cannot resume ' & $earlier.ExecutionArn & ': it ' &
        ($earlier.Status='FAILED' ? 'refused its input' : 'is ' & $earlier.Status) & '. Start a new execution.'})`;

/**
 * Reads an execution's input into four variables: `$chosen` (step names), `$ancestry` (job arguments), `$lenient`
 * (whether expected failures pass) and `$force`. Other fields are ignored, so that any event can start the pipeline.
 */
export function requestFlow(steps: readonly string[], next: string, wiring: Wiring): Flow {
  const problem = `(
    $unknown := $filter($chosen, function($name) { $not($name in $known) });
    $exists($states.input.problem) ? $states.input.problem
    : $exists($states.input.step) ? 'The input has no field named step. Did you mean steps?'
    : $count($chosen)=0 ? 'steps is empty. Leave it out to run every step.'
    : $count($unknown)>0 ? 'steps names what this pipeline does not have: ' & $substring($string([$unknown]), 0, 2000)
    : '')`;
  return {
    StartAt: RESUMING,
    States: {
      [RESUMING]: {
        Type: 'Choice',
        Choices: [{ Condition: jsonata('$exists($states.input.resume)'), Next: READ_EARLIER }],
        Assign: { known: steps },
        Default: CHOOSE,
      },
      [READ_EARLIER]: {
        Type: 'Task',
        Resource: integration(wiring, 'aws-sdk:sfn:describeExecution'),
        Arguments: { ExecutionArn: jsonata(EARLIER_ARN) },
        Retry: retry(['Sfn.SfnException'], 3),
        Output: jsonata(INHERITED),
        Catch: catchAll(RESUMING, { problem: jsonata(`'Cannot read the execution to resume. ' & ${CAUGHT}`) }),
        Next: RESUMING,
      },
      [CHOOSE]: {
        Type: 'Pass',
        Assign: {
          chosen: jsonata('$exists($states.input.steps) ? [$states.input.steps] : $known'),
          lenient: jsonata('$not($states.input.accept_expected_failures=false)'),
          force: jsonata('$states.input.force=true'),
          ancestry: {
            [ANCESTRY_ARGUMENTS.master_job_id]: jsonata('$states.context.StateMachine.Id'),
            [ANCESTRY_ARGUMENTS.master_run_id]: jsonata(EXECUTION),
            [ANCESTRY_ARGUMENTS.parent_run_id]: jsonata(EXECUTION),
            [ANCESTRY_ARGUMENTS.run_group_id]: jsonata(
              `$exists($states.context.Execution.Input.resume) ? '' & $states.input.run_group_id : ${EXECUTION}`,
            ),
          },
        },
        Next: CHECK,
      },
      [CHECK]: {
        Type: 'Choice',
        Choices: [{ Condition: jsonata(`${problem}!=''`), Next: REFUSE }],
        Default: next,
      },
      [REFUSE]: { Type: 'Fail', Error: EXECUTION_ERRORS.invalidInput, Cause: jsonata(problem) },
    },
  };
}
