import { diffProjects, readVersion } from '../../../lib/plan/diff';
import { contract, planOne, writeProject } from '../support';

const keyed = (mode, more = {}) => ({ mode, merge_keys: ['id'], ...more });
const MODES = {
  append: { mode: 'append' },
  overwrite: { mode: 'overwrite' },
  upsert: keyed('upsert'),
  hash_diff: keyed('hash_diff_upsert', { hash_keys: ['v'] }),
  historical: keyed('historical'),
  snapshot: keyed('snapshot_reconcile_soft_delete', {
    source: { type: 'parquet', path: 's3://landing/orders/', read: { source_complete: true } },
  }),
};

// A row for each old mode, and a column for each new one, in the order of MODES.
const VERDICTS = {
  append: '-       refuse  check    convert  convert  convert',
  overwrite: 'keep    -       check    convert  convert  convert',
  upsert: 'keep    refuse  -        convert  convert  convert',
  hash_diff: 'convert refuse  convert  -        convert  convert',
  historical: 'refuse  refuse  refuse   refuse   -        refuse',
  snapshot: 'refuse  refuse  refuse   refuse   refuse   -',
};

const planOf = (fields) => planOne(fields).steps[0].job.plan;
const version = (fields) =>
  readVersion({ projectFile: writeProject({ contracts: { orders: contract('orders', fields) } }) });
const reasonAt = (path, before, after) =>
  diffProjects(version(before), version(after)).find((change) => change.path === path)?.reason;

const changes = Object.entries(VERDICTS).flatMap(([from, row]) =>
  row.split(/ +/).flatMap((action, at) => (action === '-' ? [] : [[from, Object.keys(MODES)[at], action]])),
);

test.each(changes)('from %s to %s, a run and a diff both say %s', (from, to, action) => {
  const verdict = planOf(MODES[to]).changes.fromMode[planOf(MODES[from]).changes.writer.mode];
  expect(verdict.action).toBe(action);
  expect(verdict.reason.includes('repair rebuild')).toBe(action === 'refuse' || MODES[to].merge_keys !== undefined);
  expect(reasonAt('mode', MODES[from], MODES[to])).toBe(verdict.reason);
});

test('new keys are checked against the stored rows, and a history refuses them', () => {
  const actions = ['upsert', 'hash_diff', 'historical', 'snapshot'].map(
    (mode) => planOf(MODES[mode]).changes.fromKeys.action,
  );
  expect(actions).toEqual(['check', 'convert', 'refuse', 'check']);
  const rekeyed = { ...MODES.historical, merge_keys: ['id', 'day'] };
  expect(reasonAt('merge_keys', MODES.historical, rekeyed)).toMatch(/The run stops.*old keys/);
});

test('an append stops when its source is followed in another way, unless the contract says where to go on', () => {
  const incremental = { source: { type: 'incremental_files', format: 'parquet', path: 's3://landing/orders/' } };
  const going = (progress) => ({ ...incremental, extensions: { aws: { progress } } });
  expect(reasonAt('source.type', {}, incremental)).toMatch(/The run stops.*append the loaded records again/);
  expect(reasonAt('source.type', incremental, {})).toMatch(/The run stops/);
  for (const after of [going({ generation: '2' }), going({ start_after: 'a.parquet' }), keyed('upsert', incremental)]) {
    expect(reasonAt('source.type', {}, after)).not.toMatch(/The run stops/);
  }
});

test('a declared type is followed through renames, and ends where a column is derived anew', () => {
  const { changes: planned } = planOf({
    source: { type: 'json', path: 's3://landing/orders/', read: { schema: 'a INT, b INT, c STRING' } },
    column_mapping: { a: 'renamed' },
    transform: { derive: { b: 'b * 1.5', d: 'c' } },
  });
  expect(planned.writer.types).toEqual({ renamed: 'integer', c: 'STRING' });
  expect(planned.derived).toEqual(['d']);
});

test('a personal column is masked with what it is made from and what is made of it, but not with its siblings', () => {
  const { privacy } = planOf({
    shape: {
      parse_json: [{ column: 'raw', schema: 'mail STRING, n INT', alias: 'doc' }],
      columns: { 'doc.mail': 'email', 'doc.n': 'n', id: 'id' },
    },
    transform: { composite_keys: { key: ['id', 'email'] }, derive: { twice: 'n * 2' } },
    annotations: { columns: { email: { pii: { type: 'email' } } } },
  });
  const masked = ['raw', 'doc', 'email', 'key', 'n', 'twice', 'id'].filter((name) => privacy.masked.includes(name));
  expect(masked).toEqual(['raw', 'doc', 'email', 'key']);
  expect(planOf({}).privacy).toBeUndefined();
});
