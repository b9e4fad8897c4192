import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { digest } from '../../lib/local/digest';
import { PACKAGE_ROOT } from '../../lib/package-root';
import { devDependencies, version } from '../../package.json';
import { writeFiles } from '../contract/support';
import { commandsIn, examples } from '../docs/pages';

jest.setTimeout(600_000);

const readme = (language) => examples(language, ['README.md']).map(({ code }) => code);
const commands = readme('sh').flatMap((script) => commandsIn(script));
const readmeCommand = (name) => commands.find(([command]) => command === name);

const scratch = writeFiles({});
const clone = join(scratch, 'contractforge-cdk');
const APPS = [
  { from: 'a tarball', type: 'commonjs', folder: join(scratch, 'tarball app') },
  { from: 'a git URL', type: 'module', folder: join(scratch, 'git app') },
];
const [tarballApp, gitApp] = APPS.map(({ folder }) => folder);
const installedIn = (app) => join(app, 'node_modules/contractforge-cdk');

// The app's own test, in plain JavaScript so that jest needs no transformer.
const USERS_TEST = `
const { Stack } = require('aws-cdk-lib');
const { Template } = require('aws-cdk-lib/assertions');
const { ContractForgeProject } = require('contractforge-cdk');

test('the stack', () => {
  const stack = new Stack();
  new ContractForgeProject(stack, 'Orders', { projectFile: 'shop/project.yaml' });
  expect(Template.fromStack(stack).toJSON()).toMatchSnapshot();
}, 120000);
`;

/** Runs a program without what an outer npm or jest has set. */
async function run(cwd, [program, ...args], settings = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_(package|lifecycle)_|JEST_)/.test(name));
  return promisify(execFile)(program, args, { cwd, env: { ...Object.fromEntries(inherited), ...settings } }).catch(
    (error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    },
  );
}

/** jest, tsc and the CDK's command are the checkout's: installing them again would prove nothing. */
const tool = (name) => join(PACKAGE_ROOT, 'node_modules/.bin', name);
const cli = (app, args, settings?) => run(app, ['node_modules/.bin/contractforge-cdk', ...args], settings);

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => !path.startsWith('node_modules/'))
    .sort();

/** Packing builds, so it is done in a copy, where it can't change `dist/` under another test. */
async function cloneAndPack() {
  const made = /^(\.git|node_modules|dist|cdk\.out|\.contractforge|\.\w+_cache)$/;
  cpSync(PACKAGE_ROOT, clone, { recursive: true, filter: (path) => !made.test(relative(PACKAGE_ROOT, path)) });
  const git = (...args) => run(clone, ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args]);
  await git('init');
  await git('add', '.');
  await git('commit', '--quiet', '--no-gpg-sign', '--message', 'Release');
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(clone, 'node_modules'));
  await run(clone, ['npm', 'pack']);
  rmSync(join(clone, 'node_modules'));
}

async function createApp({ folder, type }, source) {
  const dependencies = Object.fromEntries(['aws-cdk-lib', 'constructs'].map((name) => [name, devDependencies[name]]));
  const compilerOptions = { module: 'nodenext', strict: true, skipLibCheck: true, types: [] };
  const settings = {
    'package.json': { name: 'app', private: true, type, dependencies },
    'tsconfig.json': { compilerOptions, files: ['app.ts'] },
    'cdk.json': { app: 'node app.js' },
    'jest.config.json': { snapshotSerializers: ['contractforge-cdk/jest-serializer'], transform: {} },
  };
  const json = Object.entries(settings).map(([file, content]) => [file, JSON.stringify(content)]);
  writeFiles({ ...Object.fromEntries(json), 'app.ts': readme('ts')[0], 'stack.test.cjs': USERS_TEST }, folder);
  await run(folder, ['npm', 'install', '--prefer-offline', '--no-audit', source]);
  await cli(folder, readmeCommand('init'));
  await run(folder, [tool('tsc')]);
}

beforeAll(async () => {
  await cloneAndPack();
  const tarball = /^npm install (\S+\.tgz)$/m.exec(readme('sh').join(''))[1];
  expect(tarball).toContain(version);
  await Promise.all([createApp(APPS[0], tarball), createApp(APPS[1], `git+${pathToFileURL(clone)}`)]);
});

test('the package holds code, types, schemas, the runner, the command and the manual, and nothing else', () => {
  const files = filesIn(installedIn(tarballApp));
  const wanted =
    /^(dist\/(lib|bin)\/.*\.(js|d\.ts)|schemas\/[\w-]+\.schema\.json|runtime-assets\/.*\.py|docs\/.*\.(md|yml))$/;

  expect(files.filter((path) => !wanted.test(path))).toEqual(['CHANGELOG.md', 'LICENSE', 'README.md', 'package.json']);
  const sources = ['runtime-assets', 'schemas', 'docs'].flatMap((folder) =>
    filesIn(join(clone, folder)).map((path) => join(folder, path)),
  );
  expect(files).toEqual(expect.arrayContaining(sources.filter((path) => /\.(py|json|md)$/.test(path))));
});

test('a git URL installs the same bytes as the tarball', () => {
  const contents = (root) => filesIn(root).map((path) => `${path} ${digest([readFileSync(join(root, path), 'utf8')])}`);

  expect(contents(installedIn(gitApp))).toEqual(contents(installedIn(tarballApp)));
});

test("init writes the README's contract, and it plans without a finding", async () => {
  const written = readFileSync(join(gitApp, 'shop/contracts/orders.ingestion.yaml'), 'utf8');

  expect(written.replace(/^#.*\n/, '')).toBe(readme('yaml')[0]);
  expect(JSON.parse((await cli(gitApp, readmeCommand('plan'))).stdout).status).toBe('SUPPORTED');
});

async function synthesizedJobs(folder, stack) {
  const output = join(folder, 'cdk.out');
  await run(folder, [tool('cdk'), 'synth', '--quiet', '--no-notices', '--output', output]);
  const { Resources } = JSON.parse(readFileSync(join(output, `${stack}.template.json`), 'utf8'));
  return Object.values(Resources)
    .filter(({ Type }) => Type === 'AWS::Glue::Job')
    .map(({ Properties }) => Properties.Name);
}

const JOBS = expect.arrayContaining(['contractforge_shop_bronze_orders', 'contractforge_shop_gold_daily_revenue']);

test.each(APPS)("the README's app synthesizes as $type, from $from", async ({ folder }) => {
  expect(await synthesizedJobs(folder, 'Shop')).toEqual(JOBS);
});

test('a new project synthesizes with the cdk.json that init writes', async () => {
  expect(await synthesizedJobs(join(tarballApp, 'shop'), 'shop')).toEqual(JOBS);
});

test("a user's snapshot holds in the other install", async () => {
  const jestIn = async ({ folder }, flag) =>
    JSON.parse((await run(folder, [tool('jest'), '--json', '--testRegex=test.cjs$', flag])).stdout).snapshot;

  expect(await jestIn(APPS[0], '--updateSnapshot')).toMatchObject({ added: 1 });
  cpSync(join(tarballApp, '__snapshots__'), join(gitApp, '__snapshots__'), { recursive: true });
  expect(await jestIn(APPS[1], '--ci')).toMatchObject({ matched: 1, unmatched: 0 });
});

test('the local run prints what the README shows, on the newest Python too', async () => {
  const { stdout } = await cli(gitApp, [...readmeCommand('run-project'), '--format', 'table'], {
    CONTRACTFORGE_PYTHON: 'python3.15',
  });

  expect(stdout).toBe(readme('text')[0]);
});
