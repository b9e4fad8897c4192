import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { LocalSpark } from '../../lib/local';
import { localRunner } from '../../lib/local/local-runner';
import { auditEvidence } from '../../lib/operations';
import { EvidenceStore } from '../../lib/operations/evidence/evidence-store';
import { SparkEngine } from '../../lib/operations/evidence/spark-engine';
import { runSteps } from '../../lib/operations/run/run-steps';
import { evidenceDatabases } from '../../lib/operations/steps';
import { contract, fromSql, plan } from '../plan/support';

jest.setTimeout(30 * 60_000);

const folder = mkdtempSync(join(tmpdir(), 'contractforge-shortcuts-'));
const csv = (type, path, schema, more = {}) => ({
  type,
  path,
  format: 'csv',
  options: { header: true },
  read: { schema, ...more },
});
let spark: LocalSpark;
let histories = 0;

beforeAll(async () => {
  spark = await LocalSpark.start({ stateDir: join(folder, 'state'), maps: { 's3://landing': folder } });
});
afterAll(async () => {
  await spark.close();
  rmSync(folder, { recursive: true, force: true });
});

/** One project, run twice on the same files: `plain` starts every step's own job, and `short` takes every shortcut. */
class History {
  name = `h${++histories}`;
  files = 0;
  factor = 1;
  sharing = false;

  write(path, text) {
    mkdirSync(join(folder, this.name, path, '..'), { recursive: true });
    writeFileSync(join(folder, this.name, path), text);
  }

  deliver(n) {
    this.write(`orders/${++this.files}.csv`, `id,amount\n${n % 3},${n}\n${n % 5},${n % 2 ? 'bad' : 1}\n`);
  }

  project(world) {
    const landing = `s3://landing/${this.name}`;
    const orders = csv('incremental_files', `${landing}/orders/`, 'id INT, amount INT', { max_files_per_trigger: 1 });
    const query = `SELECT id, sum(amount * rate) * ${this.factor} AS total, current_timestamp() AS loaded
      FROM {{ table_ref:bronze.orders }} CROSS JOIN {{ table_ref:bronze.rates }} GROUP BY id`;
    const rates = { source: csv('csv', `${landing}/rates.csv`, 'rate INT'), quality_rules: { min_rows: 1 } };
    return plan({
      contracts: {
        orders: contract('orders', { source: orders, mode: 'append' }),
        rates: contract('rates', { ...rates, mode: 'overwrite' }),
        totals: contract('totals', { ...fromSql(query), mode: 'upsert', merge_keys: ['id'] }),
      },
      aws: { name_prefix: `${this.name}${world}`, ...(world === 'short' && this.sharing && { shared_job: 'all' }) },
    });
  }

  table = (world, name) => `${this.name}${world}_shop_bronze.${name}`;

  async inBoth(statement) {
    for (const world of ['plain', 'short']) await spark.execute(statement((name) => this.table(world, name)));
  }

  async run(world) {
    const project = this.project(world);
    const { runJob, shortcuts } = localRunner(spark, project);
    const store = new EvidenceStore(new SparkEngine(spark), evidenceDatabases(project));
    const { steps } = await runSteps(project, runJob, store, world === 'short' ? { shortcuts } : {});
    const all = Object.entries({ orders: 'id, amount', rates: 'rate, 0', totals: 'id, total' }).map(
      ([name, columns]) => `SELECT '${name}', ${columns} FROM ${this.table(world, name)}`,
    );
    const rows = (await spark.query(all.join(' UNION ALL '))).map((row) => Object.values(row).join()).sort();
    const failed = steps.filter(({ status }) => status === 'FAILED').map(({ name }) => name);
    const started = steps.filter(({ job_started }) => job_started).map(({ name }) => name);
    return { result: { rows, failed }, started, audit: () => auditEvidence(store, { plan: project }) };
  }

  async compare() {
    const [plain, short] = [await this.run('plain'), await this.run('short')];
    expect(short.result).toEqual(plain.result);
    return short;
  }

  async upkeep() {
    const options = "options => map('rewrite-all', 'true')";
    for (const name of ['orders', 'totals']) {
      const table = `table => '${this.table('short', name)}'`;
      await spark.execute(`CALL glue_catalog.system.rewrite_data_files(${table}, ${options})`);
    }
  }
}

const EVENTS = {
  delivery: (history, n) => history.deliver(n),
  'more files than a run takes': (history, n) => [n, n + 1].map((each) => history.deliver(each)),
  'a rewritten file': (history, n) => history.write('rates.csv', `rate\n${n}\n`),
  'a file that fails its step': (history) => history.write('rates.csv', 'rate\n'),
  'an edit': (history) => history.factor++,
  'a move in or out of a shared job': (history) => {
    history.sharing = !history.sharing;
  },
  "another writer's delete": (history) => history.inBoth((table) => `DELETE FROM ${table('totals')} WHERE id >= 0`),
  upkeep: (history) => history.upkeep(),
};

// Set HISTORIES to try more of them.
test('skipping idle steps and sharing a job give the tables that running every step gives', async () => {
  const kinds = Object.keys(EVENTS);
  const events = fc.shuffledSubarray(kinds, { minLength: kinds.length });
  const property = fc.asyncProperty(events, fc.integer({ min: 2, max: 99 }), async (order, n) => {
    const history = new History();
    history.deliver(n);
    history.write('rates.csv', 'rate\n1\n');
    await history.compare();
    for (const [at, kind] of order.entries()) {
      await EVENTS[kind](history, n + at);
      const { failed } = (await history.compare()).result;
      expect(failed).toEqual(kind.includes('fails') ? ['rates'] : []);
      // The failure lasts for one run, or it would hide all that follows.
      if (failed.length > 0) history.write('rates.csv', `rate\n${n}\n`);
    }
    await history.compare();
    await history.upkeep();
    const idle = await history.run('short');
    expect(idle.started).toEqual([]);
    expect((await idle.audit()).reconciliation.filter(({ status }) => status === 'FAIL')).toEqual([]);
  });
  await fc.assert(property, { seed: 10, numRuns: Number(process.env.HISTORIES ?? 1), endOnFailure: true });
});
