import { ATHENA, EvidenceView } from '../../lib/evidence';
import { projectStatus } from '../../lib/operations/evidence/status';
import { downstreamSteps, repairRequest } from '../../lib/operations/repair/request';
import { contract, fromSql, plan, planOne } from '../plan/support';

const ask = (kind, options = {}, fields = {}) => repairRequest(kind, planOne(fields).steps[0], options, 'ada');
const range = { column: 'day', from: '2026-01-31', to: '2026-04-15' };

test.each([
  ['mend', {}, /no repair 'mend'. Use replay, backfill/],
  ['replay', { where: 'id = 1' }, /--where is for erase, not for replay/],
  ['undo', { allowLoss: true }, /--allow-loss is for backfill and rebuild/],
  ['backfill', { column: 'day' }, /needs --column, --from and --to/],
  ['backfill', { ...range, to: '2026-02-30' }, /'2026-02-30' is not a date/],
  ['backfill', { ...range, every: '1 moon' }, /hours, days, weeks or months/],
  ['erase', { where: ' ' }, /needs --where/],
  ['erase', { where: 'id = 1) OR (true' }, /not one whole condition/],
  ['erase', { where: "name = 'Ada" }, /not one whole condition/],
])('%s with %j is refused before any job starts', (kind, options, message) => {
  expect(() => ask(kind, options)).toThrow(message);
});

test('a table that each run replaces takes no backfill', () => {
  expect(() => ask('backfill', range, { mode: 'overwrite' })).toThrow(/run the step instead/);
});

test('a backfill by months follows the calendar', () => {
  const { windows } = ask('backfill', { ...range, every: '1 month' }).range;
  expect(windows.map(({ bounds }) => bounds.replaceAll('T00:00:00Z', ''))).toEqual([
    '2026-01-31/2026-02-28',
    '2026-02-28/2026-03-31',
    '2026-03-31/2026-04-15',
  ]);
});

test("an erasure knows its condition's values, and does nothing without --execute", () => {
  const where = "name = 'O\\'Hara' OR mail LIKE '%ada@example.com%' OR id IN (42L)";
  expect(ask('erase', { where })).toMatchObject({ execute: false, values: ["O'Hara", 'ada@example.com', '42'] });
});

test('the steps downstream are those that read the table, however indirectly', () => {
  const project = plan({
    contracts: {
      a: contract('a'),
      b: contract('b', fromSql('SELECT * FROM shop_bronze.a')),
      c: contract('c', fromSql('SELECT * FROM shop_bronze.b')),
      waits: contract('waits'),
    },
    steps: { waits: { depends_on: ['a'] } },
  });
  expect(downstreamSteps(project, project.steps[0])).toEqual(['b', 'c']);
});

test('a step is late past its service level, or else after two periods', async () => {
  const operations = { level: { freshness_sla_minutes: 60 }, hourly: { expected_frequency: 'hourly' }, never: {} };
  const contracts = Object.entries(operations).map(([name, each]) => [name, contract(name, { operations: each })]);
  const rows = ['level', 'hourly'].map((name) => ({
    target_table: `glue_catalog.shop_bronze.${name}`,
    status: 'FAILED',
    succeeded_at: '2026-01-01T00:00:00Z',
  }));
  const view = new EvidenceView(ATHENA, new Map());
  const store = { view: async () => view, engine: { query: async () => rows } };
  const steps = await projectStatus(
    store,
    plan({ contracts: Object.fromEntries(contracts) }),
    new Date('2026-01-01T01:30Z'),
  );
  expect(Object.fromEntries(steps.map(({ name, status, late }) => [name, [status, late]]))).toEqual({
    level: ['FAILED', true],
    hourly: ['FAILED', false],
    never: ['NEVER_RUN', null],
  });
});
