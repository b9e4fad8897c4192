import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PACKAGE_ROOT } from '../package-root';
import { generatedFiles } from './generated-files';

for (const [path, text] of Object.entries(generatedFiles())) {
  mkdirSync(dirname(join(PACKAGE_ROOT, path)), { recursive: true });
  writeFileSync(join(PACKAGE_ROOT, path), text);
}
