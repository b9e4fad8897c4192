import { runStateMachine, startGlueJob } from '../../../lib/operations';
import { runDirect } from '../../../lib/operations/run/run-direct';
import { EXECUTION_ERRORS, REPORT_STATE, VIOLATED } from '../../../lib/plan/pipeline/execution';
import { contract, plan } from '../../plan/support';
import { ACCOUNT, inTurn, ServiceError } from '../support/fake-aws';
import { fakeStore } from '../support/fake-engine';

const project = plan({
  contracts: { a: contract('a'), b: contract('b') },
  steps: { b: { depends_on: ['a'], expected_result: 'failed' } },
});
const JOB_A = 'contractforge_shop_bronze_a';
const state = (JobRunState, ErrorMessage?) => ({ JobRun: { JobRunState, ErrorMessage } });
const noInput = () =>
  fakeStore(() => [{ run_id: `${JOB_A}:jr_1`, status: 'SKIPPED', skip_reason: 'no_new_input', rows_read: 0 }]);

export function runTests(aws) {
  describe('directly', () => {
    test('waits for a busy job, passes one ancestry, and takes counts from the evidence', async () => {
      aws.handlers.StartJobRun = inTurn(
        new ServiceError('ConcurrentRunsExceededException'),
        { JobRunId: 'jr_1' },
        { JobRunId: 'jr_2' },
      );
      aws.handlers.GetJobRun = inTurn(state('RUNNING'), state('SUCCEEDED'), state('TIMEOUT'));
      const run = await runDirect(project, aws.session(), noInput());

      expect(run.steps).toMatchObject([
        { name: 'a', status: 'SKIPPED', skip_reason: 'no_new_input', rows_read: 0 },
        { name: 'b', status: 'FAILED', error_message: 'The run ended as TIMEOUT.' },
      ]);
      expect(aws.inputs('StartJobRun').map(({ Arguments }) => Arguments['--CONTRACTFORGE_MASTER_RUN_ID'])).toEqual(
        Array(3).fill(run.master_run_id),
      );
    });

    test('takes a start that the SDK repeated for the run that it is, so nothing loads twice', async () => {
      const Arguments = { '--CONTRACTFORGE_MASTER_RUN_ID': 'mine' };
      aws.handlers.StartJobRun = inTurn(
        new ServiceError('RequestTimeout'),
        new ServiceError('ConcurrentRunsExceededException'),
      );
      aws.handlers.GetJobRuns = () => ({ JobRuns: [{ Id: 'jr_1', JobRunState: 'RUNNING', Arguments }] });

      expect(await startGlueJob(aws.session(), 'job', Arguments)).toBe('jr_1');
    });

    test('gives up on a busy job when the wait budget is spent', async () => {
      aws.handlers.StartJobRun = inTurn(new ServiceError('ConcurrentRunsExceededException'));

      await expect(startGlueJob(aws.session({ maxWaitSeconds: 0 }), 'job')).rejects.toThrow('still waiting to start');
    });

    test('a run that outlasts the wait fails its step, and its dependant does not start', async () => {
      Object.assign(aws.handlers, { StartJobRun: () => ({ JobRunId: 'jr_1' }), GetJobRun: () => state('RUNNING') });
      const run = await runDirect(project, aws.session({ maxWaitSeconds: 0 }), fakeStore());

      expect(run.steps[0]).toMatchObject({
        status: 'FAILED',
        error_message: expect.stringMatching(/jr_1.*still RUNNING/),
      });
      expect(aws.inputs('StartJobRun')).toHaveLength(1);
    });

    test('evidence that cannot be read does not hide the outcome', async () => {
      Object.assign(aws.handlers, { StartJobRun: () => ({ JobRunId: 'jr_1' }), GetJobRun: () => state('SUCCEEDED') });
      const onProgress = jest.fn();
      const run = await runDirect(project, aws.session(), fakeStore(inTurn(new Error('Denied.'))), {
        steps: ['a'],
        onProgress,
      });

      expect(run).toMatchObject({ status: 'SUCCESS', steps: [{ rows_read: null }] });
      expect(onProgress).toHaveBeenCalledWith('warning: row counts are left out. Denied.');
    });
  });

  describe('through the state machine', () => {
    const execute = (ended, options?) => {
      aws.handlers.StartExecution = () => ({ executionArn: 'arn:execution' });
      aws.handlers.DescribeExecution = inTurn({ status: 'RUNNING' }, { executionArn: 'arn:execution', ...ended });
      return runStateMachine(project, aws.session(), noInput(), options);
    };

    test('finds the machine by name, starts no job itself, and reads the report', async () => {
      const steps = [
        { name: 'a', status: 'SUCCESS', job_run_id: 'jr_1' },
        { name: 'b', status: 'FAILED', job_run_id: 'jr_2', expected: true },
      ];
      const options = { steps: ['a', 'b'], acceptExpectedFailures: true };
      const run = await execute({ status: 'SUCCEEDED', output: JSON.stringify({ status: 'SUCCESS', steps }) }, options);

      expect(run).toMatchObject({ status: 'SUCCESS', steps: [{ status: 'SKIPPED' }, { status: 'EXPECTED_FAILURE' }] });
      expect(aws.inputs('StartExecution')).toMatchObject([
        {
          stateMachineArn: `arn:aws:states:eu-west-1:${ACCOUNT}:stateMachine:web_shop`,
          input: '{"steps":["a","b"],"accept_expected_failures":true}',
        },
      ]);
    });

    test('fetches a truncated report from the history', async () => {
      const output = JSON.stringify({
        status: VIOLATED,
        steps: [{ name: 'a', status: VIOLATED, acceptance: { attempts: 3 } }],
      });
      aws.handlers.GetExecutionHistory = inTurn(
        { events: [{}], nextToken: 'next' },
        { events: [{ stateExitedEventDetails: { name: REPORT_STATE, output } }] },
      );
      const cause = JSON.stringify({ status: VIOLATED, steps: [], truncated: true });

      expect(await execute({ status: 'FAILED', error: EXECUTION_ERRORS.violated, cause })).toMatchObject({
        status: VIOLATED,
        acceptance: [{ attempts: 3 }],
      });
    });

    test.each([
      [{ status: 'ABORTED' }, 'ended as ABORTED'],
      [{ status: 'FAILED', error: EXECUTION_ERRORS.invalidInput, cause: 'No such step' }, 'No such step'],
      [
        { status: 'SUCCEEDED', output: '{"status":"SKIPPED","skip_reason":"already_running"}' },
        'ran nothing (already_running)',
      ],
    ])('is no success when it ends as %j', (ended, message) => expect(execute(ended)).rejects.toThrow(message));
  });
}
