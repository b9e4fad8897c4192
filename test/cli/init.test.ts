import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { allFindings, planProject } from '../../lib/plan';
import { writeFiles } from '../contract/support';
import { runCli } from './run-cli';

test.each([
  ['2026 Sales-EU', [], 'Sales-EU'],
  ['x', ['--name', 'null'], 'null'],
])('scaffolds a project in %s that plans', async (folder, flags, name) => {
  const root = join(writeFiles({}), folder);
  expect((await runCli('init', root, ...flags)).code).toBe(0);
  const plan = planProject({ projectFile: root });
  expect([plan.name, plan.steps.length]).toEqual([name, 2]);
  expect(allFindings(plan).filter(({ severity }) => severity !== 'warning')).toEqual([]);
  expect(Object.values(plan.localMap)).toEqual([join(root, 'data')]);
});

test('points editors at schemas that exist', async () => {
  const root = writeFiles({});
  const { files } = JSON.parse((await runCli('init', root)).stdout);
  const schemas = files
    .filter((file) => file.endsWith('.yaml'))
    .map((file) =>
      resolve(root, dirname(file), decodeURI(/\$schema=(.+)/.exec(readFileSync(join(root, file), 'utf8'))[1])),
    );
  expect(schemas.filter(existsSync)).toHaveLength(6);
});

test('overwrites nothing', async () => {
  const taken = writeFiles({ 'project.yaml': 'mine' });
  expect((await runCli('init', taken)).code).toBe(1);
  expect(readdirSync(taken)).toEqual(['project.yaml']);

  const app = writeFiles({ 'cdk.json': 'mine' });
  expect((await runCli('init', app)).code).toBe(0);
  expect(readFileSync(join(app, 'cdk.json'), 'utf8')).toBe('mine');
});

test('refuses a name that AWS would not take', async () => {
  expect((await runCli('init', writeFiles({}), '--name', 'a"b')).code).toBe(2);
});
