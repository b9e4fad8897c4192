import { type FieldPath, suggestName } from '../../contract';
import type { ContractContext } from '../contract-context';
import { keyword, nameOf, type Token, tokenize } from '../sql/tokens';
import { JOB_FINDINGS } from './findings';

export interface TypedColumn {
  readonly name: string;
  readonly type: string;
}

/** `name` is Spark's own for the type. A VARCHAR or CHAR is a `string` with a `length`. */
export interface ScalarType {
  readonly kind: 'scalar';
  readonly name: string;
  readonly length?: number;
}

export type SparkType =
  | ScalarType
  | { readonly kind: 'array'; readonly element: SparkType }
  | { readonly kind: 'map'; readonly key: SparkType; readonly value: SparkType }
  | { readonly kind: 'struct'; readonly fields: readonly { readonly name: string; readonly type: SparkType }[] };

const NAMES = 'string boolean byte short integer long float double date timestamp timestamp_ntz binary'.split(' ');
const PLAIN = new Map([
  ...NAMES.map((name) => [name, name] as const),
  ...Object.entries({ tinyint: 'byte', smallint: 'short', int: 'integer', bigint: 'long', real: 'float' }),
  ['timestamp_ltz', 'timestamp'],
]);
const SIZED = /^(?:(?:decimal|dec|numeric)(?:\((?<digits>\d+)(?:,(?<scale>\d+))?\))?|(?:var)?char\((?<length>\d+)\))$/;

/** The columns of `a INT, b STRING` or `STRUCT<a: INT>`; undefined if the text is neither. Types are not checked. */
export function parseColumns(ddl: string): TypedColumn[] | undefined {
  const tokens = tokenize(ddl);
  const fields = fieldsOf(containerOf(tokens) === 'STRUCT' ? tokens.slice(2, -1) : tokens);
  return fields?.map(({ name, type }) => {
    const last = type.at(-1);
    return { name, type: ddl.slice(type[0]?.start, last && last.start + last.text.length) };
  });
}

/** The type that the text names. Reports one that Spark doesn't have. */
export function checkType(context: ContractContext, text: string, path: FieldPath): SparkType | undefined {
  const type = typeOf(tokenize(text));
  if (typeof type !== 'string') return type;
  const fix = suggestName(type, [...PLAIN.keys(), 'decimal(10,2)']);
  context.report(JOB_FINDINGS.preparation, path, `'${type}' is not a Spark type.`, fix);
  return undefined;
}

/** A schema as one type, whether it was written as one or as a list of columns. */
export function asOneType(ddl: string): string {
  const tokens = tokenize(ddl);
  return containerOf(tokens) || tokens.length === 1 ? ddl : `STRUCT<${ddl}\n>`;
}

function containerOf(tokens: readonly Token[]): string | undefined {
  const name = keyword(tokens[0]);
  const bracketed = keyword(tokens[1]) === '<' && keyword(tokens.at(-1)) === '>';
  return bracketed && ['STRUCT', 'ARRAY', 'MAP'].includes(name) ? name : undefined;
}

/** The type, or the text of the first part of it that is none. */
function typeOf(tokens: readonly Token[]): SparkType | string {
  const container = containerOf(tokens);
  const text = (): string => tokens.map((token) => token.text).join('');
  if (!container) return scalarOf(text().toLowerCase(), tokens.length) ?? text();
  const inner = tokens.slice(2, -1);
  const members = container === 'STRUCT' ? fieldsOf(inner) : splitAtCommas(inner).map((type) => ({ name: '', type }));
  const fields = [];
  for (const { name, type: part } of members ?? []) {
    const type = typeOf(part);
    if (typeof type === 'string') return type;
    fields.push({ name, type });
  }
  const [first, second, third] = fields;
  if (container === 'STRUCT' && first) return { kind: 'struct', fields };
  if (container === 'ARRAY' && first && !second) return { kind: 'array', element: first.type };
  return container === 'MAP' && first && second && !third
    ? { kind: 'map', key: first.type, value: second.type }
    : text();
}

function scalarOf(text: string, tokenCount: number): ScalarType | undefined {
  const name = tokenCount === 1 ? PLAIN.get(text) : undefined;
  if (name) return { kind: 'scalar', name };
  const sizes = SIZED.exec(text)?.groups;
  if (sizes?.length) return { kind: 'scalar', name: 'string', length: Number(sizes.length) };
  const [digits, scale] = [Number(sizes?.digits ?? 10), Number(sizes?.scale ?? 0)];
  const fits = sizes && digits >= 1 && digits <= 38 && scale <= digits;
  return fits ? { kind: 'scalar', name: `decimal(${digits},${scale})` } : undefined;
}

function fieldsOf(tokens: readonly Token[]): { name: string; type: Token[] }[] | undefined {
  const fields = [];
  for (const [name, ...rest] of splitAtCommas(tokens)) {
    const type = keyword(rest[0]) === ':' ? rest.slice(1) : rest;
    if (keyword(type.at(-2)) === 'COMMENT') type.length -= 2;
    if (keyword(type.at(-2)) === 'NOT' && keyword(type.at(-1)) === 'NULL') type.length -= 2;
    if ((name?.kind !== 'word' && name?.kind !== 'quoted') || type[0]?.kind !== 'word') return undefined;
    fields.push({ name: nameOf(name), type });
  }
  return fields;
}

function splitAtCommas(tokens: readonly Token[]): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    const symbol = keyword(token);
    depth += Number(symbol === '<' || symbol === '(') - Number(symbol === '>' || symbol === ')');
    if (symbol === ',' && depth === 0) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}
