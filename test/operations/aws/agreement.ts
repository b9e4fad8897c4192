import { definePipeline } from '../../../lib/constructs/orchestration/definition/pipeline';
import { pipelineSteps } from '../../../lib/constructs/orchestration/pipeline-steps';
import { runDirect } from '../../../lib/operations/run/run-direct';
import { VIOLATED } from '../../../lib/plan/pipeline/execution';
import { Cloud, WIRING } from '../../constructs/orchestration/support/cloud';
import { contract, plan, withAws } from '../../plan/support';
import { fakeStore } from '../support/fake-engine';

const retrying = withAws({ glue_job: { max_retries: 2 } });
const toFail = { expected_result: 'failed' };
const PROBE = { task_key: 'a', pending_count_sql: 'SELECT 5', zero_window: 1, sleep_between_s: 0, max_attempts: 1 };

/** Step `b` depends on `a`, whose attempts end as `endings` say. A probe of `a` always finds rows pending. */
const SCENARIOS = {
  'a job that succeeds': { endings: ['SUCCEEDED'], ends: ['SUCCESS', 'SUCCESS', 'SUCCESS'] },
  'a job that fails': { endings: ['FAILED'], ends: ['FAILED', 'FAILED', 'SKIPPED'] },
  'a job that succeeds when Glue retries it': {
    fields: retrying,
    endings: ['FAILED', 'FAILED', 'SUCCEEDED'],
    ends: ['SUCCESS', 'SUCCESS', 'SUCCESS'],
  },
  'a job that fails every retry': {
    fields: retrying,
    endings: ['FAILED', 'FAILED', 'FAILED'],
    ends: ['FAILED', 'FAILED', 'SKIPPED'],
  },
  'a timeout, which Glue does not retry': {
    fields: retrying,
    endings: ['TIMEOUT'],
    ends: ['FAILED', 'FAILED', 'SKIPPED'],
  },
  'an expected failure': { step: toFail, endings: ['FAILED'], ends: ['SUCCESS', 'EXPECTED_FAILURE', 'SKIPPED'] },
  'an expected failure that times out': { step: toFail, endings: ['TIMEOUT'], ends: ['FAILED', 'FAILED', 'SKIPPED'] },
  'an expected failure that is stopped': { step: toFail, endings: ['STOPPED'], ends: ['FAILED', 'FAILED', 'SKIPPED'] },
  'a violated probe': { probed: true, endings: ['SUCCEEDED'], ends: [VIOLATED, VIOLATED, 'SKIPPED'] },
  'a dry run, which is not probed': {
    fields: { dry_run: true },
    probed: true,
    endings: ['SUCCEEDED'],
    ends: ['SUCCESS', 'SUCCESS', 'SUCCESS'],
  },
};

const projectOf = ({ fields, step, probed }) =>
  plan({
    contracts: { a: contract('a', fields), b: contract('b') },
    steps: { a: step, b: { depends_on: ['a'] } },
    files: probed && { 'web_shop_acceptance.yaml': PROBE },
  });

async function throughStateMachine(project, endings) {
  const { jobName, job } = project.steps[0];
  const cloud = new Cloud(definePipeline(project.orchestration, pipelineSteps(project, {}), WIRING));
  cloud.jobs = { [jobName]: { endings: [...endings], retries: job.glue.maxRetries } };
  cloud.answers = [[['pending'], [5]]];
  const { report } = await cloud.run();
  return [report.status, ...report.steps.map(({ status, expected }) => (expected ? 'EXPECTED_FAILURE' : status))];
}

async function throughCommandLine(aws, project, endings) {
  const attempts = endings.map((JobRunState, at) => ({ Id: at ? `jr_a_attempt_${at}` : 'jr_a', JobRunState }));
  let begun = 1;
  Object.assign(aws.handlers, {
    StartJobRun: ({ JobName }) => ({ JobRunId: JobName === project.steps[0].jobName ? 'jr_a' : 'jr_b' }),
    GetJobRun: ({ RunId }) => ({ JobRun: attempts.find(({ Id }) => Id === RunId) ?? { JobRunState: 'SUCCEEDED' } }),
    GetJobRuns: () => ({ JobRuns: attempts.slice(0, ++begun).reverse() }),
  });
  const store = fakeStore((sql) => (sql === PROBE.pending_count_sql ? [{ pending: 5 }] : []));
  const run = await runDirect(project, aws.session(), store, { acceptExpectedFailures: true });
  // Only the run row tells a dry run from a load, and the state machine doesn't read it.
  return [run.status, ...run.steps.map(({ status }) => (status === 'DRY_RUN' ? 'SUCCESS' : status))];
}

export function agreementTests(aws) {
  test.each(Object.entries(SCENARIOS))('%s', async (_, { endings, ends, ...scenario }) => {
    const project = projectOf(scenario);
    expect(await throughStateMachine(project, endings)).toEqual(ends);
    expect(await throughCommandLine(aws, project, endings)).toEqual(ends);
  });
}
