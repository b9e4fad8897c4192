import { type LayoutPlan, LOAD_TIME_COLUMNS, type TargetPlan } from '../../job-plan';
import type { ContractContext } from '../contract-context';
import { JOB_FINDINGS } from './findings';
import { COLUMN_NAME, columnOf, parseSortKey } from './ordering';
import { ownLoadTimeColumns } from './reserved-columns';

const ICEBERG = ['extensions', 'aws', 'iceberg'];

/** Every commit leaves a metadata file, and nothing else would remove the old ones at once. */
const DEFAULT_PROPERTIES = {
  'write.metadata.delete-after-commit.enabled': 'true',
  'write.metadata.previous-versions-max': '20',
};

const PARTITION_FIELDS = [
  `(?<transform>year|month|day|hour|identity)s?\\(\\s*${COLUMN_NAME}\\s*\\)`,
  `(?<transform>bucket|truncate)\\(\\s*(?<size>[1-9]\\d{0,8})\\s*,\\s*${COLUMN_NAME}\\s*\\)`,
  `(?<transform>bucket|truncate)\\(\\s*${COLUMN_NAME}\\s*,\\s*(?<size>[1-9]\\d{0,8})\\s*\\)`,
  COLUMN_NAME,
].map((pattern) => new RegExp(`^${pattern}$`, 'i'));

/** Properties that Iceberg keeps for itself, or that would move files out of the folder that the job may write. */
const RESERVED_PROPERTY =
  /^(contractforge\.|format-version$|uuid$|snapshot-count$|current-|default-|write\.wap\.|write\.(data|metadata|object-storage|folder-storage)\.path$|write\.location-provider)/;

export function planTarget(context: ContractContext): TargetPlan {
  const { annotations, description, extensions } = context.contract;
  const annotated = annotations?.policy === 'ignore' ? undefined : annotations;
  const comment = annotated?.table?.description ?? description;
  const comments = Object.entries(annotated?.columns ?? {}).flatMap(([name, column]) =>
    column.description ? [[name, oneLine(column.description, 255)]] : [],
  );
  const stamps = ownLoadTimeColumns(context.contract);
  return {
    database: context.target.database,
    table: context.target.table,
    location: context.targetLocation,
    partitionBy: extensions.aws.iceberg?.partition_by?.flatMap((text, index) => partitionField(context, text, index)),
    sortOrder: extensions.aws.iceberg?.sort_order?.flatMap((text, index) => sortField(context, text, index)),
    properties: {
      ...DEFAULT_PROPERTIES,
      ...(comment ? { comment: oneLine(comment, 2048) } : {}),
      ...(stamps.length > 0 ? { [LOAD_TIME_COLUMNS]: JSON.stringify(stamps) } : {}),
      ...statedProperties(context),
    },
    comments: Object.fromEntries(comments),
  };
}

/** Iceberg copies comments to the Glue Data Catalog, which refuses line breaks and longer texts. */
function oneLine(text: string, limit: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length <= limit ? line : `${line.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

function partitionField(context: ContractContext, text: string, index: number): NonNullable<LayoutPlan['partitionBy']> {
  const groups = PARTITION_FIELDS.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  if (groups) {
    const transform = (groups.transform ?? 'identity').toLowerCase() + (groups.size ? `[${groups.size}]` : '');
    return [{ column: columnOf(groups), transform }];
  }
  context.report(
    JOB_FINDINGS.layout,
    [...ICEBERG, 'partition_by', index],
    `'${text}' is not a partition field.`,
    "Use a column, year(c), month(c), day(c), hour(c), 'bucket(16, c)' or 'truncate(4, c)'; quote those with a comma.",
  );
  return [];
}

function sortField(context: ContractContext, text: string, index: number): NonNullable<LayoutPlan['sortOrder']> {
  const key = parseSortKey(text);
  if (key) {
    const { column, direction = 'asc', nulls = direction === 'asc' ? 'first' : 'last' } = key;
    return [{ column, direction, nulls }];
  }
  const fix = "Use a column, then optionally 'asc' or 'desc', and 'nulls first' or 'nulls last'.";
  context.report(JOB_FINDINGS.layout, [...ICEBERG, 'sort_order', index], `'${text}' is not a sort field.`, fix);
  return [];
}

function statedProperties(context: ContractContext): Record<string, string> {
  const stated = Object.entries(context.contract.extensions.aws.iceberg?.table_properties ?? {});
  const kept = stated.filter(([name, value]) => !(name === 'format-version' && value === '2'));
  for (const [name] of kept.filter(([name]) => RESERVED_PROPERTY.test(name))) {
    const why =
      name === 'format-version' ? 'Tables have format version 2, which Athena reads.' : `The job manages '${name}'.`;
    context.report(JOB_FINDINGS.layout, [...ICEBERG, 'table_properties', name], why, 'Remove the property.');
  }
  return Object.fromEntries(kept);
}
