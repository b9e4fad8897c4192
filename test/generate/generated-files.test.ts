import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { generatedFiles } from '../../lib/generate/generated-files';
import { PACKAGE_ROOT } from '../../lib/package-root';

const generated = generatedFiles();
const read = (path) => readFileSync(join(PACKAGE_ROOT, path), 'utf8').replaceAll('\r\n', '\n');

const ajv = new Ajv({ strict: false, code: { optimize: false } });
const validators = {};
function errorsIn(kind, yaml) {
  validators[kind] ??= ajv.compile(JSON.parse(generated[`schemas/${kind}.schema.json`]));
  return validators[kind](parse(yaml)) ? [] : validators[kind].errors;
}

test('the schemas, the reference and the runner’s types are current; if not, run `npm run generate`', () => {
  expect(Object.keys(generated).filter((path) => read(path) !== generated[path])).toEqual([]);
});

test('every field has a description', () => {
  expect(generated['docs/contract-reference.md']).not.toMatch(/\| undefined \|/);
});

test('editors accept the example projects', () => {
  const files = readdirSync(join(PACKAGE_ROOT, 'projects'), { recursive: true }).flatMap((path) => {
    const kind = /(project|environment|ingestion|annotations|operations|access|acceptance)\.yaml$/.exec(path)?.[1];
    return kind ? [{ path, errors: errorsIn(kind, read(join('projects', path))) }] : [];
  });
  expect(files.length).toBeGreaterThan(10);
  expect(files.filter(({ errors }) => errors.length > 0)).toEqual([]);
});

test.each([
  'mdoe: append',
  'mode: upsret',
  'merge_keys: {a: b}',
  'retry_attempts: 0',
  'quality_rules: {expressions: [{name: a}]}',
])('editors flag %s', (line) => {
  expect(errorsIn('ingestion', 'source: db.t\ntarget: {table: t}')).toEqual([]);
  expect(errorsIn('ingestion', `source: db.t\ntarget: {table: t}\n${line}`)).not.toEqual([]);
});
