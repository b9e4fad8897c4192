import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { PACKAGE_ROOT } from '../../package-root';
import type { Archive } from './publish';

/** The module of the check's function, from the root of its zip. */
export const CHECK_MODULE = 'operations/check/handler';

let cached: Archive | undefined;

/** The compiled handler and every file of ours that it loads. Lambda's runtime has the AWS SDK, so nothing is bundled. */
export function checkFiles(): Archive {
  if (cached) return cached;
  const files: Record<string, string> = {};
  const paths = new Set([`${CHECK_MODULE}.js`]);
  for (const path of paths) {
    const text = readFileSync(join(PACKAGE_ROOT, 'dist/lib', path), 'utf8').replaceAll('\r\n', '\n');
    files[path] = text;
    for (const [, required = ''] of text.matchAll(/require\("(\.[^"]+)"\)/g)) {
      paths.add(posix.join(posix.dirname(path), `${required}.js`));
    }
  }
  cached = files;
  return cached;
}
