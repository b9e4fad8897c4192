import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'shell-quote';
import { PACKAGE_ROOT } from '../../lib/package-root';

const FENCE = /^( *)```(\w*)\n([\s\S]*?)^\1```$/gm;

const markdownIn = (folder, recursive) =>
  readdirSync(join(PACKAGE_ROOT, folder), { recursive })
    .filter((path) => path.endsWith('.md'))
    .map((path) => join(folder, path));

/** Every page of the manual, from the repository's root. */
export const PAGES = [...markdownIn('.', false), ...markdownIn('docs', true), ...markdownIn('projects', true)];

/** The pages that the end-to-end tests follow from top to bottom, so that each example builds on those before it. */
export const FOLLOWED_PAGES = ['docs/tutorial.md', 'docs/recipes.md'];
export const REFERENCE_PAGES = PAGES.filter((page) => !FOLLOWED_PAGES.includes(page));

export const readPage = (page) => readFileSync(join(PACKAGE_ROOT, page), 'utf8');

/** A page without its fenced blocks. */
export const proseOf = (page) => readPage(page).replace(FENCE, '');

/** The fenced blocks in one language, each with its `page:line`. */
export function examples(language, pages = PAGES) {
  return pages.flatMap((page) => {
    const text = readPage(page);
    return [...text.matchAll(FENCE)]
      .filter((match) => match[2] === language)
      .map(({ 1: indent, 3: code, index }) => ({
        page,
        place: `${page}:${text.slice(0, index).split('\n').length}`,
        code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
      }));
  });
}

/** The arguments of each `contractforge-cdk` command in a shell script, up to any pipe, redirection or comment. */
export function commandsIn(script, given = {}) {
  const variables = { ...given };
  return script
    .replaceAll('\\\n', ' ')
    .split('\n')
    .flatMap((line) => {
      const words = parse(line, (name) => variables[name] ?? `$${name}`).map((word) => word.pattern ?? word);
      const assigned = /^(\w+)=(.*)/.exec(words.find((word) => word !== 'export'));
      if (assigned) variables[assigned[1]] = assigned[2];
      const start = words.findIndex(
        (word, at) => word === 'contractforge-cdk' && (at === 0 || words[at - 1] === 'npx'),
      );
      const end = words.findIndex((word, at) => at > start && typeof word !== 'string');
      return start < 0 ? [] : [words.slice(start + 1, end < 0 ? undefined : end)];
    });
}
