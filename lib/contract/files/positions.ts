import { isAbsolute, relative } from 'node:path';
import { isCollection, isMap, isSeq, type LineCounter, type ParsedNode, type YAMLMap } from 'yaml';
import { type FieldPath, formatPath } from '../data';
import type { Place } from '../problem';

/** Finds the place of a field. `part` picks its key, where a one-line value would otherwise be pointed at. */
export type Placer = (path: FieldPath, part?: 'key') => Place;

export function displayPath(file: string): string {
  const near = relative(process.cwd(), file);
  return near.startsWith('..') || isAbsolute(near) ? file : near || '.';
}

/** The place of a whole file, or of a field that no file states. */
export function startOf(file: string, path: FieldPath = []): Place {
  return { file: displayPath(file), line: 1, column: 1, path: formatPath(path) };
}

export function placeAt(file: string, lines: LineCounter, offset: number, path: FieldPath = []): Place {
  const { line, col } = lines.linePos(offset);
  return { ...startOf(file, path), line, column: col };
}

type Member = { readonly key?: ParsedNode; readonly value?: ParsedNode | null };

/** A path that the file doesn't hold in full is placed at the last part that it does hold. */
export function placerOf(file: string, lines: LineCounter, root: ParsedNode): Placer {
  const indexes = new Map<YAMLMap.Parsed, Map<string, Member>>();
  const lineOf = (node: ParsedNode): number => lines.linePos(node.range[0]).line;

  function member(node: ParsedNode | null | undefined, segment: string | number): Member {
    if (isSeq(node)) return { key: node.items[Number(segment)], value: node.items[Number(segment)] };
    if (!isMap(node)) return {};
    if (!indexes.has(node)) indexes.set(node, new Map(node.items.toReversed().map((pair) => [String(pair.key), pair])));
    return indexes.get(node)?.get(String(segment)) ?? {};
  }

  return (path, part) => {
    let found: Required<Member> = { key: root, value: root };
    for (const segment of path) {
      const { key, value = null } = member(found.value, segment);
      if (!key) return placeAt(file, lines, found.key.range[0], path);
      found = { key, value };
    }
    const { key, value } = found;
    const written = value && !isCollection(value) && value.range[0] < value.range[1];
    return placeAt(
      file,
      lines,
      (written && part !== 'key' && lineOf(key) === lineOf(value) ? value : key).range[0],
      path,
    );
  };
}
