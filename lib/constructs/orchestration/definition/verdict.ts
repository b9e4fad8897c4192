import { ATHENA, CTRL_SCHEMA_VERSION, evidenceTableDdl, FRAMEWORK } from '../../../evidence';
import { ALERTS_ARGUMENT } from '../../../plan/pipeline/alert-settings';
import { ANCESTRY_ARGUMENTS, VIOLATED } from '../../../plan/pipeline/execution';
import type { State } from './asl';
import {
  CAUGHT,
  carrying,
  catchAll,
  type Flow,
  integration,
  jsonata,
  plain,
  quote,
  retry,
  stateName,
  type Wiring,
} from './asl';
import { type PipelineStep, runOf, type VerdictRecord } from './pipeline-step';

export const VERDICT_TABLE = 'ctrl_ingestion_acceptance';

type Acceptance = NonNullable<PipelineStep['acceptance']>;

const RETRIES = 4;

/** Four tasks that may each be retried, and the states between them. */
export const VERDICT_EVENTS = 4 * (6 + 4 * RETRIES) + 6;

/** Settles the verdict of a finished probe, records it in the evidence, and alerts on a violation. */
export function verdictFlow(step: PipelineStep, acceptance: Acceptance, next: string, wiring: Wiring): Flow {
  const settle = stateName(step.name, 'verdict');
  const create = stateName(step.name, 'ensure table');
  const insert = stateName(step.name, 'record verdict');
  const decide = stateName(step.name, 'violated?');
  const runbook = stateName(step.name, 'read runbook');
  const alert = stateName(step.name, 'alert');
  const own = step.sharedJob === undefined ? '' : `[contract=${quote(step.name)}]`;
  const unchanged = jsonata('$states.input');
  const { database, location } = acceptance.record;
  const athena = (sql: string, then: string): State => ({
    Type: 'Task',
    Resource: integration(wiring, 'athena:startQueryExecution.sync'),
    Arguments: { QueryString: sql, WorkGroup: wiring.workgroup },
    // Steps that finish together race to create the table and to commit to it.
    Retry: retry(['States.TaskFailed'], RETRIES),
    Output: unchanged,
    Catch: catchAll(decide, carrying('fault', `'The verdict could not be recorded: ' & ${CAUGHT}`)),
    Next: then,
  });
  return {
    StartAt: settle,
    States: {
      [settle]: { Type: 'Pass', Output: carrying('verdict', verdict(step.name, acceptance)), Next: create },
      [create]: athena(plain(wiring.fill(evidenceTableDdl(database, location, VERDICT_TABLE))), insert),
      [insert]: athena(jsonata(insertion(step, acceptance.record)), decide),
      [decide]: {
        Type: 'Choice',
        Choices: [{ Condition: jsonata(`$states.input.verdict.status='${VIOLATED}'`), Next: runbook }],
        Default: next,
      },
      // The runbook is read from the job, so that editing it doesn't change this definition.
      [runbook]: {
        Type: 'Task',
        Resource: integration(wiring, 'aws-sdk:glue:getJob'),
        Arguments: { JobName: step.jobName },
        Retry: retry(['States.TaskFailed'], RETRIES),
        Output: carrying(
          'runbook',
          `$parse($base64decode($states.result.Job.DefaultArguments.\`${ALERTS_ARGUMENT}\`))${own}.runbook`,
        ),
        Catch: catchAll(alert, unchanged),
        Next: alert,
      },
      [alert]: {
        Type: 'Task',
        Resource: integration(wiring, 'sns:publish'),
        Arguments: { TopicArn: wiring.alertTopicArn, ...notice(step.name, acceptance) },
        Retry: retry(['States.TaskFailed'], RETRIES),
        Output: unchanged,
        Catch: catchAll(next, unchanged),
        Next: next,
      },
    },
  };
}

function verdict(step: string, { zeroWindow }: Acceptance): string {
  return `($probe := $states.input.probe; $passed := $probe.zeros >= ${zeroWindow}; {
    'task_key': ${quote(step)}, 'status': $passed ? 'PASS' : '${VIOLATED}', 'windows_observed': $probe.zeros,
    'attempts': $probe.attempts, 'last_pending': $probe.pending,
    'converged_at': $passed ? $substring($now(), 0, 19) & 'Z' : null})`;
}

/** `last_pending` is rounded away from zero, so that a fraction is never recorded as nothing pending. */
function insertion(step: PipelineStep, { database, targetTable }: VerdictRecord): string {
  const fixed = (text: string) => quote(ATHENA.literal(text));
  const values = {
    run_id: `$text(${quote(`${step.id}:`)} & (${runOf(step)}).Id)`,
    master_run_id: `$text($ancestry.\`${ANCESTRY_ARGUMENTS.master_run_id}\`)`,
    task_key: fixed(step.name),
    target_table: fixed(targetTable),
    status: '$text($verdict.status)',
    windows_observed: '$string($verdict.windows_observed)',
    attempts: '$string($verdict.attempts)',
    last_pending: "'TRY_CAST(' & $string($whole($verdict.last_pending)) & ' AS bigint)'",
    converged_at_utc: "$verdict.converged_at=null ? 'NULL' : $time($verdict.converged_at)",
    checked_at_utc: '$time($now())',
    framework_version: fixed(FRAMEWORK),
    ctrl_schema_version: quote(String(CTRL_SCHEMA_VERSION)),
  };
  const head = `INSERT INTO ${ATHENA.table(database, VERDICT_TABLE)} (${Object.keys(values).join(', ')}) VALUES (`;
  return `(
    $verdict := $states.input.verdict;
    $text := function($value) { "'" & $replace($value, "'", "''") & "'" };
    $whole := function($n) { $n=null ? null : $n < 0 ? $floor($n) : $ceil($n) };
    $time := function($iso) { 'TIMESTAMP ' & $text($replace($substring($iso, 0, 19), 'T', ' ')) };
    ${quote(head)} & $join([${Object.values(values).join(', ')}], ', ') & ')')`;
}

/** The same layout and attributes as the alerts that the runner's `alerts` package sends. */
function notice(step: string, { description, zeroWindow }: Acceptance): object {
  const summary = `${step}: acceptance contract violated`;
  const lines = [
    quote(`${summary}\n\nContract: ${step}`),
    "'Runbook: ' & [$states.input.runbook, 'none given'][0]",
    ...(description ? [quote(`Expected: ${description}`)] : []),
    `'Probes: ' & $probe.attempts & ', ending with ' & $probe.zeros & ' of ${zeroWindow} zeros in a row'`,
    "'Last answer: ' & [$probe.error, $string($probe.pending)][0]",
    "'Execution: ' & $states.context.Execution.Id",
  ];
  return {
    Subject: plain(summary.replace(/[^ -~]/g, '?').slice(0, 99)),
    Message: jsonata(`($probe := $states.input.probe; $join([${lines.join(', ')}], '\\n'))`),
    MessageAttributes: {
      kind: { DataType: 'String', StringValue: 'acceptance' },
      contract: { DataType: 'String', StringValue: plain(step) },
    },
  };
}
