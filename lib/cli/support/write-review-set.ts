import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ProjectPlan } from '../../plan/project-plan';
import { jsonFile, MANIFEST_FILE, MANIFEST_FORMAT, type Manifest, manifestOf } from '../../plan/review/manifest';
import { type RunnerSource, reviewSet } from '../../plan/review/review-set';

/** Only such paths are ever written, so only such paths are removed, whatever a manifest says. */
const OWN_PATH = /^(?:jobs|evidence|runner)(?:\/(?!\.\.)[^/\\]+)+$/;

/** Writes the review set and its manifest, and removes what an earlier one left that is no longer part of it. */
export function writeReviewSet(plan: ProjectPlan, runner: RunnerSource, folder: string): Manifest {
  const files = reviewSet(plan, runner);
  const manifest = manifestOf(plan, files);
  for (const path of earlierPaths(folder)) {
    if (OWN_PATH.test(path) && !(path in files)) rmSync(join(folder, path), { force: true });
  }
  for (const [path, text] of Object.entries({ ...files, [MANIFEST_FILE]: jsonFile(manifest) })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return manifest;
}

function earlierPaths(folder: string): string[] {
  const file = join(folder, MANIFEST_FILE);
  try {
    const earlier: Manifest = JSON.parse(readFileSync(file, 'utf8'));
    if (earlier.format === MANIFEST_FORMAT) return earlier.artifacts.map(({ path }) => path);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return [];
  }
  throw new Error(`${file} is not the manifest of a review set, and would be replaced. Choose another folder.`);
}
