import { PERMANENT_PROBE_ERRORS } from '../../../plan/pipeline/execution';
import type { AcceptancePlan } from '../../../plan/project-plan';
import {
  CAUGHT,
  CAUGHT_DETAIL,
  carrying,
  catchAll,
  type Flow,
  integration,
  jsonata,
  plain,
  stateName,
  type Wiring,
} from './asl';
import { type PipelineStep, runOf } from './pipeline-step';
import { VERDICT_EVENTS, verdictFlow } from './verdict';

/** A query (6), its result (5), the decision (2) and the wait (2). */
export const EVENTS_PER_PROBE = 15;

/** Longer than Athena lets a query run, whatever the account's quota. */
const QUERY_TIMEOUT_SECONDS = 5 * 3600;

const PROBE = '$states.input.probe';

/** The column `pending`, else the first. The first row is the header, and a NULL has no `VarCharValue`. */
const ANSWER = `(
  $rows := $states.result.ResultSet.Rows;
  $named := $map($rows[0].Data, function($cell, $i) { $lowercase($cell.VarCharValue)='pending' ? $i });
  $column := $append($named, 0)[0];
  $text := $count($rows)=2 ? $rows[1].Data[$column].VarCharValue;
  $contains($text, /^-?[0-9]+([.][0-9]+)?(E-?[0-9]+)?$/) ? $number($text) : null)`;

/** Only the reason is matched: the rest of a failed query's description holds the user's SQL. */
const REASON = `[${CAUGHT_DETAIL}.QueryExecution.Status.StateChangeReason, ${CAUGHT}][0]`;

export function acceptanceEvents({ maxAttempts }: AcceptancePlan): number {
  return EVENTS_PER_PROBE * maxAttempts + VERDICT_EVENTS;
}

/**
 * Probes after a run that succeeded, until `zeroWindow` answers in a row are zero or the attempts are used up. It
 * leaves `verdict` in the output, and `fault` when the probe is broken or the verdict could not be recorded.
 */
export function acceptanceFlow(
  step: PipelineStep,
  acceptance: NonNullable<PipelineStep['acceptance']>,
  next: string,
  wiring: Wiring,
): Flow {
  const entry = stateName(step.name, 'loaded?');
  const query = stateName(step.name, 'probe');
  const read = stateName(step.name, 'read probe');
  const decide = stateName(step.name, 'converged?');
  const wait = stateName(step.name, 'await probe');
  const verdict = verdictFlow(step, acceptance, next, wiring);
  const unanswered = catchAll(
    decide,
    carrying('probe', `{'attempts': ${PROBE}.attempts + 1, 'zeros': 0, 'pending': null, 'error': ${REASON}}`),
  );
  return {
    StartAt: entry,
    States: {
      [entry]: {
        Type: 'Choice',
        Choices: [
          {
            Condition: jsonata(`(${runOf(step)}).JobRunState='SUCCEEDED'`),
            Output: carrying('probe', "{'attempts': 0, 'zeros': 0}"),
            Next: query,
          },
        ],
        Default: next,
      },
      [query]: {
        Type: 'Task',
        Resource: integration(wiring, 'athena:startQueryExecution.sync'),
        Arguments: { QueryString: plain(wiring.fill(acceptance.sql)), WorkGroup: wiring.workgroup },
        TimeoutSeconds: QUERY_TIMEOUT_SECONDS,
        Output: carrying('query', '$states.result.QueryExecution.QueryExecutionId'),
        Catch: unanswered,
        Next: read,
      },
      [read]: {
        Type: 'Task',
        Resource: integration(wiring, 'athena:getQueryResults'),
        Arguments: { QueryExecutionId: jsonata('$states.input.query'), MaxResults: 3 },
        Output: carrying(
          'probe',
          `($pending := ${ANSWER};
          {'attempts': ${PROBE}.attempts + 1, 'zeros': $pending=0 ? ${PROBE}.zeros + 1 : 0, 'pending': $pending})`,
        ),
        Catch: unanswered,
        Next: decide,
      },
      [decide]: {
        Type: 'Choice',
        Choices: [
          {
            Condition: jsonata(`$contains('' & ${PROBE}.error, ${PERMANENT_PROBE_ERRORS})`),
            Output: carrying('fault', `'The acceptance query cannot run: ' & ${PROBE}.error`),
            Next: next,
          },
          {
            Condition: jsonata(
              `${PROBE}.zeros >= ${acceptance.zeroWindow} or ${PROBE}.attempts >= ${acceptance.maxAttempts}`,
            ),
            Next: verdict.StartAt,
          },
        ],
        Default: wait,
      },
      [wait]: { Type: 'Wait', Seconds: Math.ceil(acceptance.sleepSeconds), Next: query },
      ...verdict.States,
    },
  };
}
