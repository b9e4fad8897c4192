import { readFileSync } from 'node:fs';
import Module from 'node:module';
import { dirname, join } from 'node:path';
import { runInThisContext } from 'node:vm';
import type { Dialect } from './tokens';

/** The WebAssembly build of Apache DataFusion's SQL parser. Each function throws text or `{message}` for bad SQL. */
interface Bindings {
  initSync(options: { module: Buffer }): void;
  validate_sql(dialect: string, sql: string): boolean;
  parse_sql_to_json_string(dialect: string, sql: string): string;
}

const GRAMMARS: Record<Dialect, string> = { spark: 'spark', athena: 'generic' };

let bindings: Bindings | undefined;

/**
 * The package's own entry point starts asynchronously, and a construct can't wait, so this uses the bindings under it.
 * They are an ES module, which Node's loader can require and jest's can't; a fresh `Module` always has Node's.
 */
function parser(): Bindings {
  if (!bindings) {
    const folder = join(dirname(require.resolve('@guanmingchiu/sqlparser-ts')), '..', 'wasm');
    const loaded: Bindings = new Module(__filename).require(join(folder, 'sqlparser_rs_wasm.js'));
    const module = readFileSync(join(folder, 'sqlparser_rs_wasm_bg.wasm'));
    // The bindings want an object of their own realm, and under jest a literal here is of another.
    loaded.initSync(Object.assign(runInThisContext('({})'), { module }));
    bindings = loaded;
  }
  return bindings;
}

export type Parsed =
  | { readonly ok: true; readonly tree: unknown }
  /** `offset` is where the parser stopped, if not at the end. */
  | { readonly ok: false; readonly offset?: number; readonly tooDeep: boolean };

/** The contracts of a large project repeat their SQL, but for literals and table names, which the parser doesn't see. */
const recent = new Map<string, Parsed>();
const MAX_RECENT = 256;

/** Parses one line of ASCII SQL. The tree costs several times the check, so it is built only on request. */
export function parse(sql: string, dialect: Dialect, wantTree: boolean): Parsed {
  const key = `${dialect} ${wantTree} ${sql}`;
  const parsed = recent.get(key) ?? parseAnew(sql, dialect, wantTree);
  if (recent.size >= MAX_RECENT) recent.clear();
  recent.set(key, parsed);
  return parsed;
}

function parseAnew(sql: string, dialect: Dialect, wantTree: boolean): Parsed {
  const { validate_sql: validate, parse_sql_to_json_string: toJson } = parser();
  try {
    if (wantTree) return { ok: true, tree: JSON.parse(toJson(GRAMMARS[dialect], sql)) };
    validate(GRAMMARS[dialect], sql);
    return { ok: true, tree: undefined };
  } catch (error) {
    const message = (error as { message?: string }).message ?? String(error);
    const column = /Column: (\d+)$/.exec(message)?.[1];
    return {
      ok: false,
      offset: column === undefined ? undefined : Number(column) - 1,
      tooDeep: !message.includes('sql parser error') || message.includes('recursion limit'),
    };
  }
}
