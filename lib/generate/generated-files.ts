import { FILE_KIND_NAMES, jsonSchemaOf } from './json-schemas';
import { pythonModules } from './python-types';
import { referencePage } from './reference';

/** The text of each file that is made from the zod schemas or from `lib/job-plan`, by its path in the package. */
export function generatedFiles(): Record<string, string> {
  const schemas = FILE_KIND_NAMES.map((kind) => [
    `schemas/${kind}.schema.json`,
    `${JSON.stringify(jsonSchemaOf(kind), null, 2)}\n`,
  ]);
  return { ...Object.fromEntries(schemas), 'docs/contract-reference.md': referencePage(), ...pythonModules() };
}
