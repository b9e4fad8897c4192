import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { contractTests, loadChecked } from '../../lib/contract';
import { allFindings, formatFinding, planProject } from '../../lib/plan';
import { writeFiles } from '../contract/support';
import { examples, REFERENCE_PAGES } from './pages';

const CONTRACT = 'contracts/bronze_orders.ingestion.yaml';
const ENVIRONMENT = 'environments/dev.environment.yaml';

const step = (name) => ({ name, contracts: { aws: `contracts/${name}.ingestion.yaml` } });
const table = (schema) => ({ catalog: 'shop', schema, table: 'orders' });
const FILES = { type: 'incremental_files', format: 'parquet', path: 's3://landing/orders/' };
const KAFKA = {
  type: 'kafka_available_now',
  bootstrap_servers: 'broker.example:9092',
  topic: 'orders',
  checkpoint_location: 's3://state/orders',
};
const DATABASE = { type: 'postgres', url: '{{ secret:shop/url }}' };
const WATERMARKED = { ...DATABASE, table: 'orders', incremental: { watermark_column: 'updated_at' } };

/** The small project that every example is merged into. */
const PROJECT = {
  'project.yaml': {
    name: 'shop',
    environments: { dev: ENVIRONMENT },
    execution_order: [step('bronze_orders'), step('silver_orders')],
  },
  [ENVIRONMENT]: { adapter: 'aws', parameters: { landing: 's3://landing' } },
  [CONTRACT]: { source: FILES, target: table('bronze') },
  'contracts/silver_orders.ingestion.yaml': {
    source: { type: 'table', table: 'shop_bronze.orders' },
    target: table('silver'),
  },
  'connections/shop.yaml': DATABASE,
};

/** Where an example belongs: the first entry that lists one of its top-level keys, or else the contract. */
const HOMES = [
  [['environments', 'execution_order', 'schedule', 'defaults'], (example) => ['project.yaml', example]],
  [['adapter', 'parameters', 'evidence'], (example) => [ENVIRONMENT, example]],
  [['task_key'], (example) => ['shop_acceptance.yaml', example]],
  [['alert_on_failure'], (example) => ['contracts/bronze_orders.operations.yaml', example]],
  [['glue_job', 'http'], (aws) => [CONTRACT, { extensions: { aws } }]],
  [['options'], (example) => [CONTRACT, { source: { ...KAFKA, ...example } }]],
  [['execution'], (example) => [CONTRACT, { source: { type: 'parquet', path: FILES.path }, ...example }]],
];

function homeOf(example) {
  const home = HOMES.find(([keys]) => keys.some((key) => key in example))?.[1];
  if (home) return home(example);
  const { msk, progress } = example.extensions?.aws ?? {};
  const source = (msk && KAFKA) ?? (progress && WATERMARKED);
  return [CONTRACT, { ...(source && { source }), ...example }];
}

// The example of another platform's row counts is no part of a project.
const all = examples('yaml', REFERENCE_PAGES)
  .filter(({ code }) => /^[^#\s]/m.test(code))
  .map((example) => ({ ...example, data: parse(example.code) }));

test.each(all.filter(({ data }) => 'tests' in data))('$place is a valid test file', ({ code }) => {
  const problems = [];
  loadChecked(contractTests, join(writeFiles({ 'a.test.yaml': code }), 'a.test.yaml'), problems);
  expect(problems).toEqual([]);
});

test.each(all.filter(({ data }) => !('counts' in data || 'tests' in data)))(
  '$place plans without a blocker',
  ({ data }) => {
    const [path, fields] = homeOf(data);
    const files = Object.entries({ ...PROJECT, [path]: { ...PROJECT[path], ...fields } });
    const root = writeFiles(Object.fromEntries(files.map(([file, content]) => [file, stringify(content)])));

    const findings = allFindings(planProject({ projectFile: join(root, 'project.yaml'), environment: 'dev' }));

    const faults = findings.filter(({ severity, code }) => severity === 'blocker' || /^UNKNOWN_|_IGNORED$/.test(code));
    expect(faults.map(formatFinding)).toEqual([]);
  },
);
