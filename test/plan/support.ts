import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { allFindings, planProject } from '../../lib/plan';

const scratch = mkdtempSync(join(tmpdir(), 'contractforge-plan-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** A contract that plans without a finding. Its table is `shop_<layer>.<table>`. */
export function contract(table, fields = {}) {
  return {
    source: { type: 'parquet', path: `s3://landing/${table}/` },
    target: { catalog: 'shop', schema: fields.layer ?? 'bronze', table },
    ...fields,
  };
}

export const fromSql = (query) => ({ source: { type: 'sql', query } });
export const withAws = (aws) => ({ extensions: { aws } });

/** Writes a project with a step for each contract, and returns its project file. A string is written as it is. */
export function writeProject({
  contracts = { orders: contract('orders') },
  steps = {},
  project,
  environment,
  aws,
  files,
}) {
  const root = mkdtempSync(join(scratch, 'project-'));
  const paths = Object.keys(contracts).map((_, index) => `contracts/c${index}.ingestion.yaml`);
  const all = {
    'project.yaml': {
      name: 'web_shop',
      environments: { aws: 'aws.environment.yaml' },
      execution_order: Object.keys(contracts).map((name, at) => ({
        name,
        contracts: { aws: paths[at] },
        ...steps[name],
      })),
      ...project,
    },
    'aws.environment.yaml': { adapter: 'aws', ...(aws && { parameters: { aws } }), ...environment },
    ...Object.fromEntries(Object.values(contracts).map((content, at) => [paths[at], content])),
    ...files,
  };
  for (const [path, content] of Object.entries(all)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(
      join(root, path),
      typeof content === 'string' ? content : stringify(content, { aliasDuplicateObjects: false }),
    );
  }
  return join(root, 'project.yaml');
}

export function plan(description, options = {}) {
  return planProject({ projectFile: writeProject(description), ...options });
}

/** Plans a project whose one contract has these fields. */
export function planOne(fields, description = {}, options = {}) {
  return plan({ contracts: { orders: contract('orders', fields) }, ...description }, options);
}

export const stepOf = (planned, name) => planned.steps.find((step) => step.name === name);

/** Each finding as its code and field. */
export const raised = (planned) => allFindings(planned).map(({ code, place }) => `${code} ${place.path}`.trim());
