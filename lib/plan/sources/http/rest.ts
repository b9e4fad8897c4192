import type { PaginationPlan, RestPlan } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { FILE_FORMAT_FIELDS, planFileFormat } from '../files/file-format';
import type { PlannedSource } from '../planned-source';
import { SourceChecks, within } from '../source-checks';
import type { SourceKind } from '../source-kind';
import { addressOf, ENDPOINT_FIELDS, planEndpoint } from './endpoint';
import { jsonPath, PAGINATION_FIELDS, pageSizeParam, planPagination } from './pagination';
import { planRestIncremental, REST_INCREMENTAL_FIELDS } from './rest-incremental';

/** Stops an API whose pages never end. */
const DEFAULT_MAX_PAGES = 100_000;
/** A page is parsed in the driver's memory. */
const DEFAULT_MAX_PAGE_BYTES = 256 * 1024 * 1024;

const PAGE_NUMBER_COLUMN = 'response_page_number';

export const REST_SOURCE: SourceKind = {
  names: ['rest_api', 'api', 'http_api'],
  summary: 'A JSON API, read page by page.',
  fields: [
    ...ENDPOINT_FIELDS,
    ...PAGINATION_FIELDS,
    ...REST_INCREMENTAL_FIELDS,
    ...FILE_FORMAT_FIELDS,
    ...within('request', ['json', 'body']),
    ...within('response', ['mode', 'records_path', 'raw_column']),
    ...within('limits', ['max_records', 'max_page_bytes', 'max_total_bytes']),
    ...within('limits', ['rate_limit_per_minute', 'page_backoff_seconds']),
  ],
  plan: planRest,
};

function planRest(context: ContractContext): PlannedSource {
  const { source } = context.contract;
  const checks = new SourceChecks(context);
  const endpoint = planEndpoint(context, checks);
  const pagination = planPagination(checks, source);
  const size = pageSizeParam(checks, source);
  const incremental = planRestIncremental(checks, source);
  const raw = source.response?.mode === 'raw';
  if (!raw) checks.ignored(['response.raw_column'], "unless 'response.mode' is 'raw'");
  const records = raw ? undefined : planFileFormat(context, 'jsonl', { multiLine: 'false' });

  const plan: RestPlan = {
    kind: 'rest',
    endpoint: size
      ? { ...endpoint, params: [...endpoint.params.filter(([name]) => name !== size[0]), size] }
      : endpoint,
    pagination,
    recordsPath: jsonPath(checks, 'response.records_path'),
    rawColumn: raw ? rawColumn(checks, pagination) : undefined,
    format: records?.format,
    incremental,
    maxPages: source.limits?.max_pages ?? source.pagination?.max_pages ?? DEFAULT_MAX_PAGES,
    maxPageBytes: source.limits?.max_page_bytes ?? DEFAULT_MAX_PAGE_BYTES,
    maxTotalBytes: source.limits?.max_total_bytes,
    maxRecords: source.limits?.max_records,
  };
  return {
    plan,
    preparation: records?.preparation,
    incremental: incremental?.column !== undefined,
    watermark: incremental?.column === undefined ? undefined : { column: incremental.column, descending: false },
    address: addressOf(endpoint),
  };
}

function rawColumn(checks: SourceChecks, pagination: PaginationPlan): string {
  checks.ignored(FILE_FORMAT_FIELDS, 'on raw pages');
  // Numbered pages end at the first one without records, so there the path has a use.
  if (checks.first('response.records_path') && !('start' in pagination)) {
    checks.invalid('response.records_path', 'A raw page is kept whole.', "Remove it, or use 'response.mode: records'.");
  }
  const name = checks.first('response.raw_column')?.value ?? 'raw_response';
  if (!/^[A-Za-z_]\w*$/.test(name) || name.toLowerCase() === PAGE_NUMBER_COLUMN) {
    const fix = `Use letters, digits and '_', and another name than '${PAGE_NUMBER_COLUMN}'.`;
    checks.invalid('response.raw_column', `'${name}' can't name the raw column.`, fix);
  }
  return name;
}
