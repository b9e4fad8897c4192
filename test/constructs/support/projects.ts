import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { stringify } from 'yaml';
import { context } from '../../../cdk.json';
import { ContractForgeProject } from '../../../lib';

const root = mkdtempSync(join(tmpdir(), 'contractforge-constructs-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

// The CDK prints each warning as it synthesizes; the tests that care read the annotations.
beforeAll(() => void jest.spyOn(console, 'error').mockImplementation(() => {}));

export const freshFolder = () => mkdtempSync(join(root, 'x'));

/** A contract that appends the Parquet files under `s3://landing/<table>/` to `shop_bronze.<table>`. */
export function contract(table, fields = {}) {
  return {
    source: { type: 'parquet', path: `s3://landing/${table}/` },
    target: { catalog: 'shop', schema: 'bronze', table },
    mode: 'append',
    ...fields,
  };
}

/** Writes a project with a step for each contract, and returns its file. */
export function writeProject(contracts, { project = {}, environment = {}, aws = {}, fileOf = (step) => step } = {}) {
  const folder = freshFolder();
  const write = (path, content) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), stringify(JSON.parse(JSON.stringify(content))));
    return path;
  };
  const steps = Object.entries(contracts).map(([name, body]) => ({
    name,
    contracts: { aws: write(`contracts/${fileOf(name)}.ingestion.yaml`, body) },
  }));
  const settings = { adapter: 'aws', evidence: { database: 'shop_ops' }, parameters: { aws }, ...environment };
  const environments = { aws: write('aws.environment.yaml', settings) };
  return join(folder, write('project.yaml', { name: 'shop', environments, execution_order: steps, ...project }));
}

/** An app with the repository's feature flags. The built-in validator takes seconds to start, so it is off. */
export function testApp(props = {}) {
  return new App({ outdir: freshFolder(), context, builtinCloudFormationValidation: false, ...props });
}

export const ENV = { account: '111122223333', region: 'eu-west-1' };

/** Adds a project to a stack. `props` may be a function of the stack, for props that are constructs. */
export function deploy(projectFile, props: object | ((stack: Stack) => object) = {}, env: object = ENV) {
  const stack = new Stack(testApp(), 'Test', { env });
  const given = typeof props === 'function' ? props(stack) : props;
  const project = new ContractForgeProject(stack, 'Shop', { projectFile, ...given });
  let template: Template;
  return {
    stack,
    project,
    get template() {
      template ??= Template.fromStack(stack);
      return template;
    },
  };
}

export function warnings(stack) {
  return Annotations.fromStack(stack)
    .findWarning('*', Match.anyValue())
    .map(({ entry }) => String(entry.data))
    .join('\n');
}

/** The ids of the resources that differ between two templates. */
export function changedResources(before, after) {
  const ids = new Set([...Object.keys(before.Resources), ...Object.keys(after.Resources)]);
  return [...ids].filter((id) => JSON.stringify(before.Resources[id]) !== JSON.stringify(after.Resources[id])).sort();
}
