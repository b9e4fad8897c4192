import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { allFindings, planProject } from '../../lib/plan';
import { writeFiles } from '../contract/support';
import { runCli } from './run-cli';

const LIBRARY = join(__dirname, 'fixtures/library.odcs.yaml');

async function init(folder, from, ...flags) {
  const { code, stdout, stderr } = await runCli('init', folder, '--from', from, ...flags);
  return { code, stderr, ...(stdout && JSON.parse(stdout)) };
}

const odcs = (fields) =>
  join(writeFiles({ 'a.yaml': JSON.stringify({ apiVersion: 'v3.0.2', kind: 'DataContract', ...fields }) }), 'a.yaml');
const contractsOf = (folder) => planProject({ projectFile: folder }).steps.map(({ job }) => job.contract);

describe('an ODCS file', () => {
  const folder = writeFiles({});
  const result = { findings: [] };
  beforeAll(async () => {
    Object.assign(result, await init(folder, LIBRARY));
  });

  test('gives a typed contract for each table, which plans without a finding', () => {
    expect(allFindings(planProject({ projectFile: folder }))).toEqual([]);
    const [loans, shelves] = contractsOf(folder);
    expect(loans).toMatchObject({
      mode: 'scd1_upsert',
      merge_keys: ['book id', 'copy'],
      source: {
        url: 'jdbc:postgresql://db.library.example:5432/library',
        table: 'lending.loan',
        read: {
          schema: expect.stringMatching(/^copy INT,\s`book id` STRING,.*lent_at TIMESTAMP,\sfine DECIMAL\(6,2\)/s),
        },
      },
      annotations: { columns: { member_email: { pii: { enabled: true, sensitivity: 'restricted' } } } },
      operations: { expected_frequency: 'daily', ownership: { business_owner: 'lending-desk' } },
      extensions: { aws: { iceberg: { partition_by: ['day(lent_at)'] } } },
    });
    expect(shelves).toMatchObject({ mode: 'scd0_overwrite', quality_rules: { unique_key: ['code'] } });
    expect(shelves.source.read.schema).toContain('books array<struct<title: string>>');
  });

  test('keeps its constraints as rules', () => {
    const [{ quality_rules: rules }] = contractsOf(folder);
    expect(rules).toMatchObject({ min_rows: 100, accepted_values: { state: ['out', 'back'] } });
    expect(rules.not_null).toContain('member_email');
    expect(rules.expressions.map(({ expression, severity }) => `${severity}: ${expression}`)).toEqual([
      "quarantine: member_email IS NULL OR member_email RLIKE '^[^@\\']+@\\\\S+$'",
      'quarantine: `fine` IS NULL OR `fine` >= 0',
      'quarantine: `fine` IS NULL OR `fine` < 500.50',
      'warn: `state` IS NOT NULL',
    ]);
  });

  test('has a finding, with its line, for all that is left out', () => {
    expect(result.findings.map(({ place }) => `${place.line} ${place.path}`)).toEqual([
      '9 description.limitations',
      '11 servers[0]',
      '32 schema[0].properties[2].logicalTypeOptions.format',
      '33 schema[0].properties[3].transformLogic',
      '44 schema[0].properties[5].quality[2]',
      '47 schema[0].quality[1]',
      '56 schema[1].properties[1].items.properties[0].required',
      '62 slaProperties[1]',
    ]);
    expect(result.findings[3].message).toContain('in 1 more place');
  });

  test.each([
    [
      { type: 's3', location: 's3://b/{object}/*.json', format: 'json' },
      { type: 'json', path: 's3://b/t/*.json' },
    ],
    [
      { type: 'glue', database: 'shop' },
      { type: 'table', table: 'shop.t' },
    ],
    [{ type: 'snowflake' }, { type: 'parquet', path: 's3://amzn-s3-demo-bucket/landing/t/' }],
  ])('reads from the server %j', async (server, source) => {
    const root = writeFiles({});
    const schema = [{ name: 't', properties: [{ name: 'id', logicalType: 'integer' }] }];
    expect((await init(root, odcs({ servers: [server], schema }))).code).toBe(0);
    expect(contractsOf(root)).toMatchObject([{ source }]);
  });

  async function contractWith(properties, fields = {}) {
    const root = writeFiles({});
    await init(root, odcs({ schema: [{ name: 't', properties }], ...fields }));
    return contractsOf(root)[0];
  }

  test('keeps tags that have a value, and takes `pii: true` for a mark', async () => {
    const properties = [true, false].map((pii) => ({ name: `is_${pii}`, tags: [{ pii }, { kept_days: 30 }] }));
    const { tags, annotations } = await contractWith(properties, { tags: ['open', { branch: 'north' }] });
    expect(tags).toEqual(['open', 'branch:north']);
    expect(annotations.columns.is_true).toMatchObject({ pii: { enabled: true }, tags: { kept_days: '30' } });
    expect(annotations.columns.is_false.pii).toBeUndefined();
  });

  test('reads neither a vector nor a binary shape as text', async () => {
    const { source, quality_rules } = await contractWith([
      { name: 'cover', logicalType: 'vector', logicalTypeOptions: { dimensions: 8 } },
      { name: 'coarse', logicalType: 'vector', logicalTypeOptions: { elementType: 'uint8' } },
      { name: 'site', logicalType: 'geometry', logicalTypeOptions: { encoding: 'wkb' } },
      { name: 'door', logicalType: 'geography', logicalTypeOptions: { encoding: 'wkt' } },
    ]);
    expect(source.read.schema).toBe('cover ARRAY<FLOAT>,\ncoarse ARRAY<INT>,\nsite BINARY,\ndoor STRING');
    expect(quality_rules.expressions).toMatchObject([{ expression: '`cover` IS NULL OR size(`cover`) = 8' }]);
  });
});

describe('in an existing project', () => {
  test('adds steps at the end, and changes nothing else', async () => {
    const root = writeFiles({});
    await runCli('init', root);
    const file = join(root, 'project.yaml');
    const before = readFileSync(file, 'utf8');
    writeFiles({ 'project.yaml': `${before}\n# The end.\ndescription:   mine\n` }, root);
    const orders = readFileSync(join(root, 'contracts/orders.ingestion.yaml'), 'utf8');

    const schema = ['orders', 'returns'].map((name) => ({ name, properties: [{ name: 'id', logicalType: 'string' }] }));
    expect(await init(root, odcs({ schema }))).toMatchObject({ code: 0, steps: ['returns'], skipped: ['orders'] });

    const step = '  - name: returns\n    contracts:\n      aws: contracts/returns.ingestion.yaml\n';
    expect(readFileSync(file, 'utf8')).toBe(`${before}${step}\n# The end.\ndescription:   mine\n`);
    expect(readFileSync(join(root, 'contracts/orders.ingestion.yaml'), 'utf8')).toBe(orders);
  });

  test('writes nothing if a connection of that name differs', async () => {
    const root = writeFiles({ 'connections/library.yaml': 'mine' });
    expect(await init(root, LIBRARY)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Nothing was written'),
    });
    expect(readdirSync(root, { recursive: true }).filter((name) => name.includes('.'))).toEqual([
      'connections/library.yaml',
    ]);
  });
});

test.each([
  [() => odcs({ apiVersion: 'v2.2.2', schema: [{ name: 't' }] }), 'ODCS version 3'],
  [() => odcs({}), 'describes no table'],
  [() => 'nowhere.csv', 'is not a file'],
  [() => __filename, "doesn't tell its format"],
])('refuses a source that it cannot read: %#', async (from, cause) => {
  const root = writeFiles({});
  const { code, stderr } = await init(root, from());
  expect([code > 0, stderr, readdirSync(root)]).toEqual([true, expect.stringContaining(cause), []]);
});
