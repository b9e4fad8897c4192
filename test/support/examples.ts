import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../lib/package-root';
import { writeFiles } from '../contract/support';

export const example = (name) => join(PACKAGE_ROOT, 'projects', name);

/** A copy of an example, with each `[file, text, replacement]` planted. `file` is from `contracts`, without `.yaml`. */
export function planted(name, ...edits) {
  const root = writeFiles({});
  cpSync(example(name), root, { recursive: true });
  for (const [file, text, replacement] of edits) {
    const path = join('contracts', `${file}.yaml`);
    const before = existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : '';
    expect(before).toContain(text);
    writeFiles({ [path]: before.replace(text, replacement) }, root);
  }
  return root;
}
