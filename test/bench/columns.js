// Times `test` as a whole process, on steps of 20 columns, and then the contract tests of one step:
//   node test/bench/columns.js [STEPS…]
const { execFileSync } = require('node:child_process');
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

const CLI = join(__dirname, '../../dist/bin/contractforge-cdk.js');
const TYPES = ['STRING', 'INT', 'DATE', 'TIMESTAMP', 'DECIMAL(12,2)', 'BOOLEAN'];
const SCHEMA = ['id BIGINT', 'amount DOUBLE', ...Array.from({ length: 18 }, (_, i) => `c${i} ${TYPES[i % 6]}`)].join(
  ', ',
);
const TESTS = 12;

/** Chains of a CSV upsert and two SQL steps. */
function timed(count, tests) {
  const folder = mkdtempSync(join(tmpdir(), 'contractforge-columns-'));
  const write = (name, content) => writeFileSync(join(folder, name), JSON.stringify(content));
  const steps = Array.from({ length: count }, (_, i) => {
    const files = { type: 'csv', path: `s3://landing/t${i}/`, options: { header: true }, read: { schema: SCHEMA } };
    write(`t${i}.ingestion.yaml`, {
      source: i % 3 ? { type: 'sql', query: `SELECT * FROM shop.t${i - 1} WHERE id > ${i}` } : files,
      target: { schema: 'shop', table: `t${i}` },
      mode: 'upsert',
      merge_keys: ['id'],
      transform: { standardize: { c0: { trim: true } }, derive: { cents: `amount * 100 + ${i}` } },
      quality_rules: { not_null: ['amount'], expressions: [{ name: 'sane', expression: `amount < ${i + 1000}` }] },
    });
    return { name: `t${i}`, contracts: { aws: `t${i}.ingestion.yaml` } };
  });
  write('aws.yaml', { adapter: 'aws' });
  write('project.yaml', { name: 'shop', environments: { aws: 'aws.yaml' }, execution_order: steps });
  if (tests) write('t0.test.yaml', { tests });
  const started = performance.now();
  const output = execFileSync(process.execPath, [CLI, 'test', folder, '--update'], {
    stdio: 'pipe',
    maxBuffer: 2 ** 28,
  });
  const seconds = (performance.now() - started) / 1000;
  rmSync(folder, { recursive: true });
  const report = JSON.parse(output);
  if (report.steps.some(({ status }) => status !== 'PASSED')) throw new Error('A step was not checked.');
  return { seconds, report };
}

for (const count of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [50, 500]) {
  console.log(`${count} steps: ${timed(count).seconds.toFixed(1)} s`);
}
const tests = Array.from({ length: TESTS }, (_, i) => {
  const rows = [1, 2, 3].map((id) => ({ id, amount: id + i }));
  return { name: `t${i}`, given: { rows }, expect: { rows } };
});
const [first, ...later] = timed(1, tests).report.tests.map(({ seconds }) => seconds);
console.log(`A contract test: ${first} s the first, then ${later.sort((a, b) => a - b)[later.length >> 1]} s (median)`);
