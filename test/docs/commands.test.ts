import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, parse } from 'node:path';
import { parse as parseYaml } from 'yaml';
import { starterProject } from '../../lib/cli/support/starter-project';
import { PACKAGE_ROOT } from '../../lib/package-root';
import { runCli } from '../cli/run-cli';
import { writeFiles } from '../contract/support';
import { commandsIn, examples, PAGES, proseOf, REFERENCE_PAGES, readPage } from './pages';

const NEED_NOTHING = ['init', 'plan', 'diff', 'sources', 'cleanup-project'];
const WORKFLOW = 'docs/examples/pipeline.yml';

const scripts = [
  ...examples('sh', REFERENCE_PAGES),
  ...Object.values(parseYaml(readPage(WORKFLOW)).jobs).flatMap(({ steps }) =>
    steps.map(({ run = '' }) => ({ place: WORKFLOW, code: run })),
  ),
];
const inScripts = scripts.flatMap(({ place, code }) =>
  commandsIn(code, { KEY: 'prod', BASE: 'origin/main' }).map((args) => [place, args.join(' '), args]),
);
const inProse = PAGES.flatMap((page) =>
  [...proseOf(page).matchAll(/`((?:npx )?contractforge-cdk [^`]+)`/g)].flatMap(([, code]) =>
    commandsIn(code.replaceAll('\n', ' ')).map((args) => [page, args.join(' '), args]),
  ),
);

let reallyRun = [];
const home = process.cwd();

beforeAll(() => {
  // The real program parses every line, but a command that needs Spark or AWS stops there.
  for (const { name, ext } of readdirSync(join(PACKAGE_ROOT, 'lib/cli')).map(parse)) {
    if (ext !== '.ts' || ['main', 'command', 'output'].includes(name)) continue;
    const path = `../../lib/cli/${name}`;
    jest.doMock(path, () => ({
      run: (...args) => (reallyRun.includes(name) ? jest.requireActual(path).run(...args) : { json: {}, sections: [] }),
    }));
  }
  process.chdir(readersRepository());
});
afterAll(() => process.chdir(home));

/** A repository with the projects that the examples name. */
function readersRepository() {
  const root = writeFiles({});
  for (const folder of ['.', 'old', 'new'].map((path) => join(root, path))) {
    const file = join(writeFiles(starterProject('shop', folder).required, folder), 'project.yaml');
    const keys = readFileSync(file, 'utf8').replace(/^ {2}aws: (environments.*\n)/m, '$&  dev: $1  prod: $1');
    writeFiles({ 'project.yaml': keys }, folder);
  }
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: root });
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--no-gpg-sign', '--message', 'Start');
  git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  symlinkSync(join(PACKAGE_ROOT, 'projects'), join(root, 'projects'));
  return root;
}

async function expectSuccess(args) {
  const { code, stderr } = await runCli(...args);
  expect(code === 0 ? '' : `exit ${code}: ${stderr}`).toBe('');
}

test.each(inScripts)(
  '%s: %s',
  (_place, _line, args) => {
    reallyRun = args.includes('--from') ? [] : NEED_NOTHING;
    return expectSuccess(args);
  },
  30_000,
);

test.each(inProse)('%s mentions %s', (_page, _line, args) => {
  reallyRun = [];
  // A bare name stands for the command, whatever arguments it takes.
  return expectSuccess(args.length === 1 ? ['help', ...args] : args);
});
