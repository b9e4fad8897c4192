import { connectionFields } from '../from-database';
import { freshName } from '../imported';
import type { OdcsNode } from './node';

/** Where the tables of a data contract are read from. */
export interface Server {
  /** The source of one table. `schema` is its columns as Spark DDL. */
  source(table: string, schema: string | undefined): object;
  readonly connections?: Readonly<Record<string, object>>;
  /** Whether the table has its types already, so that the contract must cast to the stated ones. */
  readonly isCatalog?: boolean;
}

const SCHEMES: Readonly<Record<string, string>> = {
  ...{ postgres: 'postgresql', postgresql: 'postgresql', redshift: 'redshift', mysql: 'mysql' },
  ...{ sqlserver: 'sqlserver', oracle: 'oracle' },
};

/** The first server that a job can read, with production's before the others. */
export function serverOf(root: OdcsNode): Server | undefined {
  const rank = (server: OdcsNode): number => Number(!/^prod/i.test(server.peek('environment') ?? ''));
  for (const server of root.items('servers').sort((one, other) => rank(one) - rank(other))) {
    // A variable has no value here.
    if (JSON.stringify(server.value).includes('${')) continue;
    const found = database(server) ?? bucket(server, root.items('schema').length) ?? catalog(server);
    if (!found) continue;
    for (const key of ['server', 'id', 'type', 'environment', 'description']) server.text(key);
    return found;
  }
  return undefined;
}

/** Files in a folder of each table's name. */
export function filesUnder(landing: string): Server {
  return {
    source: (table, schema) => ({ type: 'parquet', path: `${landing}/${freshName(table)}/`, read: { schema } }),
  };
}

function database(server: OdcsNode): Server | undefined {
  const scheme = SCHEMES[server.peek('type')?.toLowerCase() ?? ''];
  if (scheme === undefined || server.peek('host') === undefined) return undefined;
  const address = [server.text('host'), server.text('port')].filter(Boolean).join(':');
  const name = server.text('database') ?? server.text('serviceName') ?? '';
  const rest = { sqlserver: `//${address};databaseName=${name}`, oracle: `thin:@//${address}/${name}` }[scheme];
  const path = `connections/${freshName(name || 'database')}.yaml`;
  const within = server.text('schema');
  const mark = scheme === 'mysql' ? '`' : '"';
  const quoted = (part: string): string =>
    /^[A-Za-z_]\w*$/.test(part) ? part : mark + part.replaceAll(mark, mark + mark) + mark;
  return {
    connections: {
      [path]: connectionFields(
        `jdbc:${scheme}:${rest ?? `//${address}/${name}`}`,
        `${freshName(name || 'database')}/login`,
      ),
    },
    source: (table, schema) => ({
      type: 'connection',
      connection_path: `project://${path}`,
      table: [...(within && !table.includes('.') ? [within] : []), ...table.split('.')].map(quoted).join('.'),
      read: { schema },
    }),
  };
}

function bucket(server: OdcsNode, tables: number): Server | undefined {
  const isRead = /^(csv|json|parquet|orc|avro)$/i.test(server.peek('format') ?? 'parquet');
  if (server.peek('type') !== 's3' || !server.peek('location')?.startsWith('s3://') || !isRead) return undefined;
  const [location = '', type = 'parquet'] = [server.text('location'), server.text('format')?.toLowerCase()];
  const delimiter = server.peek('delimiter') ?? '';
  // For JSON it says whether records stand on lines or in an array, which the reader finds out.
  if (type === 'json' || delimiter.length === 1) server.text('delimiter');
  const encoding = /^(csv|json)$/.test(type) ? server.text('encoding') : undefined;
  const options = {
    encoding,
    ...(type === 'csv' && { header: true, sep: delimiter.length === 1 ? delimiter : undefined }),
  };
  const pathOf = (table: string): string => {
    const filled = location.replace(/\{(model|object|schema|table)\}/g, () => table);
    return filled !== location || tables === 1
      ? filled
      : location.replace(/\/?([^/]*\*.*)?$/, (_, glob = '') => `/${table}/${glob}`);
  };
  return { source: (table, schema) => ({ type, path: pathOf(table), options, read: { schema } }) };
}

function catalog(server: OdcsNode): Server | undefined {
  const key = { glue: 'database', athena: 'schema' }[server.peek('type') ?? ''];
  const name = key && server.text(key);
  return name ? { isCatalog: true, source: (table) => ({ type: 'table', table: `${name}.${table}` }) } : undefined;
}
