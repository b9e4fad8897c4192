import { batchEvents } from '../../../lib/constructs/orchestration/definition/step';
import { EVIDENCE_TABLES } from '../../../lib/evidence';
import { Cloud, define, probe, statuses, step } from './support/cloud';
import { StatesError } from './support/interpreter';

const pending = (value) => [['pending'], [value]];

async function probed(answers, fields = {}, world = {}) {
  const cloud = new Cloud(define([step('orders', [], probe(fields)), step('revenue', ['orders'])]));
  Object.assign(cloud, { answers }, world);
  const execution = await cloud.run();
  return { cloud, execution, outcome: execution.report.steps[0] };
}

test('consecutive zeros pass, and the verdict is in the output and the evidence', async () => {
  const { cloud, execution, outcome } = await probed([7, 0, 3, 0, 0].map(pending));

  expect(statuses(execution)).toEqual({ orders: 'SUCCESS', revenue: 'SUCCESS' });
  expect(outcome.acceptance).toEqual({
    task_key: 'orders',
    status: 'PASS',
    windows_observed: 2,
    attempts: 5,
    last_pending: 0,
    converged_at: '2026-01-01T00:03:00Z',
  });
  const columns = EVIDENCE_TABLES.ctrl_ingestion_acceptance.columns.map(({ name }) => name).join(', ');
  expect(cloud.queries.slice(5)).toEqual([
    expect.stringMatching(/^CREATE TABLE IF NOT EXISTS `ops`.`ctrl_ingestion_acceptance`/),
    `INSERT INTO "ops"."ctrl_ingestion_acceptance" (${columns}) VALUES ('orders:${cloud.runs[0].Id}', ` +
      `'${execution.ExecutionArn}', 'orders', 'glue_catalog.shop.orders', 'PASS', 2, 5, TRY_CAST(0 AS bigint), ` +
      "TIMESTAMP '2026-01-01 00:03:00', TIMESTAMP '2026-01-01 00:03:00', 'contractforge-cdk', 1)",
  ]);
  expect(cloud.alerts).toEqual([]);
});

test('a violation holds back dependants, fails the execution and alerts with the runbook', async () => {
  const jobs = { orders: { runbook: 'https://example.com/orders' } };
  const { cloud, execution, outcome } = await probed(
    [0, 4, 0, 9, 0].map(pending),
    { description: "Lag's gone" },
    { jobs },
  );

  expect(execution.Error).toBe('ContractForge.AcceptanceContractViolated');
  expect(execution.report.status).toBe('ACCEPTANCE_CONTRACT_VIOLATED');
  expect(statuses(execution)).toEqual({ orders: 'ACCEPTANCE_CONTRACT_VIOLATED', revenue: 'SKIPPED' });
  expect(outcome.acceptance).toMatchObject({ windows_observed: 1, attempts: 5, converged_at: null });
  expect(cloud.queries.at(-1)).toContain("'ACCEPTANCE_CONTRACT_VIOLATED', 1, 5, TRY_CAST(0 AS bigint), NULL, ");
  expect(cloud.alerts).toHaveLength(1);
  expect(cloud.alerts[0].Message.split('\n')).toEqual([
    'orders: acceptance contract violated',
    '',
    'Contract: orders',
    'Runbook: https://example.com/orders',
    "Expected: Lag's gone",
    'Probes: 5, ending with 1 of 2 zeros in a row',
    'Last answer: 0',
    `Execution: ${execution.ExecutionArn}`,
  ]);
});

test.each([
  ['NULL', pending(null)],
  ['no row', [['pending']]],
  ['two rows', [['pending'], [0], [5]]],
  ['text', pending('none')],
  ['the empty string', pending('')],
  ['a fraction', pending('0.5')],
  ['a negative number', pending(-1)],
  [
    'a zero beside a pending column that is not',
    [
      ['seen', 'Pending'],
      [0, 3],
    ],
  ],
  ['a passing query error', 'TABLE_NOT_FOUND: line 1:15'],
  ['throttling', new StatesError('Athena.TooManyRequestsException', 'Rate exceeded')],
])('%s resets the count', async (_, answer) => {
  const { outcome, cloud } = await probed([pending(0), answer, pending(0), answer], {
    maxAttempts: 4,
    sql: "SELECT 'SYNTAX_ERROR'",
  });

  expect(outcome.acceptance).toMatchObject({
    status: 'ACCEPTANCE_CONTRACT_VIOLATED',
    windows_observed: 0,
    attempts: 4,
  });
  expect(cloud.alerts[0].Message).toContain('Runbook: none given');
});

test.each([
  [
    'the first column, when none is named pending',
    [
      ['lag', 'other'],
      [0, 3],
    ],
  ],
  [
    'the pending column, wherever it is',
    [
      ['seen', 'pending'],
      [null, 0],
    ],
  ],
  ['a decimal', pending('0.00')],
])('%s can be the zero', async (_, answer) => {
  const { outcome } = await probed([answer], { zeroWindow: 1, maxAttempts: 1 });
  expect(outcome.acceptance.status).toBe('PASS');
});

test.each([
  new StatesError('Athena.InvalidRequestException', "line 1:8: mismatched input 'FORM'"),
  "COLUMN_NOT_FOUND: line 1:8: Column 'lag' cannot be resolved",
])('a query that can never work fails at once', async (answer) => {
  const { cloud, outcome } = await probed([answer]);

  expect(outcome).toMatchObject({ status: 'FAILED', error: expect.stringMatching(/cannot run: .*line 1:8/) });
  expect(cloud.queries).toHaveLength(1);
});

test('a fraction is not recorded as zero', async () => {
  const { cloud } = await probed([pending('0.25')], { zeroWindow: 1, maxAttempts: 1 });
  expect(cloud.queries.at(-1)).toContain('TRY_CAST(1 AS bigint)');
});

test('nothing is probed after a run that failed', async () => {
  const { cloud, outcome } = await probed([], {}, { jobs: { orders: { endings: ['FAILED'] } } });

  expect(outcome).toMatchObject({ status: 'FAILED', error: 'orders broke' });
  expect(cloud.queries).toEqual([]);
});

test('a pass that could not be recorded fails the step', async () => {
  const { outcome } = await probed([], {}, { failsToWrite: true });
  expect(outcome).toMatchObject({
    status: 'FAILED',
    error: expect.stringContaining('could not be recorded'),
    acceptance: { status: 'PASS' },
  });
});

test("a step's history stays within what is budgeted for it", async () => {
  const only = step('orders', [], probe({ maxAttempts: 50 }));
  const idle = await new Cloud(define([step('orders')])).run();
  const cloud = Object.assign(new Cloud(define([only])), {
    answers: Array(50).fill(pending(1)),
    jobs: { orders: { refusals: Array(20).fill('Glue.ThrottlingException') } },
    failsToWrite: true,
  });
  const { events, report } = await cloud.run();

  expect(report.steps[0].acceptance.attempts).toBe(50);
  expect(events - idle.events).toBeLessThan(batchEvents({ steps: [only] }));
});
