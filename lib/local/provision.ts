import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { JobPlan } from '../job-plan';
import type { GlueVersion } from '../plan/project-plan';
import type { Progress } from './cache';
import { chooseEngine, type Engine, JDBC_DRIVERS } from './engines';
import { fetchJars, type Jar } from './maven';
import { findJava, type Java } from './prerequisites';
import { pythonEnvironment } from './python-environment';

export interface ProvisionOptions {
  /** @default '5.1' */
  readonly glueVersion?: GlueVersion;
  /**
   * The sources that will be read. They decide which connectors and drivers are fetched.
   *
   * @default - files and tables only
   */
  readonly sources?: readonly JobPlan['source'][] | 'all';
  readonly onProgress?: Progress;
}

export interface Provisioned {
  readonly engine: Engine;
  /** An interpreter that has pyspark. */
  readonly python: string;
  readonly java: Java;
  readonly jars: readonly string[];
}

/** Finds Java and Python, and fills the cache with what is missing of the engine. */
export async function provision({
  glueVersion,
  sources = [],
  onProgress,
}: ProvisionOptions = {}): Promise<Provisioned> {
  if (process.platform === 'win32') throw new Error('Local runs need Linux or macOS. On Windows, run them in WSL.');
  const engine = chooseEngine(glueVersion);
  const extras = extraJars();
  const lacking = sources === 'all' ? undefined : driversOf(sources).find((name) => name && !(name in JDBC_DRIVERS));
  if (lacking && extras.length === 0) {
    onProgress?.(`Local runs don't provide the driver ${lacking}. Name its jar in CONTRACTFORGE_EXTRA_JARS.`);
  }
  const java = await findJava();
  const python = await pythonEnvironment({ ...engine, name: `glue-${engine.glueVersion}`, onProgress });
  const jars = await fetchJars(jarsFor(engine, sources), { python, javaHome: java.home, onProgress });
  return { engine, python, java, jars: [...jars, ...extras] };
}

/** The engine's own jars, and those that these sources need. */
export function jarsFor(engine: Engine, sources: NonNullable<ProvisionOptions['sources']>): Jar[] {
  const drivers = sources === 'all' ? [undefined] : driversOf(sources);
  // A URL that is kept in a secret doesn't show its dialect, so its source names no driver.
  const isNeeded = (driver: string) => drivers.includes(driver) || drivers.includes(undefined);
  return [
    ...engine.jars,
    ...(sources === 'all' || sources.some(({ kind }) => kind === 'kafka') ? engine.kafkaJars : []),
    ...Object.entries(JDBC_DRIVERS).flatMap(([driver, jar]) => (isNeeded(driver) ? jar : [])),
  ];
}

function driversOf(sources: readonly JobPlan['source'][]): (string | undefined)[] {
  return sources.flatMap((source) => (source.kind === 'jdbc' ? [source.options.driver] : []));
}

function extraJars(): string[] {
  const paths = (process.env.CONTRACTFORGE_EXTRA_JARS ?? '').split(delimiter).filter(Boolean);
  const absent = paths.find((path) => !existsSync(path));
  if (absent) throw new Error(`CONTRACTFORGE_EXTRA_JARS names ${absent}, which doesn't exist.`);
  return paths.map((path) => resolve(path));
}
