import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { type LoadedProject, startOf, stemOf } from '../../contract';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import type { Finding } from '../project-plan';

const INGESTION_FILE = /\.ingestion\.(ya?ml|json)$/;

/** Warns of each ingestion file that no step lists for any platform. It looks in the folders that hold contracts. */
export function reportUnlisted({ root, steps }: LoadedProject, findings: Finding[]): void {
  const bundleOf = (file: string): string => join(dirname(file), stemOf(file));
  const listed = steps
    .flatMap(({ entry }) => Object.values(entry.value.contracts))
    .map((reference) => resolve(root, reference.replace(/^project:\/\//, '').replaceAll('\\', '/')));
  const bundles = new Set(listed.map(bundleOf));
  const folders = new Set(listed.map((file) => relative(root, dirname(file)).split(sep)[0] ?? ''));
  folders.delete('..');
  const files = [...folders].flatMap((folder) => ingestionFiles(join(root, folder), folder !== ''));
  const { code, severity } = PROJECT_FINDINGS.unlistedContract;
  for (const file of files.filter((each) => !bundles.has(bundleOf(each))).sort()) {
    const fix = "Add a step for it under 'execution_order', or remove it.";
    findings.push({
      code,
      severity,
      place: startOf(file),
      message: 'No step lists this contract, so it never runs.',
      fix,
    });
  }
}

function ingestionFiles(folder: string, deep: boolean): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) return INGESTION_FILE.test(entry.name) ? [path] : [];
      const isForeign = /^(\.|node_modules$|cdk\.out$)/.test(entry.name) || existsSync(join(path, 'project.yaml'));
      return deep && !isForeign ? ingestionFiles(path, true) : [];
    });
  } catch {
    // Loading the contract that should be there reports why.
    return [];
  }
}
