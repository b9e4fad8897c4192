import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PLAN_ARGUMENT } from '../../plan/glue/job-arguments';
import { type GlueJobPlan, glueJobs, planText } from '../../plan/pipeline/glue-jobs';
import type { ProjectPlan } from '../../plan/project-plan';
import type { JobStep } from '../steps';
import { readInput } from './read-input';

/** The properties of an `AWS::Glue::Job` in a template. */
export interface JobTemplate {
  readonly Name?: unknown;
  readonly DefaultArguments?: Readonly<Record<string, unknown>>;
  readonly [property: string]: unknown;
}

export interface SynthesizedJob {
  readonly step: JobStep;
  /** Absent when no template has a job of this name. */
  readonly template?: JobTemplate;
  /** Whether the template runs the plan that the contract gives today. */
  readonly current: boolean;
}

/** Finds a project's jobs in the output of `cdk synth`. */
export function synthesizedJobs(plan: ProjectPlan, assembly: string): SynthesizedJob[] {
  if (!existsSync(join(assembly, 'manifest.json'))) {
    throw new Error(`${assembly} is not the output of \`cdk synth\`; pass its cdk.out folder.`);
  }
  const byName = Map.groupBy(templateFiles(assembly).flatMap(jobsIn), (job) => job.Name);
  const jobs = glueJobs(plan).flatMap((planned) => {
    const hash = createHash('sha256').update(planText(planned)).digest('hex');
    // The assembly may hold the same project for several environments.
    const candidates = byName.get(planned.name) ?? [];
    const current = candidates.find((job) =>
      JSON.stringify(job.DefaultArguments?.[PLAN_ARGUMENT] ?? '').includes(hash),
    );
    const found = {
      template: current ?? candidates[0],
      current: current !== undefined && hasSettings(current, planned),
    };
    return planned.steps.map((step) => ({ step, ...found }));
  });
  return jobs.sort((a, b) => plan.steps.indexOf(a.step) - plan.steps.indexOf(b.step));
}

function hasSettings(template: JobTemplate, { glue }: GlueJobPlan): boolean {
  const { version, workerType, numberOfWorkers, timeoutMinutes } = glue;
  const planned = {
    GlueVersion: version,
    WorkerType: workerType,
    NumberOfWorkers: numberOfWorkers,
    Timeout: timeoutMinutes,
  };
  // A property that is not a literal is known only at deploy time.
  return Object.entries(planned).every(
    ([name, value]) => typeof template[name] === 'object' || template[name] === value,
  );
}

function templateFiles(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => {
    if (name.startsWith('assembly-')) return templateFiles(join(folder, name));
    return name.endsWith('.template.json') ? [join(folder, name)] : [];
  });
}

function jobsIn(file: string): JobTemplate[] {
  const { Resources = {} } = readInput(file, 'a CloudFormation template', JSON.parse);
  return Object.values<{ Type?: string; Properties?: JobTemplate }>(Resources)
    .filter((resource) => resource.Type === 'AWS::Glue::Job')
    .map((resource) => resource.Properties ?? {});
}
