import { createHash } from 'node:crypto';
import { byKey } from '../../contract';
import { evidenceName } from '../names/names';
import type { ProjectPlan } from '../project-plan';

/** The text of each file, by its path with forward slashes. */
export type Files = Readonly<Record<string, string>>;

export const MANIFEST_FILE = 'manifest.json';
export const MANIFEST_FORMAT = 1;

/** A script or job plan beyond this size is marked, so that reviewers see it grow. */
const SCRIPT_BUDGET_BYTES = 256 * 1024;

export interface Manifest {
  readonly format: typeof MANIFEST_FORMAT;
  readonly project: string;
  readonly environment_key: string;
  readonly steps: readonly object[];
  readonly artifacts: readonly { path: string; bytes: number; lines: number; sha256: string }[];
  readonly artifact_summary: { count: number; bytes: number; lines: number };
  readonly artifact_size_budget: { status: 'OK' | 'WARN'; warn_above_bytes: number; over_budget: string[] };
}

export function jsonFile(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Lists files with their sizes. It holds no clock and no local path, so it changes only when they do. */
export function manifestOf(plan: ProjectPlan, files: Files): Manifest {
  const artifacts = Object.entries(files)
    .sort(byKey)
    .map(([path, text]) => ({
      path,
      bytes: Buffer.byteLength(text),
      lines: text === '' ? 0 : text.replace(/\n$/, '').split('\n').length,
      sha256: createHash('sha256').update(text).digest('hex'),
    }));
  const total = (measure: 'bytes' | 'lines'): number => artifacts.reduce((sum, file) => sum + file[measure], 0);
  const overBudget = artifacts
    .filter(({ path, bytes }) => /(?:\.py|job_plan\.json)$/.test(path) && bytes > SCRIPT_BUDGET_BYTES)
    .map(({ path }) => path);
  return {
    format: MANIFEST_FORMAT,
    project: plan.name,
    environment_key: plan.environmentKey,
    steps: plan.steps.map(({ name, status, jobName, target, dependsOn }) => ({
      name,
      planning_status: status,
      job_name: jobName ?? null,
      target_table: target ? evidenceName(target) : null,
      depends_on: dependsOn,
    })),
    artifacts,
    artifact_summary: { count: artifacts.length, bytes: total('bytes'), lines: total('lines') },
    artifact_size_budget: {
      status: overBudget.length > 0 ? 'WARN' : 'OK',
      warn_above_bytes: SCRIPT_BUDGET_BYTES,
      over_budget: overBudget,
    },
  };
}
