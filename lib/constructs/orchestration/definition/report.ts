import { EXECUTION_ERRORS, REPORT_STATE, VIOLATED } from '../../../plan/pipeline/execution';
import { type Flow, jsonata, OUTCOMES } from './asl';

const DECIDE = 'All steps passed?';
const SUCCEED = 'Pipeline succeeded';
const FAIL = 'Pipeline failed';

/** Step Functions takes a cause of 32,768 characters. */
const LONGEST_CAUSE = 32_000;

/** Looks names up in an object: searching a list for each would take a large project past the second that JSONata has. */
const REPORT = `(
  $wanted := $merge([$map($chosen, function($name) { {$name: true} })]);
  $steps := [$filter(${OUTCOMES}, function($step) { $exists($lookup($wanted, $step.name)) })];
  $status := $exists($steps[status='${VIOLATED}']) ? '${VIOLATED}'
    : $exists($steps[status='FAILED' and $not($lenient and expected=true)]) ? 'FAILED' : 'SUCCESS';
  {'status': $status, 'steps': $steps, 'remaining': $status!='SUCCESS' ? [$steps[status!='SUCCESS'].name]})`;

/** Without `remaining`, a resumed execution starts every step again, and the jobs see what is already loaded. */
const CAUSE = `(
  $report := $states.input;
  $failures := [$report.steps[status in ['FAILED','${VIOLATED}']]];
  $short := {'status': $report.status, 'steps': [$failures[[0..19]]], 'truncated': true};
  [$string($report), $string($merge([$short, {'remaining': $report.remaining}])), $string($short)]
    ~> $filter(function($text) { $length($text) <= ${LONGEST_CAUSE} }))[0]`;

/** Ends the execution with an `ExecutionReport`, after every branch has finished. */
export const REPORT_FLOW: Flow = {
  StartAt: REPORT_STATE,
  States: {
    [REPORT_STATE]: { Type: 'Pass', Output: jsonata(REPORT), Next: DECIDE },
    [DECIDE]: {
      Type: 'Choice',
      Choices: [{ Condition: jsonata("$states.input.status='SUCCESS'"), Next: SUCCEED }],
      Default: FAIL,
    },
    [SUCCEED]: { Type: 'Succeed' },
    [FAIL]: {
      Type: 'Fail',
      Error: jsonata(
        `$states.input.status='FAILED' ? '${EXECUTION_ERRORS.stepFailed}' : '${EXECUTION_ERRORS.violated}'`,
      ),
      Cause: jsonata(CAUSE),
    },
  },
};
