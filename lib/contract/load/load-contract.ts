import { isMap, valueAt } from '../data';
import { type BundleFiles, SECTIONS } from '../files/bundle-finder';
import { startOf } from '../files/positions';
import type { LoadedStep } from '../loaded-project';
import { LOAD_FINDINGS, type Place, type Problem } from '../problem';
import { type Contract, type Ingestion, ingestion } from '../schema/ingestion';
import { hasTimeline, traitsOf } from '../write-modes';
import { applyDefaults, type DefaultsSource } from './apply-defaults';
import { applyConnection } from './connection';
import { Draft } from './draft';
import type { ProjectFiles } from './project-files';
import { attachSibling, checkSectionTarget, checkVersions } from './siblings';
import { validate } from './validate';

export interface ContractSources {
  readonly files: ProjectFiles;
  /** The environment's defaults, then the project's. */
  readonly defaults: readonly DefaultsSource[];
}

export type LoadedContract = Pick<LoadedStep, 'files' | 'contract' | 'filled'>;

/** Joins a bundle's files, its connection and the defaults into one checked contract. */
export function loadContract(
  bundle: BundleFiles,
  { files, defaults }: ContractSources,
  problems: Problem[],
  namedAt: () => Place,
): LoadedContract {
  const used = [bundle.ingestion];
  const main = files.folder.admits(bundle.ingestion, problems, namedAt)
    ? files.read(bundle.ingestion, problems, namedAt)
    : undefined;
  const siblings = SECTIONS.flatMap((section) => {
    const file = bundle[section];
    if (file === undefined || !files.folder.admits(file, problems, () => startOf(file))) return [];
    used.push(file);
    const document = files.read(file, problems);
    return document === undefined ? [] : [{ section, document }];
  });
  if (main === undefined) return { files: used, filled: [] };

  const draft = new Draft(main, problems);
  const sourceKnown = applyConnection(draft, files, used);
  for (const { section, document } of siblings) attachSibling(draft, section, document);
  for (const section of SECTIONS) checkSectionTarget(draft, section);
  checkVersions([main, ...siblings.map(({ document }) => document)], problems);
  applyDefaults(draft, defaults, files.folder.root);

  const { value, whole } = validate(ingestion, draft.data, draft.place, problems);
  const unfilled = problems.some(({ code }) => code === LOAD_FINDINGS.parameter.code);
  if (value === undefined || !whole || !sourceKnown || unfilled) return { files: used, filled: draft.filled };
  const contract = withInferredRules(withOneShape(value, draft), draft);
  followAliases(draft);
  return { files: used, filled: draft.filled, contract: { value: contract, place: draft.place } };
}

function withOneShape({ transform: { shape: nested, ...transform }, ...rest }: Ingestion, draft: Draft): Contract {
  if (nested !== undefined && rest.shape !== undefined) {
    draft.report(
      LOAD_FINDINGS.unreadSetting,
      ['transform', 'shape'],
      "This is not applied, because the top-level 'shape' is.",
      'Merge the two.',
    );
  }
  return { ...rest, shape: rest.shape ?? nested, transform };
}

/** A keyed mode needs keys that are present and unique, whether or not the contract says so. */
function withInferredRules(contract: Contract, draft: Draft): Contract {
  const { merge_keys: keys, quality_rules: rules } = contract;
  if (!traitsOf(contract.mode).keyed || keys.length === 0) return contract;
  const infer = (rule: 'unique_key' | 'not_null', added: string[]): string[] => {
    if (added.length > 0)
      draft.filled.push({ path: `quality_rules.${rule}`, value: added, source: 'inferred', reason: 'merge_keys' });
    for (const [index] of added.entries()) {
      draft.layers.push({
        at: ['quality_rules', rule, rules[rule].length + index],
        document: draft.ingestion,
        from: ['merge_keys'],
      });
    }
    return [...rules[rule], ...added];
  };
  const guarded = new Set(rules.not_null.map((column) => column.toLowerCase()));
  const unique_key = infer('unique_key', rules.unique_key.length === 0 && !hasTimeline(contract) ? keys : []);
  const not_null = infer(
    'not_null',
    keys.filter((key) => !guarded.has(key.toLowerCase())),
  );
  return { ...contract, quality_rules: { ...rules, unique_key, not_null } };
}

/** Lets a field that has two spellings be placed by the one that the model uses. */
function followAliases({ layers, ingestion: document, data }: Draft): void {
  layers.push({ at: ['shape'], document, from: ['transform', 'shape'] });
  if (isMap(document.data.source) && document.data.source.connector) {
    layers.unshift({ at: ['source', 'type'], document, from: ['source', 'connector'] });
  }
  const alias = (section: string, at: string[], from: string[]): void => {
    if (valueAt(data, [section]) === undefined) return;
    const sibling = layers.find((layer) => layer.at.length === 1 && layer.at[0] === section);
    layers.push({
      at: [section, ...at],
      document: sibling?.document ?? document,
      from: sibling ? from : [section, ...from],
    });
  };
  alias('operations', ['ownership'], []);
  alias('operations', [], ['operations']);
  alias('access', ['access_policy'], []);
}
