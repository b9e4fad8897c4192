import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CfnResource, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { ContractForgeProject, ContractForgeStack, snapshotSerializer } from '../../lib';
import { addProjectStacks } from '../../lib/constructs/app';
import { changedResources, contract, testApp, warnings, writeProject } from './support/projects';

const stackOf = (projectFile) => new ContractForgeStack(testApp(), 'Shop', { projectFile });
const templateOf = (projectFile) => Template.fromStack(stackOf(projectFile)).toJSON();
const daily = { project: { schedule: { cron: '0 6 * * *' } } };
const [orders, refunds] = [contract('orders'), contract('refunds')];

describe('diffs', () => {
  const before = templateOf(writeProject({ orders, refunds }, daily));

  test('reordered steps and renamed files, in another folder, change nothing', () => {
    const after = templateOf(writeProject({ refunds, orders }, { ...daily, fileOf: (step) => `moved/${step}_v2` }));
    expect(JSON.stringify(after)).toBe(JSON.stringify(before));
  });

  test('a new schedule and a renamed step change no logical id', () => {
    const after = templateOf(
      writeProject({ sales: orders, refunds }, { project: { schedule: { cron: '30 7 * * 1' } } }),
    );
    expect(Object.keys(after.Resources).sort()).toEqual(Object.keys(before.Resources).sort());
  });

  test("editing a contract's source changes only its job, its role and the check's role", () => {
    const edited = contract('orders', {
      source: { type: 'parquet', path: 's3://other/in/' },
      filter_expression: 'id > 0',
    });
    expect(changedResources(before, templateOf(writeProject({ orders: edited, refunds }, daily)))).toEqual([
      expect.stringMatching(/^ProjectJobscontractforgeshopbronzeorders[0-9A-F]{8}$/),
      expect.stringMatching(/^ProjectJobscontractforgeshopbronzeordersRole/),
      // It lists the new source.
      expect.stringMatching(/^ProjectOrchestrationCheckRole/),
    ]);
  });

  test("editing a contract's rules changes only its own job and role, though it can then never be skipped", () => {
    const ruled = (expression) => {
      const edited = contract('orders', {
        mode: 'overwrite',
        quality_rules: { expressions: [{ name: 'a', expression }] },
      });
      return templateOf(writeProject({ orders: edited, refunds }, daily));
    };
    expect(changedResources(ruled('id > 0'), ruled('day <= current_date()'))).toEqual([
      expect.stringMatching(/^ProjectJobscontractforgeshopbronzeorders[0-9A-F]{8}$/),
      expect.stringMatching(/^ProjectJobscontractforgeshopbronzeordersRole/),
    ]);
  });

  test("adding a contract changes no other contract's resources", () => {
    const after = templateOf(writeProject({ carts: contract('carts'), orders, refunds }, daily));
    expect(changedResources(before, after).filter((id) => /orders|refunds/.test(id))).toEqual([]);
  });

  test('the logical ids of what holds data are fixed', () => {
    const holdsData = ([, { Type }]) => /Bucket$|Key$|Database$/.test(Type);
    expect(
      Object.entries<{ Type }>(before.Resources)
        .filter(holdsData)
        .map(([id]) => id),
    ).toEqual([
      'ProjectKey6FC0972B',
      'ProjectWarehouseAccessLogsAA968A7B',
      'ProjectWarehouseBucket0B77A025',
      'ProjectDatabasesshopbronzeA04587A1',
      'ProjectDatabasesshopops90D54B43',
    ]);
  });
});

test("the environment's region and artifacts.uri are the stack's", () => {
  const environment = { artifacts: { uri: 's3://artifacts/shop' } };
  const stack = stackOf(writeProject({ orders }, { environment, aws: { region: 'eu-north-1' } }));
  expect(stack.region).toBe('eu-north-1');
  expect(stack.project.job('orders').planUrl).toMatch(/^s3:\/\/artifacts\/shop\/[0-9a-f]{64}\.json$/);
  expect(warnings(stack)).toBe('');
});

test('copies of the contracts and a manifest are published only when the environment asks', () => {
  const published = (artifacts) => {
    const { directory } = stackOf(writeProject({ orders }, { environment: { artifacts } })).node.root.synth();
    const { files } = JSON.parse(readFileSync(join(directory, 'Shop.assets.json'), 'utf8'));
    return Object.values<{ displayName }>(files).map(({ displayName }) => displayName);
  };
  const plain = published({});
  const all = published({ include_contract_bundle: true, include_normalized_contract: true, include_manifest: true });
  expect(all.filter((name) => !plain.includes(name))).toEqual([
    'jobs/shop_bronze.orders/original/orders.ingestion.yaml',
    'jobs/shop_bronze.orders/normalized_contract.json',
    'manifest.json',
  ]);
});

test('a group is a nested stack that exports nothing, and the other contracts stay where they were', () => {
  const grouped = contract('refunds', { extensions: { aws: { group: 'finance' } } });
  const stack = stackOf(writeProject({ orders, refunds: grouped }));
  const group = stack.project.groups.get('finance');
  expect([stack.project.job('orders').stack === stack, stack.project.job('refunds').stack === group]).toEqual([
    true,
    true,
  ]);
  expect(Template.fromStack(group).toJSON().Outputs).toBeUndefined();
});

describe("CloudFormation's limits", () => {
  const padded = (count, bytes) => {
    const stack = new Stack(testApp(), 'Test');
    new ContractForgeProject(stack, 'Shop', { projectFile: writeProject({ orders }) });
    for (let i = 0; i < count; i++) {
      new CfnResource(stack, `Other${i}`, { type: 'Custom::Other', properties: { Text: 'x'.repeat(bytes) } });
    }
    return () => Template.fromStack(stack);
  };

  test('too many resources fail with the way out', () => {
    expect(padded(500, 1)).toThrow(/resources, and CloudFormation allows 500.*extensions\.aws\.group/);
  });

  test('too large a template fails with the way out', () => {
    expect(padded(1, 1_000_000)).toThrow(/bytes, and CloudFormation allows 1000000.*extensions\.aws\.group/);
  });
});

test('the app takes its project, parameters and environment from the context', () => {
  const project = writeProject({
    orders: contract('orders', { source: { type: 'parquet', path: '{{ parameter:in }}' } }),
  });
  const app = testApp({ context: { project, environment: 'aws', 'parameter:in': 's3://inbox/orders/' } });
  const [stack, ...others] = addProjectStacks(app, 'projects');
  expect([stack.stackName, others]).toEqual(['shop', []]);
  expect(stack.project.plan.steps[0].job.access.readPaths).toEqual(['s3://inbox/orders']);
});

test("the serializer hides the runner's hashes and keeps the plan's", () => {
  expect.addSnapshotSerializer(snapshotSerializer);
  const stack = stackOf(writeProject({ orders }, { environment: { artifacts: { uri: 's3://artifacts/' } } }));
  const { Command, DefaultArguments } = Object.values(
    Template.fromStack(stack).findResources('AWS::Glue::Job', {
      Properties: { Name: 'contractforge_shop_bronze_orders' },
    }),
  )[0].Properties;
  expect([Command.ScriptLocation, DefaultArguments['--extra-py-files']]).toMatchInlineSnapshot(`
    [
      "s3://artifacts/[contractforge-runner].py",
      "s3://artifacts/[contractforge-runner].zip",
    ]
  `);
  expect(snapshotSerializer.test(DefaultArguments['--CONTRACTFORGE_PLAN'])).toBe(false);
});

test("the serializer hides the order that the runner's hashes give a policy's resources", () => {
  const [policy] = Object.values<{ Type; Properties }>(templateOf(writeProject({ orders })).Resources).filter(
    ({ Type }) => Type === 'AWS::IAM::Policy',
  );
  const assets = policy.Properties.PolicyDocument.Statement.find(({ Action }) => Action === 's3:GetObject');
  const print = (statement) => snapshotSerializer.serialize(statement, {}, '', 0, [], (value) => JSON.stringify(value));
  expect(assets.Resource).toHaveLength(2);
  expect(print({ ...assets, Resource: assets.Resource.toReversed() })).toBe(print(assets));
  expect(snapshotSerializer.test(JSON.parse(print(assets)))).toBe(false);
});

test("the serializer hides the hash of a group's template, which follows the runner's", () => {
  const { Resources } = templateOf(
    writeProject({ orders: contract('orders', { extensions: { aws: { group: 'a' } } }) }),
  );
  const group = Object.values<{ Type }>(Resources).find(({ Type }) => Type === 'AWS::CloudFormation::Stack');
  const printed = snapshotSerializer.serialize(group, {}, '', 0, [], (value) => JSON.stringify(value));
  expect(snapshotSerializer.test(group)).toBe(true);
  expect(printed).toContain('/[contractforge-group].json');
  expect(snapshotSerializer.test(JSON.parse(printed))).toBe(false);
});

test('the library loads no AWS SDK', () => {
  const list = `require(${JSON.stringify(join(__dirname, '../../dist/lib'))}); console.log(Object.keys(require.cache).join())`;
  const loaded = execFileSync(process.execPath, ['-e', list], { encoding: 'utf8' });
  expect(loaded).toContain('contractforge-project.js');
  expect(loaded).not.toMatch(/@aws-sdk|cdk-nag/);
});
