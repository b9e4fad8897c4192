import { CATALOG, type JobPlan } from '../../job-plan';
import { visitTexts } from '../placeholders/texts';
import { dottedName, keyword, nameOf, type Token, tokenize } from '../sql/tokens';

const CHANGING_WORDS = /^(CURRENT_(TIMESTAMP|DATE|TIME)|LOCALTIMESTAMP|TABLESAMPLE|_FILE|_POS)$/;
const CHANGING_CALLS = /^(NOW|CURDATE|UUID|RAND(N|OM|STR)?|UNIFORM|SHUFFLE|(TRY_)?REFLECT|JAVA_METHOD|AES_ENCRYPT)$/;
/** The plan's members that hold neither SQL nor the names of columns. */
const PROSE = ['field', 'name', 'message'];
/** Spark reads these as times in a literal or a cast. */
const RELATIVE_TIME = /^['"]\s*(now|today|yesterday|tomorrow)\b[^'"]*['"]$/i;
/** What Iceberg offers under a table's name, beside its current rows. */
const TABLE_ASPECT = /^((all_)?(data_|delete_)?files|(all_)?(manifests|entries)|history|snapshots|partitions|refs)$/i;
const OTHER_VERSION = /^((branch|tag|snapshot_id|at_timestamp)_.+|changes|metadata_log_entries|position_deletes)$/i;

/** Texts with nothing in them that changes. The plans of a large project repeat most of theirs, conversions above all. */
const steady = new Set<string>();
const MAX_STEADY = 4096;

/**
 * Whether the plan's SQL gives the same rows from the same input, whenever it runs. A column that is exactly
 * `current_timestamp()` only stamps the load, so it doesn't count until something else uses its value.
 */
export function isRepeatable(plan: JobPlan): boolean {
  const stamps = new Set<string>();
  const isStamp = (name: string) => stamps.has(name.toLowerCase());
  let repeatable = true;
  const examine = (tokens: readonly Token[]) => {
    repeatable &&= !tokens.some(
      (token, at) => changes(tokens, at) || (names(token, isStamp) && !isNullTest(tokens, at)),
    );
  };
  const examineAll = (value: unknown) =>
    visitTexts(value, (text, path) => {
      const key = String(path.at(-1));
      if (PROSE.includes(key) || (stamps.size === 0 && steady.has(text))) return;
      // A lone name under another key than `sql` only lists a column.
      const tokens = tokenize(text);
      if (tokens.length > 1 || key === 'sql') examine(tokens);
      if (steady.size >= MAX_STEADY) steady.clear();
      if (!tokens.some((_, at) => changes(tokens, at))) steady.add(text);
    });

  if (plan.source.kind === 'query') examine(withoutStamps(tokenize(plan.source.sql), stamps));
  for (const step of plan.preparation) {
    if (step.op === 'rename') {
      for (const { name, to } of step.columns) if (isStamp(name)) stamps.add(to.toLowerCase());
    } else if (step.op === 'set' || step.op === 'select') {
      const stamping = step.columns.filter(({ sql }) => {
        const tokens = unwrapped(tokenize(sql));
        return stampLength(tokens, 0) === tokens.length || (tokens.length === 1 && names(tokens[0], isStamp));
      });
      examineAll(step.columns.filter((column) => !stamping.includes(column)));
      for (const { name } of stamping) stamps.add(name.toLowerCase());
    } else {
      examineAll(step);
    }
  }
  examineAll([plan.deduplicate, plan.quality, plan.write]);
  const { keys, hash } = plan.write;
  const deciding = [...keys, ...plan.progress.watermarkColumns, ...(hash && 'columns' in hash ? hash.columns : [])];
  return repeatable && !deciding.some(isStamp);
}

function names(token: Token | undefined, matches: (name: string) => boolean): boolean {
  return (token?.kind === 'word' || token?.kind === 'quoted') && matches(nameOf(token));
}

function unwrapped(tokens: readonly Token[]): readonly Token[] {
  return keyword(tokens[0]) === '(' && keyword(tokens.at(-1)) === ')' ? unwrapped(tokens.slice(1, -1)) : tokens;
}

function wordsFrom(tokens: readonly Token[], at: number, count: number): string {
  return tokens
    .slice(at, at + count)
    .map(keyword)
    .join(' ');
}

function isNullTest(tokens: readonly Token[], at: number): boolean {
  return /^IS (NOT )?NULL\b/.test(wordsFrom(tokens, at + 1, 3));
}

/** Whether what starts at this token depends on the clock, on chance, or on more of a table than its current rows. */
function changes(tokens: readonly Token[], at: number): boolean {
  const token = tokens[at] as Token;
  if (token.kind === 'string') return RELATIVE_TIME.test(token.text);
  const word = keyword(token);
  if (names(token, (name) => name === CATALOG)) {
    const aspect = dottedName(tokens, at)[3];
    return names(aspect, (name) => TABLE_ASPECT.test(name) || OTHER_VERSION.test(name));
  }
  return (
    CHANGING_WORDS.test(word) ||
    (keyword(tokens[at + 1]) === '(' && names(token, (name) => CHANGING_CALLS.test(name.toUpperCase()))) ||
    (word === 'UNIX_TIMESTAMP' && keyword(tokens[at + 2]) === ')') ||
    (word === 'AS' && keyword(tokens[at + 1]) === 'OF')
  );
}

/** How many tokens a `current_timestamp()` at this place takes; -1 if there is none. */
function stampLength(tokens: readonly Token[], at: number): number {
  if (keyword(tokens[at]) !== 'CURRENT_TIMESTAMP') return -1;
  return wordsFrom(tokens, at + 1, 2) === '( )' ? 3 : 1;
}

/** A query's tokens without each `current_timestamp() AS name` of its outermost select list. Adds the names to `stamps`. */
function withoutStamps(tokens: readonly Token[], stamps: Set<string>): Token[] {
  const rest: Token[] = [];
  let depth = 0;
  for (let at = 0; at < tokens.length; at++) {
    const word = keyword(tokens[at]);
    depth += word === '(' ? 1 : word === ')' ? -1 : 0;
    const length = depth === 0 && /^(SELECT|DISTINCT|,)$/.test(keyword(tokens[at - 1])) ? stampLength(tokens, at) : -1;
    const aliasAt = at + length + (keyword(tokens[at + length]) === 'AS' ? 1 : 0);
    const [alias, next] = [tokens[aliasAt], tokens[aliasAt + 1]];
    if (length > 0 && alias && names(alias, () => true) && (!next || /^(,|FROM)$/.test(keyword(next)))) {
      stamps.add(nameOf(alias).toLowerCase());
      at = aliasAt;
    } else {
      rest.push(tokens[at] as Token);
    }
  }
  return rest;
}
