import { type FileKind, type JsonSchema, jsonSchemaOf } from './json-schemas';

/** Each section of the page: its title, its file kind, and the field that it is limited to. */
const SECTIONS: readonly (readonly [title: string, kind: FileKind, field?: string])[] = [
  ['Project', 'project'],
  ['Defaults', 'project', 'defaults'],
  ['Environment', 'environment'],
  ['Ingestion', 'ingestion'],
  ['Source', 'ingestion', 'source'],
  ['Shape', 'ingestion', 'shape'],
  ['Transform', 'ingestion', 'transform'],
  ['Quality rules', 'ingestion', 'quality_rules'],
  ['Extensions', 'ingestion', 'extensions'],
  ['Annotations', 'annotations'],
  ['Operations', 'operations'],
  ['Access', 'access'],
  ['Acceptance', 'acceptance'],
  ['Tests', 'test'],
];

/** Fields that a section of their own describes. */
const ELSEWHERE: readonly (readonly [RegExp, section: string])[] = [
  [/^defaults$|^defaults\.adapters\.aws$/, 'Defaults'],
  [/^source$/, 'Source'],
  [/^(transform\.)?shape$/, 'Shape'],
  [/^transform$/, 'Transform'],
  [/^quality_rules$/, 'Quality rules'],
  [/^extensions$|^parameters\.aws\.(glue_job|iceberg|job_bookmarks|dependencies|http)$/, 'Extensions'],
  [/^(defaults\.)?annotations$/, 'Annotations'],
  [/^(defaults\.)?operations$/, 'Operations'],
  [/^access$/, 'Access'],
];

const link = (section: string): string => `[${section}](#${section.toLowerCase().replaceAll(' ', '-')})`;
const code = (value: unknown): string => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;

/** The page that lists every field. */
export function referencePage(): string {
  const sections = SECTIONS.map(([title, kind, field]) => {
    const file = jsonSchemaOf(kind);
    const root = (field === undefined ? (file.anyOf?.[0] ?? file) : file.properties?.[field]) ?? {};
    const head = ['| Field | Value | Default | Meaning |', '|---|---|---|---|'];
    return [`## ${title}`, '', ...head, ...rowsOf(root, field ?? '', title)].join('\n');
  });
  const introduction = [
    '<!-- biome-ignore-all format: This page is generated. -->',
    '# Contract reference',
    'Every field of every file kind. [Contracts](contracts.md) explains how the files fit together. A connection file ' +
      'holds the fields of a source. `[]` stands for an item of a list, and `*` for a key that you choose.',
    '`npm run generate` writes this page and the JSON Schemas in `schemas/` from `lib/contract/schema/`.',
    SECTIONS.map(([title]) => link(title)).join(' · '),
  ];
  return `${[...introduction, ...sections].join('\n\n')}\n`;
}

function rowsOf(schema: JsonSchema, path: string, section: string): string[] {
  if (schema.anyOf) return schema.anyOf.flatMap((branch) => rowsOf(branch, path, section));
  if (schema.items) return rowsOf(schema.items, `${path}[]`, section);
  if (typeof schema.additionalProperties === 'object') return rowsOf(schema.additionalProperties, `${path}.*`, section);
  return Object.entries(schema.properties ?? {}).flatMap(([key, field]) => {
    const name = path === '' ? key : `${path}.${key}`;
    const home =
      name === 'operations' && section === 'Operations'
        ? undefined
        : ELSEWHERE.find(([pattern]) => pattern.test(name))?.[1];
    const isPlain = field.default !== undefined && typeof field.default !== 'object';
    const fallback = schema.required?.includes(key) ? 'required' : isPlain ? code(field.default) : '';
    const row = `| ${code(name)} | ${home ? link(home) : describeValue(field)} | ${fallback} | ${field.description} |`;
    return [row, ...(home ? [] : rowsOf(field, name, section))];
  });
}

function describeValue(schema: JsonSchema): string {
  const [first] = schema.anyOf ?? [];
  // After its first branch, a single value lists only other spellings and placeholders.
  if (schema.anyOf?.some((branch) => branch.pattern !== undefined) && first) return describeValue(first);
  if (schema.anyOf)
    return [...new Set(schema.anyOf.filter(({ type }) => type !== 'null').map(describeValue))].join(', or ');
  if (schema.enum) return schema.enum.map(code).join(', ');
  if (schema.type === 'integer' || schema.type === 'number') {
    return `${schema.type} ${schema.maximum === undefined ? `≥ ${schema.minimum}` : `${schema.minimum} to ${schema.maximum}`}`;
  }
  if (schema.type === 'array') return 'list';
  if (schema.type === 'object') return 'map';
  if (schema.type === 'boolean') return 'boolean';
  if (schema.type === undefined) return 'any';
  return schema.type.includes('object') ? 'text, or map' : 'text';
}
