import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { serializeJobPlan } from '../../lib/job-plan';
import { auditEvidence } from '../../lib/operations/evidence/audit';
import { reportHtml } from '../../lib/operations/stabilization/html/page';
import { stabilizationReport } from '../../lib/operations/stabilization/stabilization-report';
import { PLAN_ARGUMENT } from '../../lib/plan/glue/job-arguments';
import { VIOLATED } from '../../lib/plan/pipeline/execution';
import { planOne } from '../plan/support';
import { answering, fakeStore } from './support/fake-engine';

const TARGET = 'glue_catalog.shop_bronze.orders';
const probe = {
  task_key: 'orders',
  pending_count_sql: 'SELECT 0',
  zero_window: 1,
  sleep_between_s: 0,
  max_attempts: 1,
};
const project = planOne({ description: 'Orders.', owner: 'sales' }, { files: { 'web_shop_acceptance.yaml': probe } });

function file(name, content) {
  const path = join(dirname(project.projectFile), name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

function assembly(name, planText, NumberOfWorkers = 2) {
  const DefaultArguments = {
    [PLAN_ARGUMENT]: `s3://assets/${createHash('sha256').update(planText).digest('hex')}.json`,
  };
  const settings = { GlueVersion: '5.1', WorkerType: 'G.1X', NumberOfWorkers, Timeout: 60 };
  const Properties = { Name: project.steps[0].jobName, DefaultArguments, ...settings };
  file(`${name}/Shop.template.json`, { Resources: { Job: { Type: 'AWS::Glue::Job', Properties } } });
  return dirname(file(`${name}/manifest.json`, {}));
}

const planText = serializeJobPlan(project.steps[0].job.plan);
const run = { target_table: TARGET, status: 'SUCCESS', runtime_type: 'aws_glue' };
const HEALTHY = {
  hash_diff_candidate_rows: [run],
  'GROUP BY status': [{ status: 'SUCCESS', runs: 1 }],
  ranked: [{ task_key: 'orders', status: 'PASS' }],
  with_error_row: [{ target_table: TARGET, failed_runs: 1, with_error_row: 1, unredacted: 0 }],
  'AS total': [{ total: 7 }],
};

async function report({ origin = 'aws', rows = {}, ...inputs } = {}) {
  const tables = ['orders', 'ctrl_ingestion_runs'];
  const made = await stabilizationReport(project, {
    testResults: [file('jest.json', { numPassedTests: 3, numFailedTests: 0, success: true })],
    assembly: assembly('current', planText),
    parity: file('parity.json', { adapter: 'databricks', counts: { 'shop_bronze.orders': 7 } }),
    store: fakeStore(answering({ ...HEALTHY, ...rows }), { origin, tables }),
    checkDeployment: async () => ({ status: 'PASS', origin, summary: '', evidence: [] }),
    ...inputs,
  });
  return { ...made, ...Object.fromEntries(made.gates.map((gate) => [gate.id, gate.status])) };
}

describe('the stabilization report', () => {
  test('is final when every gate passes, the runtime gates on AWS', async () => {
    expect(await report()).toMatchObject({
      classification: 'STABLE_SUPPORTED_SURFACE',
      stable_final: true,
      next_promotion_gates: [],
    });
  });

  test.each([
    ['an emulator', { origin: 'emulator' }],
    ['local runs that were copied to AWS', { rows: { hash_diff_candidate_rows: [{ ...run, runtime_type: 'local' }] } }],
  ])('is not final on evidence from %s', async (_, inputs) => {
    expect(await report(inputs)).toMatchObject({
      G3: 'PASS',
      classification: 'RELEASE_CANDIDATE',
      supported_surface_ready: false,
      stable_final: false,
      real_validation_projects: [{ status: 'NOT_RUN' }],
    });
  });

  test('passes no gate that it had no evidence for', async () => {
    const { gates, classification } = await stabilizationReport(project);

    expect(gates.map(({ status }) => status)).toEqual([...Array(6).fill('NOT_RUN'), 'REVIEW_REQUIRED', 'PASS', 'PASS']);
    expect(classification).toBe('NOT_VALIDATED');
  });

  test('gives the reason when evidence cannot be read', async () => {
    const { gates } = await report({ store: fakeStore(() => Promise.reject(new Error('Sign in.'))) });

    expect(gates[5]).toMatchObject({ status: 'NOT_RUN', origin: null, summary: 'Sign in.' });
  });

  test('is demoted by a violated acceptance contract', async () => {
    const rows = { ranked: [{ task_key: 'orders', status: VIOLATED }] };

    expect(await report({ rows })).toMatchObject({ G3: 'FAIL', classification: VIOLATED, release_candidate: false });
  });

  test.each([
    [
      'G0',
      'FAIL',
      () => ({ testResults: [file('a.xml', '<testsuite><testcase/><testcase><failure/></testcase></testsuite>')] }),
    ],
    [
      'G0',
      'PASS',
      () => ({ testResults: [file('b.xml', '<testsuites><testsuite><testcase name="x"/></testsuite></testsuites>')] }),
    ],
    [
      'G0',
      'NOT_RUN',
      () => ({ testResults: [file('c.xml', '<testsuite><testcase><skipped/></testcase></testsuite>')] }),
    ],
    ['G0', 'FAIL', () => ({ testResults: [file('d.json', { numPassedTests: 1, numFailedTests: 0, success: false })] })],
    ['G1', 'FAIL', () => ({ assembly: assembly('older', 'an earlier plan') })],
    ['G1', 'FAIL', () => ({ assembly: assembly('larger', planText, 9) })],
    ['G3', 'FAIL', () => ({ rows: { hash_diff_candidate_rows: [{ ...run, status: 'FAILED' }, run] } })],
    ['G3', 'NOT_RUN', () => ({ rows: { ranked: [] } })],
    ['G4', 'FAIL', () => ({ rows: { with_error_row: [{ ...HEALTHY.with_error_row[0], unredacted: 1 }] } })],
    ['G4', 'NOT_RUN', () => ({ rows: { with_error_row: [] } })],
    ['G5', 'NOT_RUN', () => ({ rows: { hash_diff_candidate_rows: [] } })],
    ['G5', 'FAIL', () => ({ rows: { 'AS run_rows': [{ run_id: 'twice' }] } })],
    ['G6', 'FAIL', () => ({ rows: { 'AS total': [{ total: 6 }] } })],
    ['G6', 'REVIEW_REQUIRED', () => ({ parity: file('none.yaml', 'adapter: x\ncounts: {}') })],
  ])('case %#: %s is %s', async (gate, status, inputs) => {
    expect(await report(inputs())).toMatchObject({ [gate]: status, stable_final: status === 'PASS' });
  });

  test.each([
    [() => ({ testResults: ['nowhere.xml'] }), "nowhere.xml can't be read (there is no such file)"],
    [
      () => ({ testResults: [file('cut.xml', '<testsuite><testcase>')] }),
      'it should be a JUnit XML or jest JSON report',
    ],
    [() => ({ parity: file('typo.json', { adapter: 'x', counts: { order: 1 } }) }), "Did you mean 'orders'?"],
    [() => ({ assembly: dirname(project.projectFile) }), 'is not the output of `cdk synth`'],
  ])('bad input %# is refused', (inputs, message) => expect(report(inputs())).rejects.toThrow(message));

  test("as HTML loads nothing, and shows users' text as text", async () => {
    const page = reportHtml(
      await report({ rows: { failed_checks: [{ target_table: TARGET, rule_name: '<script src="x">' }] } }),
    );

    expect(page).toContain('&#60;script src=&#34;x&#34;&#62;');
    expect(page).not.toMatch(/<(script|link|img)|https?:/);
  });
});

describe('the audit', () => {
  const check = async (name, rows, options) =>
    (await auditEvidence(fakeStore(answering(rows)), options)).reconciliation.find((each) => each.name === name);
  const platformRuns = async () => [
    { run_id: 'recorded', ended: true },
    { run_id: 'killed', ended: true },
    { run_id: 'running', ended: false },
  ];

  test('fails when there is no evidence at all', async () => {
    expect((await auditEvidence(fakeStore())).status).toBe('FAIL');
  });

  test('finds a Glue run that ended without evidence', async () => {
    const rows = { 'SELECT run_id FROM': [{ run_id: 'recorded' }] };

    expect(await check('glue_runs_have_evidence', rows, { platformRuns })).toMatchObject({
      status: 'FAIL',
      rows: [{ run_id: 'killed' }],
    });
  });

  test('does not blame a run that is still writing its evidence', async () => {
    expect(await check('details_have_runs', { found_in: [{ run_id: 'running' }] }, { platformRuns })).toMatchObject({
      status: 'PASS',
    });
  });

  test.each([
    ['2026-03-01T11:00:00Z', 'PASS'],
    ['2026-03-01T10:59:59Z', 'FAIL'],
    [null, 'FAIL'],
  ])('at noon, a table with a limit of an hour that was refreshed at %s gives %s', async (refreshed_at, status) => {
    const options = {
      plan: planOne({ operations: { freshness_sla_minutes: 60 } }),
      now: new Date('2026-03-01T12:00:00Z'),
    };

    expect(
      await check('tables_are_fresh', { refreshed_at: [{ target_table: TARGET, refreshed_at }] }, options),
    ).toMatchObject({ status });
  });
});
