import { existsSync, readFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { isSeq, parseDocument } from 'yaml';
import { type LoadedProject, ProjectFolder } from '../../contract';
import type { ProjectPlan } from '../../plan';
import { schemaComment } from '../support/starter-project';
import { type Imported, type ImportedContract, yamlText } from './imported';

/** What to do to a project's folder. Paths start there. */
export interface Additions {
  readonly steps: readonly string[];
  /** Contracts that are left out, because the project has their name, file or table. */
  readonly skipped: readonly string[];
  readonly created: Readonly<Record<string, string | Buffer>>;
  /** The project and environment files, with lines added. */
  readonly extended: Readonly<Record<string, string>>;
}

/** Works out the files for the imported contracts. It changes nothing, and throws if something is in the way. */
export function additionsFor(imported: Imported, loaded: LoadedProject, plan: ProjectPlan): Additions {
  const { root } = loaded;
  const pathOf = ({ name }: ImportedContract): string => `contracts/${name}.ingestion.yaml`;
  const names = new Set(
    loaded.steps.flatMap(({ name, contract }) => [
      name,
      contract?.value.layer === 'bronze' && contract.value.target.table,
    ]),
  );
  const isTaken = (contract: ImportedContract): boolean =>
    names.has(contract.name) || existsSync(join(root, pathOf(contract)));
  const added = imported.contracts.filter((contract) => !isTaken(contract));
  const skipped = imported.contracts.filter(isTaken).map(({ name }) => name);
  if (added.length === 0) return { steps: [], skipped, created: {}, extended: {} };

  const created: Record<string, string | Buffer> = {};
  const extended: Record<string, string> = {};
  const create = (path: string, content: string | Buffer): void => {
    const file = join(root, path);
    if (!new ProjectFolder(root).holdsOutput(file))
      throw new Error(`${path} leads out of the project. Nothing was written.`);
    if (!existsSync(file)) created[path] = content;
    else if (!readFileSync(file).equals(Buffer.from(content))) {
      throw new Error(`${path} exists, with other content. Nothing was written; rename it first.`);
    }
  };
  for (const [path, fields] of Object.entries(imported.connections ?? {})) {
    create(path, `${schemaComment(join(root, 'connections'), 'connection')}\n${yamlText(fields)}`);
  }
  for (const contract of added) {
    const comments = contract.suggestions?.trimEnd().replace(/^/gm, '# ');
    const text = `${schemaComment(join(root, 'contracts'), 'ingestion')}\n${yamlText(contract.fields)}`;
    create(pathOf(contract), comments ? `${text}\n${comments}\n` : text);
  }
  if (imported.sample) {
    const { file, address } = imported.sample;
    const [prefix, mapped] =
      Object.entries(plan.localMap).find(([each]) => `${address}/`.startsWith(each.replace(/\/?$/, '/'))) ?? [];
    const folder =
      prefix && mapped ? join(relative(root, mapped), address.slice(prefix.length)) : `data/${basename(address)}`;
    // The readers pass over names that start like this.
    create(join(folder, basename(file).replace(/^[._]+/, '')), readFileSync(file));
    if (!mapped && loaded.environmentFile) {
      extended[relative(root, loaded.environmentFile)] = withMap(loaded.environmentFile, address, folder);
    }
  }
  const entries = added.map((contract) => ({ name: contract.name, contracts: { aws: pathOf(contract) } }));
  extended[relative(root, loaded.projectFile)] = withSteps(loaded.projectFile, entries);
  return { steps: added.map(({ name }) => name), skipped, created, extended };
}

/** A list in block style gets new lines at its end, and the rest of the file stays byte for byte. */
function withSteps(file: string, entries: readonly object[]): string {
  const text = readFileSync(file, 'utf8');
  const document = parseDocument(text);
  const list = document.get('execution_order');
  if (isSeq(list) && !list.flow && list.range) {
    const [start, end] = list.range;
    const indent = ' '.repeat(start - text.lastIndexOf('\n', start) - 1);
    const lines = yamlText(entries).trimEnd().replace(/^/gm, indent);
    const before = text.slice(0, end).trimEnd();
    return (
      before +
      `\n${lines}`.replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n') +
      (text.slice(before.length) || '\n')
    );
  }
  const earlier = isSeq(list) ? list.items : [];
  document.set('execution_order', document.createNode([...earlier, ...entries]));
  return written(file, document);
}

function withMap(file: string, address: string, folder: string): string {
  const document = parseDocument(readFileSync(file, 'utf8'));
  document.setIn(
    [...(document.has('environment') ? ['environment'] : []), 'parameters', 'aws', 'local', 'map', address],
    folder,
  );
  return written(file, document);
}

function written(file: string, document: ReturnType<typeof parseDocument>): string {
  return file.endsWith('.json') ? `${JSON.stringify(document, null, 2)}\n` : document.toString({ lineWidth: 0 });
}
