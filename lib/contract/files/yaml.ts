import { type Document, type LineCounter, parseAllDocuments, type ScalarTag, type Tags } from 'yaml';
import { Numeral } from '../data';

function scalar(name: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag {
  return { tag: `tag:yaml.org,2002:${name}`, default: true, test, resolve };
}

/** A number that JSON couldn't write, such as `007`, stays text so that it keeps its digits. So does a date. */
const SCALARS: Tags = [
  scalar('null', /^(|~|null|Null|NULL)$/, () => null),
  scalar('bool', /^(true|True|TRUE|false|False|FALSE)$/, (text) => text.length === 4),
  scalar('float', /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/, (text) => new Numeral(text)),
  scalar('int', /^-?(0|[1-9]\d*)$/, (text) => new Numeral(text)),
];

/** The documents of a YAML 1.2 text, of which JSON is a part. */
export function parseYaml(source: string, lineCounter: LineCounter): Document.Parsed[] {
  return parseAllDocuments(source, {
    schema: 'failsafe',
    customTags: SCALARS,
    merge: true,
    stringKeys: true,
    // The library compares each key with all before it, which takes minutes in a large map.
    uniqueKeys: false,
    prettyErrors: false,
    lineCounter,
  });
}
