import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import validateStateMachine from 'asl-validator';
import { Stack, Validations } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { ContractForgeProject, ContractForgeStack } from '../../lib';
import { projectFiles } from '../../lib/constructs/app';
import { cachedFolder } from '../../lib/local/cache';
import { findPython } from '../../lib/local/prerequisites';
import { runTool } from '../../lib/local/tool';
import { changedResources, contract, freshFolder, testApp, writeProject } from '../constructs/support/projects';
import { evaluate } from '../constructs/support/rights';

const ROOT = join(__dirname, '../..');
const CFN_LINT = '1.65.0';
const MINUTES = 60_000;

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const templatesIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.template.json'))
    .map((name) => join(folder, name));
const resourcesOf = (file, type) =>
  Object.values<{ Type; Properties }>(read(file).Resources).filter((x) => x.Type === type);

function cdkSynth(...context) {
  const folder = freshFolder();
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^AWS_(?!EC2_METADATA)/.test(name)));
  const args = [require.resolve('aws-cdk/bin/cdk'), 'synth', '--quiet', '--output', folder];
  const result = spawnSync(process.execPath, [...args, ...context.flatMap((pair) => ['-c', pair])], {
    cwd: ROOT,
    // Without a home folder or AWS settings, the command finds no credentials and so calls nothing.
    env: { ...env, HOME: folder, USERPROFILE: folder },
    encoding: 'utf8',
  });
  return { ...result, folder };
}

/** The faults in each state machine of a template, whether its definition is inline or an asset. */
function definitionFaults(folder, file) {
  return resourcesOf(file, 'AWS::StepFunctions::StateMachine').map(({ Properties }) => {
    const { DefinitionString, DefinitionS3Location, DefinitionSubstitutions = {} } = evaluate(Properties);
    const text =
      DefinitionString ?? readFileSync(join(folder, `asset.${DefinitionS3Location.Key.split('/').pop()}`), 'utf8');
    const filled = text.replace(/\$\{(\w+)\}/g, (whole, name) => DefinitionSubstitutions[name] ?? whole);
    return validateStateMachine(JSON.parse(filled), { checkArn: false }).errorsText();
  });
}

describe('cdk synth', () => {
  let synth: ReturnType<typeof cdkSynth>;
  beforeAll(() => {
    synth = cdkSynth();
  }, 3 * MINUTES);

  test('writes a stack for each example, which cdk-nag and the built-in validation accept', () => {
    expect({ status: synth.status, output: synth.status ? synth.stderr : '' }).toEqual({ status: 0, output: '' });
    expect(templatesIn(synth.folder)).toHaveLength(projectFiles(join(ROOT, 'projects')).length);
  });

  test('asl-validator accepts each state machine', () => {
    const faults = templatesIn(synth.folder).flatMap((file) => definitionFaults(synth.folder, file));
    expect(new Set(faults)).toEqual(new Set(['']));
  });

  test(
    'cfn-lint accepts each template',
    async () => {
      const folder = await cachedFolder({ name: `cfn-lint-${CFN_LINT}`, proof: 'bin/python' }, async (built) => {
        await runTool(await findPython(['3.15', '3.14', '3.13', '3.12', '3.11']), ['-m', 'venv', built], process.env);
        await runTool(join(built, 'bin/python'), ['-m', 'pip', 'install', `cfn-lint==${CFN_LINT}`], process.env);
      });
      const python = join(folder, 'bin/python');
      const lint = ['-c', 'from cfnlint.runner import main; main()', '--template', ...templatesIn(synth.folder)];
      const { status, stdout, stderr } = spawnSync(python, lint, { encoding: 'utf8' });
      expect({ status, output: stdout + stderr }).toEqual({ status: 0, output: '' });
    },
    5 * MINUTES,
  );

  test('a refused project ends with its findings, and no stack trace', () => {
    const { status, stderr } = cdkSynth(`project=${writeProject({ orders: contract('orders', { mode: 'upsert' }) })}`);
    expect(status).toBe(1);
    expect(stderr).toMatch(/orders\.ingestion\.yaml:\d+:\d+ error MERGE_KEYS_REQUIRED/);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

describe('at scale', () => {
  const operations = { alert_on_failure: true, alert_on_quality_fail: true, freshness_sla_minutes: 1440 };

  /** Chains of three, as from bronze to gold, with every alert on. */
  function contracts(count, groupOf = (_) => undefined) {
    const table = (i) => `customer_orders_${String(i).padStart(4, '0')}`;
    const entries = Array.from({ length: count }, (_, i) => {
      const upstream = { type: 'sql', query: `SELECT * FROM glue_catalog.shop_bronze.${table(i - 1)}` };
      const fields = { operations, extensions: { aws: { group: groupOf(i) } }, ...(i % 3 > 0 && { source: upstream }) };
      return [table(i), contract(table(i), fields)];
    });
    return Object.fromEntries(entries);
  }

  function synthesize(all, { nag = false } = {}) {
    const app = testApp();
    if (nag) Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
    new ContractForgeStack(app, 'Shop', {
      projectFile: writeProject(all, { project: { schedule: { cron: '0 6 * * *' } } }),
    });
    return app.synth().directory;
  }

  function expectWithinLimits(folder) {
    for (const file of templatesIn(folder)) {
      expect(Object.keys(read(file).Resources).length).toBeLessThan(500);
      expect(statSync(file).size).toBeLessThan(1_000_000);
    }
    expect(new Set(definitionFaults(folder, join(folder, 'Shop.template.json')))).toEqual(new Set(['']));
  }

  const contractJobs = (folder) =>
    templatesIn(folder)
      .flatMap((file) => resourcesOf(file, 'AWS::Glue::Job'))
      .filter(({ Properties }) => Properties.Name.includes('customer_orders'));

  test('150 contracts fit one stack', () => {
    const folder = synthesize(contracts(150), { nag: true });
    expect(templatesIn(folder)).toHaveLength(1);
    expect(contractJobs(folder)).toHaveLength(150);
    expectWithinLimits(folder);
  });

  test("they fit a stack of the user's own too, which indents its template by default", () => {
    const app = testApp();
    new ContractForgeProject(new Stack(app, 'Shop'), 'Orders', { projectFile: writeProject(contracts(150)) });
    expectWithinLimits(app.synth().directory);
  });

  test('300 contracts without groups are refused with the way out', () => {
    expect(() => synthesize(contracts(300))).toThrow('extensions.aws.group');
  });

  test('groups carry 1,000 contracts under one schedule, and one more moves no other', () => {
    const groupOf = (i) => `g${i % 10}`;
    const before = synthesize(contracts(1000, groupOf), { nag: true });
    expect(contractJobs(before)).toHaveLength(1000);
    expectWithinLimits(before);
    const starts = resourcesOf(join(before, 'Shop.template.json'), 'AWS::Scheduler::Schedule').filter(
      ({ Properties }) => JSON.stringify(Properties.Target).includes('StateMachine'),
    );
    expect(starts).toHaveLength(1);

    const after = synthesize(contracts(1001, groupOf));
    const changed = templatesIn(before).flatMap((file) =>
      changedResources(read(file), read(file.replace(before, after))),
    );
    expect(changed.filter((id) => /customerorders/.test(id)).map((id) => /\d{4}/.exec(id)[0])).toEqual([
      '1000',
      '1000',
    ]);
  });
});
