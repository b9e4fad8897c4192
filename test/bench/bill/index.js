// A model of a day's bill: 24 executions of seven steps, beside the Python adapter, which starts every job every time.
//
//   node test/bench/bill
//
// Each distinct hour runs once on local Spark, through the real check, and the day adds up the jobs that it started.
// The first job of each kind runs in a new JVM and is timed as a whole process; the rest share a warm one.
const { execFileSync } = require('node:child_process');
const { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const lib = (path) => require(`../../../dist/lib/${path}`);
const { FEEDS, Shop } = require('./shop');

const { LocalSpark } = lib('local');
const { localRunner } = lib('local/local-runner');
const { EvidenceStore } = lib('operations/evidence/evidence-store');
const { SparkEngine } = lib('operations/evidence/spark-engine');
const { runSteps } = lib('operations/run/run-steps');
const { definePipeline } = lib('constructs/orchestration/definition/pipeline');
const { pipelineSteps } = lib('constructs/orchestration/pipeline-steps');
const { tablesOf } = lib('constructs/monitoring/maintenance');
const { STANDARD_DPU_HOUR_USD } = lib('plan/cost/pricing');

const billed = (seconds) => 2 * Math.max(60, seconds);
const ADAPTER = 24 * 7 * billed(0);

/** List prices in USD. A check is taken to use its 1 GB for 3 s, and Athena bills 10 MB at least. */
const PRICES = { transition: 0.025 / 1000, check: 3 * 0.0000133334 + 0.2 / 1e6, query: (10 * 5) / 1e6 };

const [A, B, C] = FEEDS;
/** The feeds that deliver in each hour that has input. No two of the quiet day's deliveries share an hour. */
const DAYS = {
  'No input': [],
  'One feed delivers four times, the others once': [[A], [A], [A], [A], [B], [C]],
  'Every feed delivers every hour': Array(24).fill(FEEDS),
};

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'contractforge-bill-')));
const place = { state: join(folder, 'state'), mapped: { 's3://landing': join(folder, 'landing') } };
const shop = new Shop(folder);
const seconds = {};

function cold(kind, job) {
  const file = join(folder, 'job.json');
  writeFileSync(file, JSON.stringify({ ...place, values: { 'contractforge.warehouse': 's3://warehouse' }, ...job }));
  const started = performance.now();
  const command = [join(__dirname, '../../support/python.js'), join(__dirname, 'cold_job.py'), file];
  execFileSync(process.execPath, command, { stdio: 'pipe' });
  seconds[kind] = (performance.now() - started) / 1000;
  console.error(`${kind}: ${seconds[kind].toFixed(1)} s`);
  return JSON.parse(readFileSync(join(folder, 'job.result'), 'utf8'));
}

/** Delivers to these feeds and runs the project. Gives the kind of each job that started. */
async function hour(spark, plan, feeds, timed = true) {
  const jobs = [];
  const job = (kind, op, parameters, warm) => {
    jobs.push(kind);
    return timed && !(kind in seconds) ? cold(kind, { op, parameters }) : warm();
  };
  const counting = Object.assign(Object.create(spark), {
    runJob: (own, ancestry, ticket) =>
      job(own.evidence.labels.layer, 'run_job', { plan: JSON.stringify(own), ancestry, ticket }, () =>
        spark.runJob(own, ancestry, ticket),
      ),
    runShared: (all, chosen, ancestry, tickets) =>
      job(`shared, ${feeds.length} of 3 feeds`, 'run_shared', { plan: all, chosen, ancestry, tickets }, () =>
        spark.runShared(all, chosen, ancestry, tickets),
      ),
  });
  for (const feed of feeds) shop.deliver(feed);
  const { runJob, shortcuts } = localRunner(counting, plan);
  const run = await runSteps(plan, runJob, new EvidenceStore(new SparkEngine(spark), ['ops']), { shortcuts });
  if (run.status !== 'SUCCESS') throw new Error(JSON.stringify(run.steps));
  return jobs;
}

/** At most: every state is entered once, and every step is checked twice and recorded as skipped. */
function overhead(plan) {
  const wiring = { partition: 'aws', fill: (text) => text };
  const { definition } = definePipeline(plan.orchestration, pipelineSteps(plan, {}), wiring);
  const transitions = JSON.stringify(definition).match(/"Type":/g).length + plan.steps.length;
  return 24 * (transitions * PRICES.transition + plan.steps.length * (2 * PRICES.check + PRICES.query));
}

async function main() {
  const spark = await LocalSpark.start({ stateDir: place.state, maps: place.mapped });
  const variants = { 'A job a step': shop.plan(false), '`shared_job`': shop.plan(true) };
  const started = new Map();
  try {
    await hour(spark, variants['`shared_job`'], FEEDS, false);
    for (const [variant, plan] of Object.entries(variants)) {
      for (const feeds of [FEEDS, [A], [B], [C], []])
        started.set(`${variant} ${feeds}`, await hour(spark, plan, feeds));
    }
    cold('upkeep', {
      op: 'upkeep',
      plan: { format: 1, kind: 'maintenance', tables: tablesOf(variants['A job a step']) },
    });
  } finally {
    await spark.close();
    rmSync(folder, { recursive: true, force: true });
  }

  const adapterUsd = (ADAPTER / 3600) * STANDARD_DPU_HOUR_USD;
  console.log(`The adapter: 168 jobs, ${ADAPTER} DPU-seconds, ${adapterUsd.toFixed(2)} USD.\n`);
  console.log('| Day | Jobs | Ingestion runs | DPU-seconds | Adapter / ours | Check, Step Functions, Athena |');
  console.log('|---|---|---|---|---|---|');
  for (const [day, busy] of Object.entries(DAYS)) {
    for (const [variant, plan] of Object.entries(variants)) {
      const hours = [...busy, ...Array(24 - busy.length).fill([])];
      const jobs = hours.flatMap((feeds) => started.get(`${variant} ${feeds}`));
      // Upkeep is charged as often as it can start: daily when targets change, and weekly for the evidence alone.
      const upkeep = billed(seconds.upkeep) / (busy.length > 0 ? 1 : 7);
      const total = jobs.reduce((sum, kind) => sum + billed(seconds[kind]), upkeep);
      const rest = `${overhead(plan).toFixed(3)} USD, 1/${Math.floor(adapterUsd / overhead(plan))} of the adapter`;
      console.log(
        `| ${[day, variant, jobs.length, Math.round(total), (ADAPTER / total).toFixed(1), rest].join(' | ')} |`,
      );
    }
  }
}

main();
