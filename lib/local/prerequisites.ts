import { globSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { runTool } from './tool';

// Glue's Spark and its Hadoop run on no later Java.
const JAVA_VERSIONS = ['17', '21'];

// Where packages put a Java that is not the default one.
const JAVA_HOMES = [
  '/usr/lib/jvm/*',
  '/Library/Java/JavaVirtualMachines/*/Contents/Home',
  '/opt/homebrew/opt/openjdk@*',
];

// Debian and Ubuntu package `ensurepip`, which `venv` needs, apart from Python.
const PYTHON_PROBE = [
  'import importlib.util, sys',
  'print("version = %d.%d" % sys.version_info[:2])',
  'print("path = " + sys.executable)',
  'print("venv = %s" % bool(importlib.util.find_spec("ensurepip")))',
].join('\n');

export interface Java {
  readonly home: string;
  /** Vendor, build and processor: what a class-data archive is valid for. */
  readonly build: string;
  /** Whether it has the base archive that an application's archive builds on. */
  readonly sharesClasses: boolean;
}

/** The first Java that Spark runs on: `JAVA_HOME`'s, then those on the PATH, then those in `homes`. */
export async function findJava(homes: readonly string[] = JAVA_HOMES): Promise<Java> {
  const home = process.env.JAVA_HOME;
  const installed = globSync(homes.map((each) => `${each}/bin/java`)).sort();
  const found: string[] = [];
  for (const java of new Set([...(home ? [join(home, 'bin', 'java')] : []), ...onPath('java'), ...installed])) {
    const fact = await probe(java, ['-XX:-UsePerfData', '-XshowSettings:properties', '-version']);
    const version = fact('java.specification.version');
    if (JAVA_VERSIONS.includes(version)) {
      const build = ['java.vendor', 'java.vm.version', 'os.arch'].map(fact).join(' ');
      return { home: fact('java.home'), build, sharesClasses: fact('java.vm.info').includes('sharing') };
    }
    if (version) found.push(`Java ${version} at ${java}`);
  }
  throw new Error(
    `Local runs need Java ${either(JAVA_VERSIONS)}, but ${seen(found)}. Install it (apt install ` +
      'openjdk-17-jre-headless, or brew install openjdk@17), or set JAVA_HOME to it. Your default Java can stay.',
  );
}

/** A Python of one of these versions, the earlier the better. `CONTRACTFORGE_PYTHON` names the only one to try. */
export async function findPython(versions: readonly string[]): Promise<string> {
  const chosen = process.env.CONTRACTFORGE_PYTHON;
  const names = [...versions.map((version) => `python${version}`), 'python3', 'python'];
  const found = new Set<string>();
  for (const python of chosen ? [chosen] : names.flatMap(onPath)) {
    const fact = await probe(python, ['-c', PYTHON_PROBE]);
    const version = fact('version');
    const suits = versions.includes(version);
    if (suits && fact('venv') === 'True') return fact('path');
    if (version) found.add(`Python ${version} at ${fact('path')}${suits ? ' without its venv module' : ''}`);
  }
  const cause = chosen && found.size === 0 ? `CONTRACTFORGE_PYTHON (${chosen}) doesn't run` : seen([...found]);
  throw new Error(
    `Local runs need Python ${either([...versions].sort())}, but ${cause}. Install it (apt install python3 ` +
      `python3-venv, or brew install python@${versions[0]}) and put it on the PATH, or set CONTRACTFORGE_PYTHON to it.`,
  );
}

/** Looks up the `name = value` lines that a program prints. One that doesn't run has none. */
async function probe(file: string, args: readonly string[]): Promise<(name: string) => string> {
  const output = await runTool(file, args).catch(() => '');
  const facts = new Map([...output.matchAll(/^\s*(\S+) = (.*)$/gm)].map(([, name, value]) => [name, value]));
  return (name) => facts.get(name) ?? '';
}

function onPath(name: string): readonly string[] {
  return which.sync(name, { all: true, nothrow: true }) ?? [];
}

function either(versions: readonly string[]): string {
  return new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(versions);
}

function seen(found: readonly string[]): string {
  return found.length === 0 ? 'none was found' : `found only ${found.join(', ')}`;
}
