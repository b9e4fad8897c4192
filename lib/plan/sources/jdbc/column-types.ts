import type { ColumnTypesPlan, TypeFamily } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import type { TypedColumn } from '../../job/spark-types';
import type { Dialect } from './dialects';
import { MYSQL_TYPES } from './mysql-types';
import { POSTGRES_TYPES } from './postgres-types';

const FAMILIES: readonly (readonly [RegExp, TypeFamily])[] = [
  [/^\s*(string|(var)?char)/i, 'text'],
  [/^\s*boolean/i, 'boolean'],
  [/^\s*(date|timestamp)/i, 'time'],
  [/^\s*binary/i, 'binary'],
  [/^\s*(array|struct|map)/i, 'nested'],
];

/** What the runner needs to select each of a database's columns in a form that loses nothing. */
export function planColumnTypes(
  { contract }: ContractContext,
  dialect: Dialect | undefined,
  schema: readonly TypedColumn[],
  custom: readonly TypedColumn[],
): ColumnTypesPlan {
  const renamed = Object.entries(contract.column_mapping).map(([from, to]) => [from.toLowerCase(), to.toLowerCase()]);
  const inSource = (name: string): string => renamed.find(([, to]) => to === name.toLowerCase())?.[0] ?? name;
  const shaped = Object.entries(contract.shape?.columns ?? {}).flatMap(([name, { cast, expression }]) =>
    cast && !expression ? [[name, cast] as const] : [],
  );
  // Of several types for one column, the last here is the one that is applied first.
  const types = [
    ...[...Object.entries(contract.transform.cast), ...shaped].map(([name, type]) => ({ name: inSource(name), type })),
    ...schema,
  ];
  const familyOf = (type: string): TypeFamily => FAMILIES.find(([names]) => names.test(type))?.[1] ?? 'number';
  return {
    databases: [POSTGRES_TYPES, MYSQL_TYPES].filter(
      ({ url }) => !dialect || RegExp(url).test(`jdbc:${dialect.scheme}:`),
    ),
    declared: Object.fromEntries(types.map(({ name, type }) => [name.toLowerCase(), familyOf(type)])),
    storedAs: Object.fromEntries(renamed),
    custom: custom.map(({ name }) => name.toLowerCase()),
  };
}
