import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { PACKAGE_ROOT } from '../../package-root';

type Files = Readonly<Record<string, string>>;

/** The files of a new project, by path. The `optional` ones give way to files that the folder has already. */
interface NewProject {
  readonly required: Files;
  readonly optional: Files;
}

export const LANDING = 's3://amzn-s3-demo-bucket/landing';

const packaged = (from: string, path: string): string => relative(from, join(PACKAGE_ROOT, path)).replaceAll('\\', '/');

/** The line that points an editor at the JSON Schema, for a file in the folder `from`. */
export function schemaComment(from: string, kind: string): string {
  return `# yaml-language-server: $schema=${encodeURI(packaged(from, `schemas/${kind}.schema.json`))}`;
}

/** Writes all of a new project or nothing, and returns the paths. */
export function writeProject(folder: string, { required, optional }: NewProject): string[] {
  const exists = (path: string): boolean => lstatSync(join(folder, path), { throwIfNoEntry: false }) !== undefined;
  const taken = Object.keys(required).filter(exists);
  if (taken.length > 0) {
    throw new Error(`${folder} already holds ${taken.join(', ')}. Nothing was written; choose another folder.`);
  }
  const files = Object.entries({ ...required, ...optional }).filter(([path]) => !exists(path));
  for (const [path, text] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { flag: 'wx' });
  }
  return files.map(([path]) => path);
}

/** A project that has no steps yet. */
export function emptyProject(name: string, folder: string): NewProject {
  const app = { app: `node "${packaged(folder, 'dist/bin/app.js')}"`, context: { project: 'project.yaml' } };
  return {
    optional: {
      'cdk.json': `${JSON.stringify(app, null, 2)}\n`,
      '.gitignore': 'node_modules/\ncdk.out/\n.contractforge/\n',
    },
    required: {
      'project.yaml': `${schemaComment(folder, 'project')}
name: "${name}"

environments:
  aws: environments/aws.environment.yaml

defaults:
  catalog: "${name}"
  schemas:
    bronze: bronze
    silver: silver
    gold: gold
  schema_policy: additive_only

schedule:
  cron: "0 6 * * *"
  timezone: UTC
  enabled: false

execution_order:
`,
      'environments/aws.environment.yaml': `${schemaComment(join(folder, 'environments'), 'environment')}
name: dev
adapter: aws

evidence:
  database: "${name.toLowerCase().replaceAll('-', '_')}_ops"

parameters:
  # Where the files arrive. Put your own bucket here before you deploy.
  landing: ${LANDING}
  aws:
    local:
      # Local runs read this folder instead.
      map:
        "{{ parameter:landing }}": data
`,
    },
  };
}

/** A project with two steps, their sample data and a test. */
export function starterProject(name: string, folder: string): NewProject {
  const { required, optional } = emptyProject(name, folder);
  const schema = (kind: string): string => schemaComment(join(folder, 'contracts'), kind);
  return {
    optional,
    required: {
      ...required,
      'project.yaml': `${required['project.yaml']}  - name: orders
    contracts:
      aws: contracts/orders.ingestion.yaml
  - name: daily_revenue
    depends_on: [orders]
    contracts:
      aws: contracts/daily_revenue.ingestion.yaml
`,
      'contracts/orders.ingestion.yaml': `${schema('ingestion')}
source:
  type: incremental_files
  path: "{{ parameter:landing }}/orders/"
  format: csv
  options: { header: true }

target: { table: orders }
layer: bronze
mode: upsert
merge_keys: [order_id]

transform:
  cast: { order_id: BIGINT, amount: "DECIMAL(12,2)", ordered_on: DATE, updated_at: TIMESTAMP }
  standardize:
    status: { trim: true, lower: true }
  deduplicate: { keys: [order_id], order_by: updated_at DESC }

on_quality_fail: quarantine
quality_rules:
  not_null: [ordered_on]
  accepted_values: { status: [paid, cancelled] }
  expressions:
    - { name: amount_not_negative, expression: amount >= 0 }
`,
      'contracts/orders.test.yaml': `${schema('test')}
tests:
  - name: an order keeps its latest state, and a negative amount is rejected
    given:
      rows:
        - { order_id: 1, status: Paid, amount: 19.90, ordered_on: 2026-01-05, updated_at: 2026-01-05 09:00:00 }
        - { order_id: 1, status: cancelled, amount: 19.90, ordered_on: 2026-01-05, updated_at: 2026-01-05 10:00:00 }
        - { order_id: 2, status: paid, amount: -3.00, ordered_on: 2026-01-06, updated_at: 2026-01-06 08:00:00 }
    expect:
      rows:
        - { order_id: 1, status: cancelled, amount: 19.90 }
      rejected:
        - { rule: amount_not_negative, row: { order_id: 2 } }
`,
      'contracts/orders.operations.yaml': `${schema('operations')}
criticality: medium
expected_frequency: daily
alert_on_failure: true
`,
      'contracts/daily_revenue.ingestion.yaml': `${schema('ingestion')}
source:
  type: sql
  query: |
    SELECT ordered_on, count(*) AS orders, sum(amount) AS revenue
    FROM {{ table_ref:bronze.orders }}
    WHERE status = 'paid'
    GROUP BY ordered_on

target:
  table: daily_revenue

layer: gold
mode: overwrite

quality_rules:
  unique_key: [ordered_on]
`,
      'data/orders/first.csv': `order_id,status,amount,ordered_on,updated_at
1,paid,19.90,2026-01-05,2026-01-05 09:12:00
2,Paid,42.00,2026-01-05,2026-01-05 11:40:00
3,cancelled,7.50,2026-01-06,2026-01-06 08:03:00
4,paid,120.00,2026-01-06,2026-01-06 16:27:00
5,paid,-3.00,2026-01-06,2026-01-06 17:55:00
`,
    },
  };
}
