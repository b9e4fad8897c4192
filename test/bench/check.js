// Times the check on a source of 100,000 files: in a local folder, and through the AWS SDK from a loopback stand-in for
// S3 that takes a stated time for each page.
//
//   node test/bench/check.js [MILLISECONDS_A_PAGE]
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { LocalLake } = require('../../dist/lib/local/local-lake');
const { AwsSession } = require('../../dist/lib/operations/aws/session');
const { AwsLake } = require('../../dist/lib/operations/check/aws-lake');
const { checkStep } = require('../../dist/lib/operations/check/check-step');

const FILES = 100_000;
const delay = Number(process.argv[2] ?? 150);
const names = Array.from({ length: FILES }, (_, n) => `in/part-${String(n).padStart(6, '0')}.csv`);
const check = { state: 's3://lake/state', target: {}, inputs: { files: 's3://lake/in', tables: [] } };

function page(request, response) {
  const query = new URL(request.url, 'http://localhost').searchParams;
  const after = query.get('continuation-token') ?? query.get('start-after');
  const first = after ? Number(/\d+/.exec(after)[0]) + 1 : 0;
  const keys = names.slice(first, first + Number(query.get('max-keys') ?? 1000));
  const facts = `<LastModified>2026-01-01T00:00:00Z</LastModified><ETag>"${'0'.repeat(32)}"</ETag><Size>9</Size>`;
  const contents = keys.map((key) => `<Contents><Key>${key}</Key>${facts}</Contents>`).join('');
  const more = first + keys.length < FILES ? `<NextContinuationToken>${keys.at(-1)}</NextContinuationToken>` : '';
  setTimeout(() => response.end(`<ListBucketResult>${contents}${more}</ListBucketResult>`), delay);
}

/** A first check, and then one that finds the receipt of the run that followed it. */
async function time(label, source) {
  let receipt;
  const lake = { list: source.list.bind(source), read: async () => receipt, metadataLocation: async () => undefined };
  for (const turn of ['first', 'later']) {
    const started = performance.now();
    const { ticket, doubt } = await checkStep(lake, { check, plan: 'plan', now: new Date() });
    if (ticket.files?.count !== FILES || Boolean(ticket.skip) !== (turn === 'later')) throw new Error(doubt ?? turn);
    console.log(`${label}, ${turn} check: ${((performance.now() - started) / 1000).toFixed(1)} s`);
    receipt = Buffer.from(JSON.stringify({ format: 1, ticket, complete: true, tables: [], target: null }));
  }
}

async function main() {
  const folder = mkdtempSync(join(tmpdir(), 'contractforge-check-'));
  for (const name of names) writeFileSync(join(folder, name.slice(3)), '');
  await time('Local folder', new LocalLake({ locate: async () => folder }));
  rmSync(folder, { recursive: true });

  const server = createServer(page);
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  const credentials = { accessKeyId: 'bench', secretAccessKey: 'bench' };
  const clientConfig = { endpoint: `http://127.0.0.1:${server.address().port}`, credentials };
  const session = new AwsSession({ region: 'us-east-1', clientConfig });
  await time(`S3 stand-in at ${delay} ms a page`, new AwsLake(session));
  session.close();
  server.close();
}

main();
