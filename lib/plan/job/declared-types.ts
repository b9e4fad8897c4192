import { type Contract, isMap } from '../../contract';
import { parseColumns } from './spark-types';

const same = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();

function lookUp<Value>(entries: readonly (readonly [string, Value])[], name: string): Value | undefined {
  return entries.find(([each]) => same(each, name))?.[1];
}

/** From Spark DDL, or from a map of names to types. */
function schemaTypes(stated: unknown): [string, string][] {
  if (isMap(stated)) return Object.entries(stated).map(([name, type]) => [name, String(type)]);
  return (parseColumns(String(stated ?? '')) ?? []).map(({ name, type }) => [name, type]);
}

/** The type that the contract states for a prepared column, if it states one. */
export function declaredType(contract: Contract, name: string): string | undefined {
  const { source, shape, transform, column_mapping: mapping } = contract;
  const derived = lookUp(Object.entries(transform.derive), name);
  if (derived !== undefined) {
    const stated = /^\s*(?:try_)?cast\s*\(.*\sas\s+(\w+)[\s\d(),]*\)\s*$/is.exec(derived)?.[1];
    if (stated) return stated;
  }
  const shaped = Object.entries(shape?.columns ?? {}).map(([path, { alias, cast }]) => [alias ?? path, cast] as const);
  const read = [source.read?.schema, source.schema_hints].flatMap(schemaTypes);
  const original = Object.entries(mapping).find(([, to]) => same(to, name))?.[0] ?? name;
  return lookUp(Object.entries(transform.cast), name) ?? lookUp(shaped, name) ?? lookUp(read, original);
}
