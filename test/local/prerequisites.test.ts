import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findJava, findPython } from '../../lib/local/prerequisites';
import { scratchFolder } from './scratch';

const folder = scratchFolder();

function program(name: string, output: (path: string) => string, status = 0): string {
  const path = join(folder(), name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\necho '${output(path)}'\nexit ${status}\n`, { mode: 0o755 });
  return path;
}

const java = (home: string, version: string) =>
  program(`${home}/bin/java`, () => `  java.specification.version = ${version}\n  java.home = /jdk-${version}`);

const python = (name: string, version: string, venv = 'True') =>
  program(`path/bin/${name}`, (path) => `version = ${version}\npath = ${path}\nvenv = ${venv}`);

beforeEach(() => {
  process.env.PATH = join(folder(), 'path/bin');
  delete process.env.JAVA_HOME;
  delete process.env.CONTRACTFORGE_PYTHON;
});

describe('Java', () => {
  test('without one, says what to install', async () => {
    await expect(findJava([])).rejects.toThrow(/need Java 17 or 21, but none was found\. Install it \(apt install/);
  });

  test('names the wrong version that it found', async () => {
    const old = java('path', '1.8');
    await expect(findJava([])).rejects.toThrow(`only Java 1.8 at ${old}`);
  });

  test.each([
    ['21', '/jdk-21'],
    ['25', '/jdk-17'],
  ])('with %s in JAVA_HOME and 17 on the PATH, takes %s', async (version, home) => {
    java('path', '17');
    java('home', version);
    process.env.JAVA_HOME = join(folder(), 'home');
    expect(await findJava([])).toMatchObject({ home });
  });

  test('finds one that is installed beside a newer default', async () => {
    java('path', '25');
    java('jvm/temurin-25', '25');
    java('jvm/java-17', '17');
    expect(await findJava([join(folder(), 'jvm/*')])).toMatchObject({ home: '/jdk-17' });
  });
});

describe('Python', () => {
  const versions = ['3.13', '3.11'];

  test('without one, says what to install', async () => {
    await expect(findPython(versions)).rejects.toThrow(/need Python 3.11 or 3.13, but none was found\. Install it/);
  });

  test("prefers Glue's own version", async () => {
    python('python3.11', '3.11');
    const wanted = python('python3.13', '3.13');
    expect(await findPython(versions)).toBe(wanted);
  });

  test("passes over a version manager's shim that doesn't run", async () => {
    program('path/bin/python3.13', () => 'pyenv: python3.13: command not found', 127);
    const wanted = python('python3', '3.11');
    expect(await findPython(versions)).toBe(wanted);
  });

  test('names what is wrong with each that it found', async () => {
    python('python3.11', '3.11', 'False');
    python('python3', '3.9');
    await expect(findPython(versions)).rejects.toThrow(/Python 3.11 at \S+ without its venv module, Python 3.9 at/);
  });

  test('tries only the one that CONTRACTFORGE_PYTHON names', async () => {
    python('python3', '3.11');
    process.env.CONTRACTFORGE_PYTHON = join(folder(), 'absent');
    await expect(findPython(versions)).rejects.toThrow(/CONTRACTFORGE_PYTHON \(\S+absent\) doesn't run/);
  });
});
