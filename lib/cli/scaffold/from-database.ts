import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DatabaseTable, SparkColumn } from '../../job-plan';
import { withScratchSpark } from '../../local/scratch-spark';
import { readSecrets } from '../../local/secrets-file';
import { dialectOf } from '../../plan/sources/jdbc/dialects';
import { type CommandContext, UsageError } from '../command';
import { freshName, type Imported, type ImportedContract, planToRead, prose, schemaText } from './imported';

export const DATABASE_URL = /^(jdbc:|(postgres(ql)?|mysql|mariadb):\/\/)/i;

export interface DatabaseOptions {
  readonly schema?: string;
  readonly secrets?: string;
}

interface Login {
  readonly username?: string;
  readonly password?: string;
}

/** What Spark makes of a number with no declared precision. Declaring it would round the values that don't fit. */
const UNBOUNDED = 'decimal(38,18)';

/** A connection whose user and password are the members of a secret. */
export function connectionFields(
  url: string,
  secret: string | undefined,
  login: Login = { username: '', password: '' },
) {
  const members = Object.entries(login).filter(([, value]) => value !== undefined);
  const auth = Object.fromEntries(members.map(([key]) => [key, `{{ secret:${secret}/${key} }}`]));
  return {
    type: dialectOf(url, '')?.kind ?? 'jdbc',
    url,
    auth: secret === undefined ? undefined : { type: 'basic', ...auth },
  };
}

/** A table is read whole, so its key makes it a merge and the lack of one a replacement. */
export const modeFor = (keys: readonly string[]) => ({
  mode: keys.length > 0 ? 'upsert' : 'overwrite',
  merge_keys: keys,
});

/** A contract for each table of a schema, and the connection that they share. */
export async function fromDatabase(
  given: string,
  options: DatabaseOptions,
  context: CommandContext,
): Promise<Imported> {
  const { url, login: inUrl } = splitLogin(given);
  const database = freshName(
    /\/\/[^/]*\/([^/?;]+)|databaseName=([^;]+)/i.exec(url)?.slice(1).find(Boolean) ?? 'database',
  );
  const stored = options.secrets === undefined ? undefined : storedLogin(options.secrets);
  const login = stored?.login ?? inUrl;
  const secret = stored?.id ?? (login && `${database}/login`);
  const connection = connectionFields(url, secret, login);
  const secrets = secret && login && { [secret]: login };
  const drafts = mkdtempSync(join(tmpdir(), 'contractforge-'));
  const reading = (table: string) => planToRead({ ...connection, table }, drafts);

  try {
    const secretsFile = join(drafts, 'secrets.json');
    writeFileSync(secretsFile, JSON.stringify(secrets || {}), { mode: 0o600 });
    return await withScratchSpark(
      () => ({ plans: [reading('t')], secretsFile, onProgress: context.log }),
      async (spark) => {
        const schema = await spark.databaseSchema(reading('t'), options.schema);
        if (schema.tables.length === 0) {
          throw new Error(`The user sees no table in the schema '${schema.name}'. Name another with --schema.`);
        }
        const path = `connections/${database}.yaml`;
        const taken = new Set<string>();
        const contracts: ImportedContract[] = [];
        for (const table of schema.tables) {
          const columns = await spark.sourceColumns(reading(table.sqlName)).catch((error: Error) => {
            context.log(`warning: ${table.sqlName} can't be read, so it gets no contract. ${error.message}`);
          });
          if (columns) contracts.push(contractFor(table, freshName(table.name, taken), columns, path));
        }
        return {
          contracts,
          connections: { [path]: connection },
          secrets: stored ? undefined : secrets || undefined,
          findings: [],
        };
      },
    );
  } finally {
    rmSync(drafts, { recursive: true, force: true });
  }
}

function contractFor(
  table: DatabaseTable,
  name: string,
  columns: readonly SparkColumn[],
  connection: string,
): ImportedContract {
  const schema = schemaText(columns.filter(({ type }) => type !== UNBOUNDED)) || undefined;
  const source = {
    type: 'connection',
    connection_path: `project://${connection}`,
    table: table.sqlName,
    read: { schema },
  };
  const description = table.comment && prose(table.comment);
  return { name, fields: { description, source, target: { table: name }, layer: 'bronze', ...modeFor(table.keys) } };
}

/** The JDBC URL without its user and password, which must reach no file of the project. */
function splitLogin(given: string): { url: string; login?: Login } {
  const login: { username?: string; password?: string } = {};
  const decoded = (text: string): string => {
    try {
      return decodeURIComponent(text);
    } catch {
      throw new UsageError("The URL's user or password holds a '%' that starts no escape. Write it as %25.");
    }
  };
  const url = given
    .replace(/^(?:jdbc:)?(\w+):/i, (_, scheme: string) => `jdbc:${scheme.replace(/^postgres$/i, 'postgresql')}:`)
    .replace(/(?<=\/\/)([^/?;:@]*)(?::([^/?]*))?@/, (_, user: string, password?: string) => {
      Object.assign(login, { username: decoded(user), password: password && decoded(password) });
      return '';
    })
    .replace(/(?<=:thin:)([^/@]+)\/(.*)(?=@)/, (_, username: string, password: string) => {
      Object.assign(login, { username, password });
      return '';
    })
    .replace(/(?<=[?&])(user|password)=([^&]*)&?|(?<=;)(user|password)=([^;]*);?/gi, (_, key, value, bareKey, bare) => {
      login[/^user$/i.test(key ?? bareKey) ? 'username' : 'password'] = bare ?? decoded(value);
      return '';
    })
    .replace(/[?&;]$/, '');
  return { url, login: Object.keys(login).length > 0 ? login : undefined };
}

/** The one secret of a `--secrets` file that has a user. */
function storedLogin(file: string): { id: string; login: Login } {
  const [first, ...more] = Object.entries(readSecrets(file)).flatMap(([id, text]) => {
    const { username, password } = text.startsWith('{') ? JSON.parse(text) : ({} as Login);
    return username === undefined ? [] : [{ id, login: { username, password } }];
  });
  if (first && more.length === 0) return first;
  throw new UsageError(
    `${file} must hold one secret with a login, such as {"shop/db": {"username": "…", "password": "…"}}.`,
  );
}
