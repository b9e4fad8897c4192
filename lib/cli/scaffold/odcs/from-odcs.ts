import { type FieldPath, formatPath, isMap, type Problem, readDocument } from '../../../contract';
import { type Finding, formatFinding } from '../../../plan';
import { COLUMN_FINDINGS } from '../../../plan/columns/findings';
import { modeFor } from '../from-database';
import { freshName, type Imported, type ImportedContract, prose, schemaText, sqlName } from '../imported';
import { OdcsNode } from './node';
import { Rules } from './rules';
import { filesUnder, type Server, serverOf } from './servers';
import { nameOf, sparkType } from './types';

const MINUTES: Readonly<Record<string, number>> = {
  m: 1,
  min: 1,
  minute: 1,
  h: 60,
  hr: 60,
  hour: 60,
  d: 1440,
  day: 1440,
  w: 10_080,
  week: 10_080,
};
const FREQUENCIES: Readonly<Record<number, string>> = { 60: 'hourly', 1440: 'daily', 10080: 'weekly' };

/** A contract for each table of an Open Data Contract Standard v3 file, and a finding for all that they leave out. */
export function fromOdcs(file: string, landing: string): Imported {
  const problems: Problem[] = [];
  const document = readDocument(file, problems);
  if (!document) throw new Error(problems.map(formatFinding).join('\n'));
  const root = new OdcsNode(document.data);
  const version = root.text('apiVersion');
  if (root.text('kind') !== 'DataContract' || !/^v?3\./.test(version ?? '')) {
    throw new Error(
      `${file} is no data contract of ODCS version 3, which has 'kind: DataContract' and 'apiVersion: v3.…'.`,
    );
  }
  const objects = root.items('schema');
  if (objects.length === 0) throw new Error(`${file} describes no table: it has nothing under 'schema'.`);

  const server = serverOf(root);
  const shared = sharedFields(root);
  const taken = new Set<string>();
  const contracts = objects.map((object) => contractFor(object, server ?? filesUnder(landing), shared, taken));

  const { code, severity } = COLUMN_FINDINGS.notImported;
  const findings: Finding[] = [];
  if (!server) {
    const message =
      'It names no server that a job can read, so the contracts read Parquet files from the landing folder.';
    findings.push({
      code,
      severity,
      place: document.place(['servers']),
      message,
      fix: "Correct each contract's 'source'.",
    });
  }
  // One finding stands for the same field of all columns, but each rule gets its own.
  const alike = new Map<string, { first: FieldPath; more: number }>();
  for (const path of root.leftOver()) {
    const field = formatPath(path.includes('quality') ? path : path.filter((key) => typeof key === 'string'));
    const earlier = alike.get(field);
    alike.set(field, earlier ? { ...earlier, more: earlier.more + 1 } : { first: path, more: 0 });
  }
  for (const { first, more } of alike.values()) {
    const isRule = first.some((key) => /^(quality|logicalTypeOptions|unique|required)$/.test(String(key)));
    const places = more > 0 ? `, here and in ${more} more ${more > 1 ? 'places' : 'place'}` : '';
    const message = `This does not carry over${places}.`;
    const fix = isRule
      ? "Write it in Spark SQL under 'quality_rules.expressions'."
      : 'Add it by hand if the table needs it.';
    findings.push({ code, severity, place: document.place(first, 'key'), message, fix });
  }
  return { contracts, connections: server?.connections, findings: [...problems, ...findings] };
}

const described = (node: OdcsNode, key: string): string | undefined => prose(node.text(key) ?? '') || undefined;

/** What the file says of all its tables. */
function sharedFields(root: OdcsNode) {
  const members = [...root.items('team'), ...root.at('team').items('members')];
  const owner = members.find((member) => /owner/i.test(member.peek('role') ?? '') && !member.peek('dateOut'));
  owner?.text('role');
  const frequency = root.items('slaProperties').find((each) => each.peek('property') === 'frequency');
  const minutes = Number(frequency?.peek('value')) * (MINUTES[frequency?.peek('unit')?.replace(/s$/, '') ?? ''] ?? 0);
  if (FREQUENCIES[minutes]) frequency?.take();
  const labels = ['id', 'name', 'version', 'status', 'dataProduct', 'tenant'].map((key) => [
    `odcs_${key}`,
    described(root, key),
  ]);
  return {
    purpose: described(root.at('description'), 'purpose'),
    domain: described(root, 'domain'),
    tags: tagsOf(root),
    labels: Object.fromEntries(labels),
    operations: { business_owner: owner && described(owner, 'username'), expected_frequency: FREQUENCIES[minutes] },
  };
}

/** A tag is a word, or since version 3.2 a name with a value. */
type Tag = readonly [name: string, value?: string];

function tagsOf(node: OdcsNode): Tag[] {
  return node.items('tags').flatMap((tag): Tag[] => {
    if (!isMap(tag.value)) {
      const word = prose(String(tag.take() ?? ''));
      return word ? [[word]] : [];
    }
    return Object.keys(tag.value).flatMap((key): Tag[] => {
      const value = described(tag, key);
      return value ? [[prose(key), value]] : [];
    });
  });
}

const tagText = (tag: Tag): string => tag.join(':');

function contractFor(
  object: OdcsNode,
  server: Server,
  shared: ReturnType<typeof sharedFields>,
  taken: Set<string>,
): ImportedContract {
  const name = freshName(object.peek('name') ?? nameOf(object), taken);
  for (const key of ['logicalType', 'physicalType']) object.text(key);
  const seen = new Set<string>();
  const columns = object.items('properties').flatMap((node) => {
    const key = (node.peek('physicalName') ?? node.peek('name') ?? '').toLowerCase();
    return key === '' || seen.has(key) || !seen.add(key) ? [] : [{ node, name: nameOf(node), type: sparkType(node) }];
  });
  const flagged = (flag: string, position: string) =>
    columns
      .map((column) => ({ ...column, isSet: column.node.flag(flag), at: Number(column.node.text(position) ?? 0) }))
      .filter(({ isSet }) => isSet)
      .sort((one, other) => one.at - other.at);
  const keys = flagged('primaryKey', 'primaryKeyPosition').map((column) => column.name);
  const partitions = flagged('partitioned', 'partitionKeyPosition').map((column) =>
    column.type === 'timestamp' ? `day(${sqlName(column.name)})` : sqlName(column.name),
  );
  const rules = new Rules(keys);
  for (const column of columns) rules.addColumn(column.node, column.name, column.type);
  rules.addTable(object);

  const fields = {
    description: shared.purpose,
    domain: shared.domain,
    tags: [...new Set([...shared.tags, ...tagsOf(object)].map(tagText))],
    source: server.source(nameOf(object), schemaText(columns) || undefined),
    target: { table: name },
    layer: 'bronze',
    ...modeFor(keys),
    transform: {
      cast: server.isCatalog ? Object.fromEntries(columns.map((column) => [column.name, column.type])) : undefined,
    },
    quality_rules: rules.fields(),
    annotations: {
      table: { description: described(object, 'description'), aliases: aliasesOf(object), tags: shared.labels },
      columns: Object.fromEntries(columns.map((column) => [column.name, annotationsOf(column.node)])),
    },
    operations: shared.operations,
    extensions: { aws: { iceberg: { partition_by: partitions } } },
  };
  return { name, fields };
}

const aliasesOf = (node: OdcsNode): string[] => [described(node, 'businessName') ?? []].flat();

function annotationsOf(property: OdcsNode): object {
  const classification = described(property, 'classification');
  const tags = tagsOf(property);
  const isPersonal = [classification ?? '', ...tags.map(tagText)].some((word) =>
    /^(pii|personal)\b(?!.*false)/i.test(word),
  );
  const sensitivity = /^(public|internal|restricted|confidential)$/.exec(classification?.toLowerCase() ?? '')?.[0];
  return {
    description: described(property, 'description'),
    aliases: aliasesOf(property),
    tags: { classification, ...Object.fromEntries(tags.map(([name, value = 'true']) => [name, value])) },
    pii: isPersonal ? { enabled: true, sensitivity } : undefined,
  };
}
