import { z } from 'zod';
import { acceptanceContract, acceptanceList } from '../contract/schema/acceptance';
import { contractTests } from '../contract/schema/contract-test';
import { environment } from '../contract/schema/environment';
import { access, annotations, metadata, operations } from '../contract/schema/governance';
import { ingestion } from '../contract/schema/ingestion';
import { project } from '../contract/schema/project';
import { sourceFields } from '../contract/schema/source';
import { fields, required } from '../contract/schema/structure';

/** The part of JSON Schema that the generated schemas use. */
export interface JsonSchema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: unknown[];
  pattern?: string;
  minimum?: number;
  maximum?: number;
  anyOf?: JsonSchema[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema | boolean;
  propertyNames?: JsonSchema;
}

const FILE_KINDS = {
  project,
  environment: z.union([
    environment,
    fields({ environment: required(environment, 'The environment.'), _metadata: metadata }),
  ]),
  ingestion,
  connection: z.union([
    sourceFields,
    fields({ source: required(sourceFields, 'The shared part of a source.'), _metadata: metadata }),
  ]),
  annotations,
  operations,
  access,
  acceptance: z.union([acceptanceContract, acceptanceList]),
  test: contractTests,
};

export type FileKind = keyof typeof FILE_KINDS;

export const FILE_KIND_NAMES = Object.keys(FILE_KINDS) as FileKind[];

/** What a file of this kind may hold, for editors. Draft 7 is the one that they all read. */
export function jsonSchemaOf(kind: FileKind): JsonSchema {
  const schema = z.toJSONSchema(FILE_KINDS[kind], {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
    override: correctForTransforms,
  });
  return { title: `ContractForge ${kind} file`, ...schema } as JsonSchema;
}

/** Single values are read by transforms, which zod takes for preprocessors that accept a missing value. */
function correctForTransforms({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodType; jsonSchema: object }): void {
  if (zodSchema instanceof z.ZodPipe)
    Object.assign(jsonSchema, { ...z.globalRegistry.get(zodSchema.in), ...jsonSchema });
  if (zodSchema instanceof z.ZodObject) {
    const stated = Object.entries(zodSchema.shape).filter(
      ([, field]) => !(field instanceof z.ZodOptional || field instanceof z.ZodPrefault),
    );
    if (stated.length > 0) Object.assign(jsonSchema, { required: stated.map(([key]) => key) });
  }
}
