import { existsSync } from 'node:fs';
import type { RepairRequest } from '../../job-plan';
import { LocalSpark } from '../../local';
import { type LocalRunner, localRunner } from '../../local/local-runner';
import { EvidenceStore } from '../../operations/evidence/evidence-store';
import { SparkEngine } from '../../operations/evidence/spark-engine';
import type { Row } from '../../operations/evidence/sql-engine';
import { evidenceDatabases, type JobStep } from '../../operations/steps';
import type { ProjectPlan } from '../../plan/project-plan';
import { type CommandContext, DEFAULT_STATE_DIR, type LocalOptions } from '../command';
import type { Backend } from './backend';

export interface LocalBackend extends Backend, LocalRunner {
  repair(step: JobStep, request: RepairRequest): Promise<Row>;
}

/** @param steps the steps that may be run. Without any, the command only reads, and needs tables to be there. */
export async function withLocal<T>(
  options: LocalOptions & { readonly database?: string },
  context: CommandContext,
  { plan, steps }: { readonly plan?: ProjectPlan; readonly steps?: readonly JobStep[] },
  work: (backend: LocalBackend) => Promise<T>,
): Promise<T> {
  const { stateDir = DEFAULT_STATE_DIR } = options;
  if (!steps && !existsSync(stateDir)) {
    throw new Error(`There are no local tables in ${stateDir}; run \`run-project --local\`, or pass --state-dir.`);
  }
  const versions = [...new Set(steps?.map((step) => step.job.glue.version))].sort();
  if (versions.length > 1) context.log(`The steps use Glue ${versions.join(' and ')}; locally, all run on the newest.`);
  const spark = await LocalSpark.start({
    stateDir,
    glueVersion: versions.at(-1),
    plans: steps?.map((step) => step.job.plan),
    maps: { ...plan?.localMap, ...options.map },
    secretsFile: options.secrets,
    onProgress: context.log,
  });
  try {
    return await work({
      ...localRunner(spark, plan, context.log),
      repair: (step, request) => spark.repair(step.job.plan, request),
      store: new EvidenceStore(new SparkEngine(spark), evidenceDatabases(plan, options.database)),
    });
  } finally {
    await spark.close();
  }
}
