import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { loadProject } from '../../lib/contract';
import { lockText } from '../../lib/local/testing/write-lock';
import { allFindings, planProject } from '../../lib/plan';
import { fingerprint, readLock } from '../../lib/plan/columns/lock';
import { readVersion } from '../../lib/plan/diff';
import { runCli } from '../cli/run-cli';
import { contract, fromSql, plan, raised, stepOf, withAws, writeProject } from './support';

const PERSONAL = { annotations: { columns: { email: { pii: { type: 'email' } } } } };
const copy = (table, column, type = 'string') => ({ type, copies: { [table]: [column] } });
const computed = (table, column, type = 'string') => ({ type, from: { [table]: [column] } });

const reads = (layer, table, query, more = {}) => contract(table, { layer, ...fromSql(query), ...more });
const CONTRACTS = {
  people: contract('people'),
  clean: reads('silver', 'clean', 'SELECT id, email, age FROM {{ table_ref:bronze.people }}'),
  report: reads('gold', 'report', 'SELECT max(age) AS oldest FROM {{ table_ref:silver.clean }}'),
  adults: reads('gold', 'adults', 'SELECT id FROM {{ table_ref:silver.clean }} WHERE age > 17'),
};
const PEOPLE = { id: copy('(source)', 'id'), email: copy('(source)', 'email'), age: copy('(source)', 'age', 'int') };
const CLEAN = { id: copy('people', 'id'), email: copy('people', 'email'), age: copy('people', 'age', 'int') };
const LOCKED = {
  people: { columns: PEOPLE },
  clean: { columns: CLEAN },
  report: { columns: { oldest: computed('clean', 'age', 'int') } },
  adults: { columns: { id: copy('clean', 'id') }, uses: { clean: ['age'] } },
};

/** A project with a current lock. */
function locked({ contracts = {}, entries = {}, ...rest } = {}) {
  const projectFile = writeProject({ contracts: { ...CONTRACTS, ...contracts }, ...rest });
  const steps = loadProject({ projectFile }).steps.map((step) => [
    step.name,
    { fingerprint: fingerprint(step), ...{ ...LOCKED, ...entries }[step.name] },
  ]);
  const lock = { format: 1, steps: Object.fromEntries(steps) };
  writeFileSync(join(dirname(projectFile), 'columns.lock.yaml'), stringify(lock, { aliasDuplicateObjects: false }));
  return projectFile;
}

function edit(projectFile, path, from, to) {
  const file = join(dirname(projectFile), path);
  writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
  return projectFile;
}

const diff = async (...projects) => JSON.parse((await runCli('diff', ...projects)).stdout);
const changeAt = ({ changes }, step, path) => changes.find((change) => change.step === step && change.path === path);

describe('planning', () => {
  test('raises nothing for a lock that is current or absent', () => {
    expect(raised(planProject({ projectFile: locked() }))).toEqual([]);
    expect(raised(plan({ contracts: CONTRACTS }))).toEqual([]);
  });

  test('warns of a lock that is older than a query, and names the step', async () => {
    const projectFile = edit(locked(), 'contracts/c1.ingestion.yaml', ', age', '');
    expect(allFindings(planProject({ projectFile }))).toMatchObject([
      { code: 'COLUMN_LOCK_STALE', severity: 'warning', message: expect.stringContaining('of clean.') },
    ]);
    const { stdout } = await runCli('diff', locked(), projectFile, '--format', 'markdown');
    expect(stdout).toContain('Some columns were not compared');
  });

  test('only warns of a lock with a merge conflict', () => {
    const projectFile = edit(locked(), 'columns.lock.yaml', 'steps:', '<<<<<<< ours\nsteps:');
    expect(planProject({ projectFile }).status).toBe('SUPPORTED_WITH_WARNINGS');
  });

  test("a parameter's value doesn't make the lock stale", () => {
    const contracts = { people: contract('people', { filter_expression: 'age > {{ parameter:least }}' }) };
    const projectFile = locked({ contracts, environment: { parameters: { least: 1 } } });
    expect(raised(planProject({ projectFile, parameters: { least: '2' } }))).toEqual([]);
  });

  test.each([
    ['unmarked', {}, {}, ['PII_NOT_MARKED source']],
    ['marked', PERSONAL, {}, []],
    ['declared impersonal', { annotations: { columns: { email: { pii: { enabled: false } } } } }, {}, []],
    ['a field of a marked struct', {}, { email: copy('people', 'email.work') }, ['PII_NOT_MARKED source']],
    ['hashed', {}, { email: computed('people', 'email') }, []],
  ])('personal data in a column that is %s', (_, fields, columns, findings) => {
    const projectFile = locked({
      contracts: { people: contract('people', PERSONAL), clean: { ...CONTRACTS.clean, ...fields } },
      entries: { clean: { columns: { ...CLEAN, ...columns } } },
    });
    expect(raised(planProject({ projectFile }))).toEqual(findings);
  });

  test("a job's lineage names the tables of its own environment", () => {
    const planned = planProject({ projectFile: locked({ aws: { name_prefix: 'dev' } }) });
    const dataset = { namespace: 'aws-glue://dev_shop_silver', name: 'dev_shop_silver.clean' };
    expect(stepOf(planned, 'report').job.plan.evidence.lineage.columns).toEqual([
      { name: 'oldest', origins: [{ ...dataset, field: 'age', copied: false }] },
    ]);
  });
});

describe('environments', () => {
  const OWN = 'contracts/prod.ingestion.yaml';
  const threeEnvironments = () =>
    writeProject({
      project: { environments: Object.fromEntries(['aws', 'dev', 'prod'].map((key) => [key, 'aws.environment.yaml'])) },
      steps: { orders: { contracts: { aws: 'contracts/c0.ingestion.yaml', prod: OWN } } },
      files: { [OWN]: contract('orders', { select_columns: ['id'] }) },
    });

  /** Writes the lock for one environment, whose step has one column. */
  function update(projectFile, environment, column) {
    const version = readVersion({ projectFile, environment });
    const orders = { fingerprint: fingerprint(version.loaded.steps[0]), columns: { [column]: { type: 'int' } } };
    const text = lockText(version, { orders }, readLock(version.loaded));
    writeFileSync(join(dirname(projectFile), 'columns.lock.yaml'), text);
  }

  /** What `aws`, `dev` and `prod` read in the lock. */
  const columnsOf = (projectFile) =>
    ['aws', 'dev', 'prod'].map((environment) => {
      const { plan: planned, steps } = readVersion({ projectFile, environment });
      return raised(planned).join() || Object.keys(steps.get('orders').locked.columns).join();
    });

  test('share the lock unless they have contracts of their own, and an update keeps the other sections', () => {
    const projectFile = threeEnvironments();
    update(projectFile, 'dev', 'shared');
    expect(columnsOf(projectFile)).toEqual(['shared', 'shared', 'COLUMN_LOCK_STALE']);
    update(projectFile, 'prod', 'own');
    expect(columnsOf(projectFile)).toEqual(['shared', 'shared', 'own']);
    update(projectFile, 'aws', 'newer');
    expect(columnsOf(projectFile)).toEqual(['newer', 'newer', 'own']);
  });

  test("a change to one's own contract makes the lock stale for it alone", () => {
    const projectFile = threeEnvironments();
    update(projectFile, 'prod', 'own');
    update(projectFile, 'aws', 'shared');
    expect(columnsOf(edit(projectFile, OWN, '- id', '- key'))).toEqual(['shared', 'shared', 'COLUMN_LOCK_STALE']);
  });
});

describe('diff', () => {
  test.each([
    ['dropped', { id: CLEAN.id, email: CLEAN.email }, null],
    ['retyped', { ...CLEAN, age: copy('people', 'age') }, 'string'],
  ])('a %s column is breaking, and its users are named', async (_, columns, after) => {
    const result = await diff(locked(), locked({ entries: { clean: { columns } } }));
    expect(result.changes).toMatchObject([
      {
        step: 'clean',
        path: 'columns.age',
        breaking: true,
        before: 'int',
        after,
        used_by: ['adults', 'report.oldest'],
      },
    ]);
  });

  test('says when the lock shows personal data coming into clear', async () => {
    const contracts = { people: contract('people', PERSONAL) };
    const entries = { clean: { columns: { ...CLEAN, email: computed('people', 'email') } } };
    const result = await diff(locked({ contracts, entries }), locked({ contracts }));
    expect(changeAt(result, 'clean', 'columns.email')).toMatchObject({
      breaking: true,
      reason: expect.stringMatching(/^Puts personal data in clear: .*people\.email/),
    });
  });

  const derive = (columns) => ({ transform: { derive: columns } });
  test.each([
    [derive({ email: 'sha2(lower(email), 256)' }), {}, true],
    [derive({ contact: 'md5(email)' }), derive({ contact: 'email' }), true],
    [{ ...derive({ email: 'left(email, 2)' }), ...PERSONAL }, PERSONAL, true],
    [fromSql('SELECT sha2(u.email, 256) AS email FROM a.b u'), fromSql('SELECT u.email FROM a.b u'), true],
    [derive({ contact: 'md5(email)' }), {}, false],
    [derive({ email: 'md5(email)' }), derive({ email: 'sha2(email, 256)' }), false],
  ])('without a lock, %j to %j puts data in clear: %s', async (before, after, inClear) => {
    const projects = [before, after].map((fields) =>
      writeProject({ contracts: { people: contract('people', fields) } }),
    );
    const { changes } = await diff(...projects);
    expect(changes.some(({ reason }) => reason.startsWith('Puts personal data in clear'))).toBe(inClear);
  });

  test('draws the changed step and what follows it', async () => {
    const changed = locked({ entries: { clean: { columns: { id: CLEAN.id } } } });
    const { stdout } = await runCli('diff', locked(), changed, '--format', 'markdown');
    const graph = /```mermaid\n(.*)\n```/s.exec(stdout)[1];
    expect([...graph.matchAll(/\["(\w+)/g)].map(([, name]) => name)).toEqual(['clean', 'adults', 'report']);
    expect(graph).toMatch(/s0\[.*:::breaking[\s\S]*s0 --> s1\n {2}s0 --> s2/);
  });
});

describe('tables and files that nothing keeps', () => {
  const renamed = { ...CONTRACTS, clean: reads('silver', 'cleaned', 'SELECT 1 AS id'), adults: contract('adults') };

  test('a table_ref that no step writes needs review, unless it is listed', () => {
    expect(plan({ contracts: renamed }).status).toBe('REVIEW_REQUIRED');
    const report = { ...CONTRACTS.report, ...withAws({ reads: ['shop_silver.clean'] }) };
    expect(plan({ contracts: { ...renamed, report } }).status).toBe('SUPPORTED_WITH_WARNINGS');
  });

  test('a contract that is planned alone may refer to the tables of its project', () => {
    const projectFile = join(dirname(locked()), 'contracts/c1.ingestion.yaml');
    expect(raised(planProject({ projectFile }))).toEqual(['EXTERNAL_TABLE_LOCATION_UNKNOWN source.query']);
  });

  test.each([
    ['dev', 'crm.people', true],
    ['dev', 'dev_crm.people', false],
    ['', 'crm.people', false],
  ])("with the prefix '%s', reading %s warns: %s", (name_prefix, table, warns) => {
    const planned = plan({ contracts: { a: reads('silver', 'a', `SELECT * FROM ${table}`) }, aws: { name_prefix } });
    expect(raised(planned).includes('TABLE_OUTSIDE_ENVIRONMENT source.query')).toBe(warns);
  });

  test("warns of an ingestion file that no step lists, but not of another platform's", () => {
    const files = { 'contracts/new/b.ingestion.yaml': contract('b'), 'contracts/c.ingestion.yaml': contract('c') };
    const contracts = { aws: 'contracts/c0.ingestion.yaml', databricks: 'contracts/c.ingestion.yaml' };
    expect(allFindings(plan({ files, steps: { orders: { contracts } } }))).toMatchObject([
      { code: 'CONTRACT_NOT_LISTED', place: { file: expect.stringMatching(/new.b\.ingestion/) } },
    ]);
  });
});

test("plan draws the steps, and gives the contract's layer and its own word for the mode", async () => {
  const contracts = { ...CONTRACTS, 'a "b"': contract('b', { mode: 'merge_current', merge_keys: ['id'] }) };
  const projectFile = writeProject({ contracts });
  const { stdout } = await runCli('plan', projectFile, '--format', 'markdown');
  expect(stdout).toContain('| bronze | merge_current |');
  expect(stdout).toContain('| silver | append |');
  expect(stdout).toContain('```mermaid\nflowchart LR\n  s0["a #34;b#34;<br>shop_bronze.b"]');
  const { steps } = JSON.parse((await runCli('plan', projectFile)).stdout);
  expect(steps.map(({ layer }) => layer)).toEqual(['bronze', 'bronze', 'silver', 'gold', 'gold']);
});
