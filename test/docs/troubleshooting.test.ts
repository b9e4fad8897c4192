import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../lib/package-root';
import { readPage } from './pages';

test('the product says each thing that the troubleshooting page quotes', () => {
  const source = ['lib', 'runtime-assets']
    .flatMap((folder) => readdirSync(join(PACKAGE_ROOT, folder), { recursive: true }).map((path) => join(folder, path)))
    .filter((path) => /\.(ts|py)$/.test(path))
    .map((path) => readFileSync(join(PACKAGE_ROOT, path), 'utf8'))
    .join('\n');
  const quoted = [...readPage('docs/troubleshooting.md').matchAll(/^\| `([^`]+)`/gm)].map((match) => match[1]);

  expect(quoted.length).toBeGreaterThan(15);
  expect(quoted.filter((words) => !source.includes(words))).toEqual([]);
});
