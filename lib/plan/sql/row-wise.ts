import { keyword, nameOf, type Token } from './tokens';

const AGGREGATES = new RegExp(
  `^(${[
    'ANY|ANY_VALUE|APPROX_\\w+|ARRAY_AGG|(TRY_)?(AVG|SUM)|BIT_(AND|OR|XOR)|BITMAP_\\w+_AGG|BOOL_(AND|OR)',
    'COLLECT_(LIST|SET)|CORR|COUNT(_IF|_MIN_SKETCH)?|COVAR_\\w+|EVERY|(FIRST|LAST)(_VALUE)?|HISTOGRAM_NUMERIC',
    'HLL_\\w+_AGG|KURTOSIS|LISTAGG|(MAX|MIN)(_BY)?|MEAN|MEDIAN|MODE|PERCENTILE\\w*|REGR_\\w+|SKEWNESS|SOME',
    'STD|STDDEV\\w*|STRING_AGG|VAR_(POP|SAMP)|VARIANCE',
  ].join('|')})$`,
);
const CLAUSES = new Set(['SELECT', 'FROM', 'WHERE', 'HAVING', 'ORDER', 'LIMIT', 'WITH']);
const QUERY_START = new Set(['SELECT', 'WITH', 'FROM', 'VALUES', 'TABLE']);
const ACROSS_ROWS = new Set(['HAVING', 'OVER', 'QUALIFY', 'PIVOT', 'TABLESAMPLE', 'UNION', 'INTERSECT', 'MINUS']);

/** One query level: the places of its tokens, less those of its subqueries. */
interface Level {
  /** Its opening bracket; -1 for the whole text. */
  readonly open: number;
  readonly places: readonly number[];
}

/**
 * Why the query's result is not just the results for each row of one relation, put together. `at` is where that
 * relation stands. Undefined if it is: the query then gives the same from a few rows at a time as from all of them.
 */
export function whyNotRowWise(tokens: readonly Token[], at: number): string | undefined {
  const words = tokens.map(keyword);
  const { open, places } = levelOf(words, at);
  const reason = whyAcrossRows(words, places) ?? whyNotDriving(words, places, at);
  if (reason || open < 0) return reason;
  const name = words[open - 1] === 'AS' ? definedName(tokens, words, open - 1) : undefined;
  if (name === undefined) return whyNotRowWise(tokens, open);
  const uses = tokens.flatMap((token, index) => {
    const isRelation = ['FROM', 'JOIN', ','].includes(words[index - 1] ?? '') && words[index + 1] !== '.';
    const matches = index > at && isRelation && nameOf(token).toLowerCase() === name;
    return matches && clauseOf(words, levelOf(words, index).places, index) === 'FROM' ? [index] : [];
  });
  return uses.length === 1 ? whyNotRowWise(tokens, uses[0] as number) : `uses '${name}' ${uses.length} times`;
}

/** Why an expression depends on other rows than its own, if it does. */
export function whyNotOfOneRow(tokens: readonly Token[]): string | undefined {
  const words = tokens.map(keyword);
  return whyAcrossRows(words, levelOf(words, -1).places);
}

function levelOf(words: readonly string[], at: number): Level {
  const outer: { open: number; places: number[] }[] = [{ open: -1, places: [] }];
  let found = outer[0] as Level;
  for (const [index, word] of words.entries()) {
    const level = outer.at(-1) as (typeof outer)[number];
    level.places.push(index);
    if (index === at) found = level;
    if (word === ')' && outer.length > 1) outer.pop();
    if (word !== '(') continue;
    const isRelation = ['FROM', 'JOIN'].includes(words[index - 1] ?? '');
    outer.push(isRelation || QUERY_START.has(words[index + 1] ?? '') ? { open: index, places: [] } : level);
  }
  return found;
}

function whyAcrossRows(words: readonly string[], places: readonly number[]): string | undefined {
  for (const index of places) {
    const [before, word = '', next] = [words[index - 1], words[index], words[index + 1]];
    if (before === '.' || before === 'AS') continue;
    if (AGGREGATES.test(word) && next === '(' && before !== 'LIKE' && before !== 'ILIKE') {
      return `has the aggregate ${word.toLowerCase()}()`;
    }
    if (word === 'GROUP' && next === 'BY') return 'has GROUP BY';
    const isCut = (word === 'LIMIT' || word === 'OFFSET') && next === '';
    const isSet = (word === 'DISTINCT' && before === 'SELECT') || (word === 'EXCEPT' && before !== '*');
    if (isCut || isSet || ACROSS_ROWS.has(word)) return `has ${word}`;
  }
  return undefined;
}

/** A change to the table must add or remove rows of the result, and never decide about another table's rows. */
function whyNotDriving(words: readonly string[], places: readonly number[], at: number): string | undefined {
  if (clauseOf(words, places, at) !== 'FROM') return 'reads it in a subquery of an expression';
  const kindOf = (join: number): string => words.slice(Math.max(0, join - 2), join).join(' ');
  if (words[at - 1] === 'JOIN' && /\b(LEFT|FULL|SEMI|ANTI)\b/.test(kindOf(at - 1))) {
    return 'has it on the optional side of a join';
  }
  const later = places.filter((index) => index > at && words[index] === 'JOIN');
  return later.some((join) => /\b(RIGHT|FULL)\b/.test(kindOf(join)))
    ? 'has it on the optional side of a join'
    : undefined;
}

function clauseOf(words: readonly string[], places: readonly number[], at: number): string {
  const clause = places.findLast((index) => index < at && CLAUSES.has(words[index] ?? ''));
  const opensRelation = ['FROM', 'JOIN', ',', '(', 'TABLE'].includes(words[at - 1] ?? '');
  const found = clause === undefined ? 'FROM' : (words[clause] as string);
  return found === 'FROM' && !opensRelation ? 'ON' : found;
}

/** The name in `name AS (` or `name (columns) AS (`. */
function definedName(tokens: readonly Token[], words: readonly string[], as: number): string | undefined {
  const token = tokens[words[as - 1] === ')' ? words.lastIndexOf('(', as) - 1 : as - 1];
  return token && nameOf(token).toLowerCase();
}
