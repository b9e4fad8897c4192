import type { Contract, Data } from '../../contract';
import { piiMarks } from '../columns/personal-data';
import { keyword, nameOf, tokenize } from '../sql/tokens';
import { breaking, type Verdict } from './change';

const MASKING = /^(SHA[12]?|MD5|(XX)?HASH(64)?|CRC32|MASK|AES_ENCRYPT)$/;

export const inClear = (how: string): Verdict => breaking(`Puts personal data in clear: ${how}.`);

/** The columns that SQL mentions, in lower case, inside and outside of calls that hash or mask. */
function mentions(sql: Data): { masked: string[]; bare: string[] } {
  const found = { masked: [] as string[], bare: [] as string[] };
  const tokens = tokenize(String(sql ?? ''));
  const open: boolean[] = [];
  for (const [index, token] of tokens.entries()) {
    const [previous, word, next] = [tokens[index - 1], token, tokens[index + 1]].map(keyword);
    if (word === '(') open.push(Boolean(open.at(-1)) || MASKING.test(previous ?? ''));
    if (word === ')') open.pop();
    const isName = (token.kind === 'word' || token.kind === 'quoted') && next !== '(' && next !== '.';
    if (isName && word !== 'AS' && previous !== 'AS') {
      found[open.at(-1) ? 'masked' : 'bare'].push(nameOf(token).toLowerCase());
    }
  }
  return found;
}

/** The verdict on SQL that stops hashing or masking a column and uses it as it is. Undefined for other changes. */
export function judgeUnmasking(before: Data, after: Data, contract: Contract): Verdict | undefined {
  const [old, next] = [mentions(before), mentions(after)];
  const count = (names: readonly string[], name: string): number => names.filter((each) => each === name).length;
  const column = old.masked.find(
    (name) => count(next.masked, name) < count(old.masked, name) && count(next.bare, name) > count(old.bare, name),
  );
  if (column === undefined || piiMarks(contract).get(column) === false) return undefined;
  return inClear(`'${column}' is no longer hashed or masked`);
}
