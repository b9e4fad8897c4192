import type { Contract, Source } from '../../contract';
import type { TableName } from '../../job-plan';
import { tableName } from '../names/names';

export const TABLE_REF = /\{\{\s*table_ref:([^{}]*)\}\}/gi;

/** The table that `layer.table` means to a contract, without any prefix. Undefined if it has another form. */
export function resolveTableRef(ref: NonNullable<Source['table_ref']>, contract: Contract): TableName | undefined {
  if (typeof ref === 'string') {
    const [, layer, table] = /^([A-Za-z][\w-]*)\.([A-Za-z][\w-]*)$/.exec(ref.trim()) ?? [];
    return layer && table ? resolveTableRef({ layer, table }, contract) : undefined;
  }
  const catalog = ref.catalog ?? contract.target.catalog;
  const schema = ref.schema ?? inLayer(contract.target.schema ?? '', contract.layer, ref.layer);
  return tableName({ catalog, schema, table: ref.table });
}

/** `sales_gold` in layer silver is `sales_silver`. A schema that doesn't end in its layer holds every layer. */
function inLayer(schema: string, own: string, wanted: string): string {
  const stem = schema.slice(0, -own.length);
  return schema.endsWith(own) && /(?:^|[._])$/.test(stem) ? stem + wanted : schema;
}
