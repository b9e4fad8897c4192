// Times the everyday commands as whole processes on local Spark, on a change feed and a history of each size:
//   node test/bench/commands.js [ROWS…]
const { spawnSync } = require('node:child_process');
const { mkdirSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

const CLI = join(__dirname, '../../dist/bin/contractforge-cdk.js');
const BATCH = 1000;
const HOURS = 24 * 365;

const source = {
  type: 'incremental_files',
  format: 'csv',
  path: 's3://landing/in/',
  options: { header: true },
  read: { schema: 'id BIGINT, at TIMESTAMP, op STRING, amount INT' },
};
const keyed = (table) => ({ source, target: { schema: 'shop', table }, merge_keys: ['id'] });
const feed = (rules) => ({
  ...keyed('feed'),
  mode: 'upsert',
  quality_rules: rules,
  extensions: { aws: { changes: { sequence_by: 'at', delete_when: "op = 'D'" }, max_quarantined_ratio: 1 } },
});
const history = { ...keyed('history'), mode: 'historical', scd2_sequence_by: 'at', scd2_effective_from_column: 'at' };

function measure(rows) {
  const folder = mkdtempSync(join(tmpdir(), 'contractforge-commands-'));
  const write = (name, content) => writeFileSync(join(folder, name), JSON.stringify(content));
  const land = (name, count, line) =>
    writeFileSync(
      join(folder, 'in', name),
      `id,at,op,amount\n${Array.from({ length: count }, (_, i) => line(i)).join('\n')}\n`,
    );
  const cli = (...args) => {
    const done = spawnSync(process.execPath, [CLI, ...args, '--local'], { cwd: folder, encoding: 'utf8' });
    if (done.status !== 0) throw new Error(`${args.join(' ')}\n${done.stdout}${done.stderr}`);
    return JSON.parse(done.stdout);
  };
  const timed = (label, ...args) => {
    const started = performance.now();
    cli(...args);
    console.log(`| ${label} | ${rows} | ${((performance.now() - started) / 1000).toFixed(1)} |`);
  };
  const load = (step) => ['run-project', 'project.yaml', '--step', step];
  const repair = (kind, ...flags) =>
    timed(kind, 'repair', kind, 'project.yaml', '--step', 'feed', '--execute', ...flags);
  const spread = (i) => Math.floor((i * rows) / BATCH);

  mkdirSync(join(folder, 'in'));
  write('feed.ingestion.yaml', feed({ not_null: ['amount'] }));
  write('history.ingestion.yaml', history);
  const local = { map: { 's3://landing/in': 'in' } };
  write('aws.yaml', { adapter: 'aws', evidence: { database: 'ops' }, parameters: { aws: { local } } });
  const steps = ['feed', 'history'].map((name) => ({ name, contracts: { aws: `${name}.ingestion.yaml` } }));
  write('project.yaml', { name: 'shop', environments: { aws: 'aws.yaml' }, execution_order: steps });
  land('1.csv', rows, (i) => `${i},2026-01-10T00:00:00Z,I,${i % 97}`);
  cli('run-project', 'project.yaml');

  land('2.csv', BATCH, (i) => `${spread(i)},2026-01-${i % 2 ? '05' : '15'}T00:00:00Z,${i % 10 ? 'U' : 'D'},-1`);
  timed('1,000 changes, half of them late, to a feed', ...load('feed'));
  timed('the same to a history', ...load('history'));
  land('3.csv', BATCH, (i) => `${rows + i},2026-02-01T00:00:00Z,I,`);
  cli(...load('feed'));
  write('feed.ingestion.yaml', feed({}));
  land('4.csv', BATCH, (i) => `${rows + BATCH + i},2026-02-01T00:00:00Z,I,1`);
  timed('1,000 new rows', ...load('feed'));
  repair('replay');
  repair('undo');
  repair('backfill', '--column', 'at', '--from', '2026-02-01', '--to', '2026-02-02');
  repair('erase', '--where', 'id = 7');
  repair('rebuild');
  return { folder, cli, timed };
}

/** Repeats each load that has been recorded, with all of its rows, until every step has a year of hourly runs. */
function addYear(cli) {
  const firsts = `SELECT min_by(run_id, finished_at_utc) FROM ops.ctrl_ingestion_runs GROUP BY target_table`;
  for (const name of ['lineage', 'metadata', 'quality', 'runs']) {
    const table = `ops.ctrl_ingestion_${name}`;
    const columns = Object.keys(cli('query', `SELECT * FROM ${table} LIMIT 1`)[0]);
    const values = columns.map((column) => (column === 'run_id' ? "concat(run_id, '-', hour)" : column));
    const copies = `SELECT ${values} FROM ${table}, range(${HOURS}) AS hours(hour) WHERE run_id IN (${firsts})`;
    cli('query', `INSERT INTO ${table} ${copies}`);
  }
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [BATCH, 1_000_000];
console.log('| Command | Rows | Seconds |\n|---|---|---|');
for (const rows of sizes) {
  const { folder, cli, timed } = measure(rows);
  if (rows === sizes[0]) {
    addYear(cli);
    timed('status, over a year', 'status', 'project.yaml');
    timed('audit-evidence, over a year', 'audit-evidence', 'project.yaml');
  }
  rmSync(folder, { recursive: true });
}
