// Times `plan` and `--help` beside the Python adapter's dry run, as whole processes:
//   node test/bench/plan.js [CONTRACTS…]
const { execFileSync } = require('node:child_process');
const { mkdirSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { stringify } = require('yaml');

const CLI = join(__dirname, '../../dist/bin/contractforge-cdk.js');
const MOST_FOR_PEER = 500;

/** Chains of a CSV hash-diff and two SQL steps, each a bundle of three files. */
function writeProject(folder, count) {
  const write = (name, content) => writeFileSync(join(folder, name), stringify(content));
  const steps = Array.from({ length: count }, (_, i) => {
    const name = `orders_${i}`;
    const stem = `contracts/aws/${name}/${name}`;
    const query = `SELECT id, sum(amount) AS amount FROM {{ table_ref:bronze.orders_${i - 1} }} WHERE id > ${i} GROUP BY id`;
    mkdirSync(join(folder, stem, '..'), { recursive: true });
    write(`${stem}.ingestion.yaml`, {
      source:
        i % 3 ? { type: 'sql', query } : { type: 'csv', path: `s3://landing/${name}/`, options: { header: true } },
      target: { catalog: 'shop', schema: 'sales', table: name },
      mode: 'hash_diff_upsert',
      merge_keys: ['id'],
      hash_keys: ['amount'],
      transform: { cast: { id: 'BIGINT' }, derive: { cents: `amount * 100 + ${i}` } },
      quality_rules: { not_null: ['amount'], expressions: [{ name: 'sane', expression: `amount < ${i + 1000}` }] },
    });
    write(`${stem}.annotations.yaml`, { table: { description: name }, columns: { id: { description: 'The key.' } } });
    write(`${stem}.operations.yaml`, { criticality: 'high', ownership: { technical_owner: 'data' } });
    return { name, depends_on: i % 3 ? [`orders_${i - 1}`] : [], contracts: { aws: `${stem}.ingestion.yaml` } };
  });
  write('aws.yaml', {
    name: 'bench',
    adapter: 'aws',
    parameters: { aws: { iceberg: { warehouse: 's3://lake/shop/' } } },
  });
  write('project.yaml', { name: 'shop', environments: { aws: 'aws.yaml' }, execution_order: steps });
}

function seconds(runs, program, ...args) {
  const times = Array.from({ length: runs }, () => {
    const started = performance.now();
    execFileSync(program, args, { stdio: ['ignore', 'ignore', 'inherit'] });
    return (performance.now() - started) / 1000;
  }).sort((a, b) => a - b);
  return { median: times[runs >> 1], spread: (times.at(-1) - times[0]) / 2 };
}

function report(name, ours, theirs) {
  const cell = (time) => (time ? `${time.median.toFixed(2)} ±${time.spread.toFixed(2)}` : '');
  console.log(
    `| ${name} | ${cell(ours)} | ${cell(theirs)} | ${theirs ? (theirs.median / ours.median).toFixed(1) : ''} |`,
  );
}

const install = ['-c', 'import peer; print(peer.install())'];
const programs = execFileSync('python3', ['-B', ...install], { cwd: join(__dirname, 'jobs'), encoding: 'utf8' });
const peer = join(programs.trim(), 'contractforge-aws');

console.log('| Command | Ours | Peer | Peer / ours |\n|---|---|---|---|');
report('`--help`', seconds(5, process.execPath, CLI, '--help'), seconds(5, peer, '--help'));
for (const count of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [5, 50, 500, 5000]) {
  const folder = mkdtempSync(join(tmpdir(), 'contractforge-plan-'));
  const project = join(folder, 'project.yaml');
  writeProject(folder, count);
  const dryRun = ['deploy-project', project, '--dry-run', '--summary-only'];
  const theirs = count <= MOST_FOR_PEER ? seconds(count < MOST_FOR_PEER ? 5 : 1, peer, ...dryRun) : undefined;
  report(`\`plan\`, ${count} contracts`, seconds(5, process.execPath, CLI, 'plan', project), theirs);
  rmSync(folder, { recursive: true });
}
