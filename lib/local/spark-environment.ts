import { join } from 'node:path';
import { PACKAGE_ROOT } from '../package-root';
import { cacheDir } from './cache';
import type { Provisioned } from './provision';
import { withoutPythonPaths } from './python-environment';

// Runs on a developer's data end before the optimising compiler pays for itself. The quick one starts early.
const QUICK_START = [
  '-XX:TieredStopAtLevel=1',
  '-XX:CompileThresholdScaling=0.1',
  '-XX:ReservedCodeCacheSize=256m',
  '-XX:+UseParallelGC',
];

// Hadoop starts a process to set the rights of each local file.
const QUICK_FILES = process.platform === 'linux' ? ['-Djdk.lang.Process.launchMechanism=VFORK'] : [];

/** The variables for a Python that starts the provisioned Spark, whatever other Spark or Hadoop the user has. */
export function sparkEnvironment(
  { python, java }: Provisioned,
  jvmOptions: readonly string[] = [],
  base: NodeJS.ProcessEnv = process.env,
): NodeJS.ProcessEnv {
  const inherited = Object.entries(withoutPythonPaths(base)).filter(
    ([name]) => !/^(SPARK|PYSPARK|HADOOP|YARN)_/.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    JAVA_HOME: java.home,
    PYSPARK_PYTHON: python,
    PYTHONPATH: join(PACKAGE_ROOT, 'runtime-assets'),
    // Keeps compiled modules out of the installed package.
    PYTHONPYCACHEPREFIX: join(cacheDir(), 'bytecode'),
    // Glue's workers are on UTC and UTF-8, and the JVM takes its defaults from these.
    TZ: 'UTC',
    LC_ALL: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_LAUNCHER_OPTS: '-XX:-UsePerfData -XX:TieredStopAtLevel=1',
    SPARK_SUBMIT_OPTS: ['-XX:-UsePerfData', ...QUICK_START, ...QUICK_FILES, ...jvmOptions].map(quoted).join(' '),
  };
}

/** Spark's launcher splits the options as a shell would. */
function quoted(option: string): string {
  return `"${option.replace(/["\\]/g, '\\$&')}"`;
}
