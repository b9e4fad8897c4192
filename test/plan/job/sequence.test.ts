import { planOne, raised, withAws } from '../support';

const NEW_FILES = { type: 'incremental_files', path: 's3://landing/in/', format: 'parquet' };
const CHANGES = withAws({ changes: { sequence_by: ['at', 'n'], delete_when: "op = 'D'" } });
const WITHIN_RUN = 'DEDUPLICATION_WITHIN_RUN transform.deduplicate.order_by';

const newest = (order_by, more = {}, keys = ['ID']) => ({
  source: NEW_FILES,
  mode: 'upsert',
  merge_keys: ['id'],
  transform: { cast: { at: 'TIMESTAMP', day: 'DATE', n: 'INT' }, deduplicate: { keys, order_by } },
  ...more,
});

test.each([
  ['a time', newest('at'), ['at'], []],
  ['the leading times', newest('day DESC, at DESC, n DESC, at DESC'), ['day', 'at'], []],
  ['a column that may hold times', newest('other'), ['other'], [WITHIN_RUN]],
  ['no number', newest('n DESC, at DESC'), undefined, [WITHIN_RUN]],
  ['no ascending time', newest('at ASC'), undefined, [WITHIN_RUN]],
  ['nothing on other keys', newest('at', {}, ['line']), undefined, []],
  ['nothing on a full read', newest('at', { source: { ...NEW_FILES, type: 'parquet' } }), undefined, []],
  [
    'a time under a watermark',
    newest('at', { source: { type: 'parquet', path: NEW_FILES.path }, watermark_columns: 'at' }),
    ['at'],
    [],
  ],
  ['the sequence of changes', newest('n', CHANGES), ['at', 'n'], []],
])('rows are ordered across runs by %s', (_, fields, columns, findings) => {
  const planned = planOne(fields);
  expect(planned.steps[0].job.plan.write.sequence?.order.map(({ name }) => name)).toEqual(columns);
  expect(raised(planned).filter((finding) => finding.startsWith('DEDUP'))).toEqual(findings);
});

test.each([{}, { mode: 'historical', merge_keys: ['id'] }])('changes are refused outside the upsert modes', (mode) => {
  expect(raised(planOne({ ...mode, ...CHANGES }))).toEqual(['CHANGES_MODE_UNSUPPORTED extensions.aws.changes']);
});
