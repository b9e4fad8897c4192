// The benchmark's project: three file feeds, a silver table for each, and one gold table over them all.
const { mkdirSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { planProject } = require('../../../dist/lib/plan');

const FEEDS = ['orders', 'returns', 'visits'];
const ROWS_A_FILE = 1000;

function contracts(landing) {
  const table = (layer, name, fields) => [
    `${layer}_${name}`,
    { target: { catalog: 'shop', schema: layer, table: name }, layer, ...fields },
  ];
  const read = { schema: 'id BIGINT, region STRING, amount DECIMAL(10,2)' };
  const union = FEEDS.map((feed) => `SELECT * FROM {{ table_ref:silver.${feed} }}`).join(' UNION ALL ');
  return [
    ...FEEDS.flatMap((feed) => [
      table('bronze', feed, {
        source: {
          type: 'incremental_files',
          format: 'csv',
          path: `${landing}/${feed}/`,
          options: { header: true },
          read,
        },
        mode: 'append',
        quality_rules: { not_null: ['id'] },
      }),
      table('silver', feed, { source: { type: 'table', ref: `bronze.${feed}` }, mode: 'upsert', merge_keys: ['id'] }),
    ]),
    table('gold', 'regions', {
      source: { type: 'sql', query: `SELECT region, sum(amount) AS amount FROM (${union}) GROUP BY region` },
      mode: 'overwrite',
    }),
  ];
}

class Shop {
  files = 0;

  constructor(folder) {
    this.folder = folder;
  }

  /** The same tables either way, since a step moves in and out of a shared job with its progress. */
  plan(shared) {
    const write = (name, content) => writeFileSync(join(this.folder, name), JSON.stringify(content));
    const all = contracts('s3://landing');
    for (const [name, contract] of all) write(`${name}.ingestion.yaml`, contract);
    const aws = shared ? { shared_job: 'all' } : {};
    write('aws.environment.yaml', { adapter: 'aws', evidence: { database: 'ops' }, parameters: { aws } });
    const execution_order = all.map(([name]) => ({ name, contracts: { aws: `${name}.ingestion.yaml` } }));
    write('project.yaml', { name: 'shop', environments: { aws: 'aws.environment.yaml' }, execution_order });
    return planProject({ projectFile: join(this.folder, 'project.yaml') });
  }

  deliver(feed) {
    const first = ++this.files * ROWS_A_FILE;
    const rows = Array.from({ length: ROWS_A_FILE }, (_, n) => `${first + n},r${n % 7},${n}.50\n`);
    mkdirSync(join(this.folder, 'landing', feed), { recursive: true });
    writeFileSync(join(this.folder, 'landing', feed, `${this.files}.csv`), `id,region,amount\n${rows.join('')}`);
  }
}

module.exports = { FEEDS, Shop };
