import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { isScalar, LineCounter } from 'yaml';
import { type Data, type DataMap, isMap, orderedRecord } from '../data';
import { LOAD_FINDINGS, type Place, type Problem, problem } from '../problem';
import { checkNodes } from './check-nodes';
import { LIMITS } from './limits';
import { displayPath, type Placer, placeAt, placerOf, startOf } from './positions';
import { explainSyntaxError, type SyntaxFault } from './syntax-fault';
import { parseYaml } from './yaml';

/** A YAML or JSON file, read but not yet checked against a schema. */
export interface Document {
  readonly file: string;
  readonly data: DataMap;
  readonly place: Placer;
  readonly mayHoldPlaceholders: boolean;
}

/** Reads a file. `namedAt` is where another file refers to it, which is where a missing file is reported. */
export function readDocument(file: string, problems: Problem[], namedAt?: () => Place): Document | undefined {
  const source = readSource(file, problems, namedAt ?? (() => startOf(file)));
  return source === undefined ? undefined : parseDocument(file, source, problems);
}

function readSource(file: string, problems: Problem[], namedAt: () => Place): string | undefined {
  const refuse = (cause: string, fix: string, kind = LOAD_FINDINGS.unreadableFile): undefined => {
    problems.push(problem(kind, namedAt(), `${displayPath(file)} ${cause}.`, fix));
  };
  let bytes: Buffer;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return refuse('is not a file', 'Name a YAML or JSON file.');
    if (stats.size > LIMITS.fileBytes) {
      return refuse(`is larger than ${LIMITS.fileBytes / 2 ** 20} MiB`, 'Split it.', LOAD_FINDINGS.limitExceeded);
    }
    bytes = readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT'
      ? refuse('does not exist', 'Correct the path.')
      : refuse(`cannot be read (${code})`, 'Check its path and permissions.');
  }
  const source = bytes
    .toString('utf8')
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n');
  if (isUtf8(bytes) && !bytes.includes(0)) return source;
  const lines = source.slice(0, source.search(/[\0\uFFFD]/)).split('\n');
  const place = { ...startOf(file), line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
  problems.push(problem(LOAD_FINDINGS.unreadableFile, place, 'The file is not UTF-8 text.', 'Save it as UTF-8.'));
  return undefined;
}

function parseDocument(file: string, source: string, problems: Problem[]): Document | undefined {
  const lines = new LineCounter();
  const documents = parseYaml(source, lines);
  const report = (faults: readonly SyntaxFault[]): undefined => {
    for (const { kind, offset, message, fix } of faults)
      problems.push(problem(kind, placeAt(file, lines, offset), message, fix));
  };
  const refuse = (offset: number, message: string, fix: string) =>
    report([{ kind: LOAD_FINDINGS.syntax, offset, message, fix }]);

  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) return report([explainSyntaxError(error, source)]);
  const [document, second] = documents.filter(({ contents }) => !(isScalar(contents) && contents.source === ''));
  const root = document?.contents;
  if (!root) return refuse(0, 'The file is empty.', 'Fill it in, or remove it.');
  if (second?.contents) {
    const fix = "Remove the '---' above, or split the file.";
    return refuse(second.contents.range[0], 'The file holds more than one YAML document.', fix);
  }

  const faults = checkNodes(root);
  report(faults);
  if (faults.some(({ kind }) => kind !== LOAD_FINDINGS.duplicateKey)) return undefined;
  // `checkNodes` has bounded the aliases.
  const data = asData(document.toJS({ mapAsMap: true, maxAliasCount: -1 }));
  if (!isMap(data)) return refuse(root.range[0], 'The file is not a map of fields.', "Write it as 'key: value' lines.");
  return { file, data, place: placerOf(file, lines, root), mayHoldPlaceholders: source.includes('{{') };
}

function asData(value: Data | Map<string, Data>): Data {
  if (value instanceof Map) return orderedRecord(Array.from(value, ([key, member]) => [key, asData(member)]));
  return Array.isArray(value) ? value.map(asData) : value;
}
