import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from '@swc/core';
import { parse, stringify } from 'yaml';
import { LocalSpark } from '../../lib/local';
import { PACKAGE_ROOT } from '../../lib/package-root';
import { runCli } from '../cli/run-cli';
import { writeFiles } from '../contract/support';
import { commandsIn, FOLLOWED_PAGES, readPage } from '../docs/pages';

/** A fenced block, and the file that the sentence before it says to save it as or add it to. */
const BLOCK = /(?:(Save this as|Add this to)\s`([^`]+)`:\n\n)?^```(\w+)\n([\s\S]*?)^```$/gm;

const sections = FOLLOWED_PAGES.flatMap((page) => readPage(page).split(/^## /m).slice(1));
const home = process.cwd();
let shared: LocalSpark;

beforeAll(() => {
  process.chdir(writeFiles({}));
  // The commands on the reader's tables share one Spark, which spares each its start.
  const start = LocalSpark.start;
  jest.spyOn(LocalSpark, 'start').mockImplementation(async (options) => {
    if (options.stateDir !== '.contractforge') return start(options);
    shared ??= await start(options);
    return Object.create(shared, { close: { value: async () => {} } });
  });
});

afterAll(async () => {
  await shared?.close();
  process.chdir(home);
}, 120_000);

/** Maps merge. In a list, an item replaces the one of its name, or else comes last. */
function added(under, over) {
  if (Array.isArray(under)) return [...under.filter(({ name }) => !over.some((item) => item.name === name)), ...over];
  if (typeof under !== 'object') return over;
  return {
    ...under,
    ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, added(under[key], value)])),
  };
}

function commitAll() {
  const git = (...args) => execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args]);
  git('init', '--quiet');
  git('add', 'shop');
  git('commit', '--quiet', '--no-gpg-sign', '--message', 'Start');
}

const cells = (table) =>
  table
    .split('\n')
    .filter((line) => /\w/.test(line))
    .map((line) => line.trim().split(/\s+/));

test.each(sections.map((text) => [text.split('\n', 1)[0], text]))(
  '%s',
  async (_, text) => {
    let printed = '';
    for (const [, verb, path, language, code] of text.matchAll(BLOCK)) {
      if (verb === 'Save this as') writeFiles({ [path]: code }, '.');
      if (verb === 'Add this to')
        writeFiles({ [path]: stringify(added(parse(readFileSync(path, 'utf8')), parse(code))) }, '.');
      if (language === 'text') expect(cells(printed)).toEqual(cells(code));
      if (language === 'ts')
        expect(synthesized(code)).toEqual(expect.arrayContaining(['assembly-Delivery-Dev', 'assembly-Delivery-Prod']));
      for (const args of language === 'sh' ? commandsIn(code) : []) {
        const {
          code: exit,
          stdout,
          stderr,
        } = await runCli(...args, ...(args.includes('--format') ? [] : ['--format', 'table']));
        expect(exit === 0 ? '' : `${args.join(' ')}\n${stdout}${stderr}`).toBe('');
        if (args[0] === 'diff')
          expect(stdout).toMatch(/orders.*\n[\s\S]*daily\\?_revenue|daily\\?_revenue[\s\S]*orders/);
        printed = stdout;
      }
    }
    if (text.includes('Commit the project')) commitAll();
  },
  300_000,
);

/** Runs a CDK app against this checkout, and lists its cloud assembly. */
function synthesized(code) {
  const { code: script } = transformSync(code, {
    jsc: { parser: { syntax: 'typescript' } },
    module: { type: 'commonjs' },
  });
  writeFiles({ 'app.js': script.replace('"contractforge-cdk"', JSON.stringify(PACKAGE_ROOT)) }, '.');
  const env = { ...process.env, NODE_PATH: join(PACKAGE_ROOT, 'node_modules'), CDK_OUTDIR: 'cdk.out' };
  execFileSync(process.execPath, ['app.js'], { env, stdio: 'pipe' });
  return readdirSync('cdk.out');
}
