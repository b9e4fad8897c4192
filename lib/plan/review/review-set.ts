import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { traitsOf } from '../../contract';
import { EVIDENCE_TABLE_NAMES, evidenceTableDdl, performanceSql } from '../../evidence';
import { serializeJobPlan } from '../../job-plan';
import { dotted, evidenceName } from '../names/names';
import { jobPolicy } from '../policy';
import type { DatabasePlan, ProjectPlan, StepJob, StepPlan } from '../project-plan';
import { type Files, jsonFile, MANIFEST_FILE, manifestOf } from './manifest';
import { performanceProfile } from './performance-profile';

/** The Python that every job runs. */
export interface RunnerSource {
  readonly entryScript: string;
  readonly archive: Files;
}

/** What a reviewer reads before a deployment. Refused steps are left out, since they may hold a credential. */
export function reviewSet(plan: ProjectPlan, runner: RunnerSource): Files {
  const sharing = ({ jobName }: StepPlan) =>
    plan.steps.flatMap((other) => (other.jobName === jobName && other.job) || []);
  return {
    ...forEachJob(plan, (job, step) => ({
      ...originals(step),
      ...normalized(job),
      'filled_values.json': jsonFile(step.filled),
      ...jobPlan(job),
      'iam_policy.json': jsonFile(jobPolicy(job, step.jobName, sharing(step))),
      ...(traitsOf(job.contract.mode).hashes === 'hash_keys' && performance(job)),
    })),
    ...Object.fromEntries(plan.databases.filter(({ holdsEvidence }) => holdsEvidence).map(evidenceDdl)),
    ...runnerSource(runner),
  };
}

/** The contract copies and the manifest, as far as the environment's `artifacts` asks to publish them. */
export function publishedCopies(plan: ProjectPlan, runner: RunnerSource): Files {
  const { includeContractBundle, includeNormalizedContract, includeManifest } = plan.artifacts;
  const copies = forEachJob(plan, (job, step) => ({
    ...(includeContractBundle && originals(step)),
    ...(includeNormalizedContract && normalized(job)),
  }));
  if (!includeManifest) return copies;
  const deployed = { ...copies, ...forEachJob(plan, jobPlan), ...runnerSource(runner) };
  return { ...copies, [MANIFEST_FILE]: jsonFile(manifestOf(plan, deployed)) };
}

/** A folder is named by its table: that is unique and safe in a path, which a step's name need not be. */
function forEachJob(plan: ProjectPlan, files: (job: StepJob, step: StepPlan) => Files): Files {
  return Object.fromEntries(
    plan.steps.flatMap((step) =>
      step.job ? inFolder(`jobs/${dotted(step.job.plan.target)}`, files(step.job, step)) : [],
    ),
  );
}

function inFolder(folder: string, files: Files): [string, string][] {
  return Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]);
}

function originals({ files }: StepPlan): Files {
  return Object.fromEntries(
    files.map((file) => [`original/${basename(file)}`, readFileSync(file, 'utf8').replaceAll('\r\n', '\n')]),
  );
}

function normalized({ contract }: StepJob): Files {
  return { 'normalized_contract.json': jsonFile(contract) };
}

function jobPlan({ plan }: StepJob): Files {
  return { 'job_plan.json': serializeJobPlan(plan) };
}

function performance(job: StepJob): Files {
  const { evidence, target } = job.plan;
  const sql = performanceSql({ database: evidence.database, targetTables: [evidenceName(target)] });
  return { 'performance_profile.json': jsonFile(performanceProfile(job)), 'performance.sql': `${sql};\n` };
}

function evidenceDdl({ name, location }: DatabasePlan): [string, string] {
  const statements = EVIDENCE_TABLE_NAMES.map((table) => `${evidenceTableDdl(name, location, table)};\n`);
  return [`evidence/${name}.sql`, statements.join('\n')];
}

function runnerSource({ entryScript, archive }: RunnerSource): Files {
  return Object.fromEntries(inFolder('runner', { 'glue_entry.py': entryScript, ...archive }));
}
