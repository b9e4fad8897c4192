import { sqlName } from '../imported';
import type { OdcsNode } from './node';

const PHYSICAL: readonly (readonly [RegExp, string])[] = [
  [/^(n?(var)?char2?|character( varying)?|n?text|string|clob|uuid|uniqueidentifier|xml)\b/, 'string'],
  [/^(bigint|int8|int64|long|bigserial)\b/, 'bigint'],
  [/^(int|integer|int[24]|int32|smallint|tinyint|mediumint|serial)(\(\d+\))?$/, 'int'],
  [/^(double|float(8|64)?)\b/, 'double'],
  [/^(real|float4)$/, 'float'],
  [/^bool(ean)?$/, 'boolean'],
  [/^date$/, 'date'],
  [/^(timestamp|(small)?datetime)/, 'timestamp'],
  [/^(bytea|bytes|(var)?binary|blob)\b/, 'binary'],
];

const LOGICAL: Readonly<Record<string, string>> = {
  ...{ string: 'string', time: 'string', integer: 'bigint', number: 'double', boolean: 'boolean' },
  ...{ date: 'date', timestamp: 'timestamp', object: 'string' },
};

export const nameOf = (node: OdcsNode): string => {
  const [name, physical] = [node.text('name'), node.text('physicalName')];
  return physical ?? name ?? '';
};

/** A property's Spark type. One that has none is kept as text, which loses nothing, and is left to be reported. */
export function sparkType(property: OdcsNode): string {
  const logical = property.peek('logicalType')?.toLowerCase() ?? '';
  const physical = property.peek('physicalType')?.toLowerCase().trim() ?? '';
  const type = nestedType(property, logical) ?? shapeType(property, logical) ?? scalarType(logical, physical);
  if (type === undefined) return 'string';
  property.text('logicalType');
  property.text('physicalType');
  return type;
}

function nestedType(property: OdcsNode, logical: string): string | undefined {
  const fields = property.items('properties').map((field) => `${sqlName(nameOf(field))}: ${sparkType(field)}`);
  if (fields.length > 0) return `struct<${fields.join(', ')}>`;
  if (logical === 'array') return `array<${sparkType(property.at('items'))}>`;
  if (logical === 'vector') return `array<${elementType(property.at('logicalTypeOptions'))}>`;
  const map = property.at('map');
  return logical === 'map' ? `map<${sparkType(map.at('key'))}, ${sparkType(map.at('value'))}>` : undefined;
}

function elementType(options: OdcsNode): string {
  const stated = options.text('elementType') ?? 'float32';
  return stated === 'float64' ? 'double' : stated.includes('float') ? 'float' : 'int';
}

/** Spark has no type for a shape, and one in well-known binary is no text. */
function shapeType(property: OdcsNode, logical: string): string | undefined {
  const isBinary = /wkb$/i.test(property.at('logicalTypeOptions').peek('encoding') ?? '');
  return /^(geometry|geography)$/.test(logical) && isBinary ? 'binary' : undefined;
}

function scalarType(logical: string, physical: string): string | undefined {
  const [isDecimal, digits, scale = '0'] =
    /^(?:decimal|numeric|number|money)(?:\s*\(\s*(\d+)(?:\s*,\s*(\d+))?\s*\))?/.exec(physical) ?? [];
  if (isDecimal && logical !== 'integer')
    return Number(digits) <= 38 ? `decimal(${digits},${scale})` : 'decimal(38,18)';
  // Before version 3.1 a time of day had the logical type `date`. Spark has no type for one.
  if (/^(time|timetz|interval)\b/.test(physical)) return 'string';
  const type = PHYSICAL.find(([pattern]) => pattern.test(physical))?.[1];
  // A date that a file holds as text is still a date.
  return type === undefined || type === 'string' ? (LOGICAL[logical] ?? type) : type;
}
