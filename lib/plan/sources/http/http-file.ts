import { suggestName } from '../../../contract';
import type { HttpFilePlan } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { FILE_FORMAT_FIELDS, planFileFormat } from '../files/file-format';
import type { PlannedSource } from '../planned-source';
import { SourceChecks } from '../source-checks';
import type { SourceKind } from '../source-kind';
import { addressOf, ENDPOINT_FIELDS, planEndpoint } from './endpoint';

const FORMATS = ['csv', 'json', 'jsonl', 'ndjson', 'text'] as const;

export const HTTP_FILE_SOURCE: SourceKind = {
  names: ['http_file', 'http_csv', 'http_json', 'http_text'],
  summary: 'One CSV, JSON or text file behind a URL.',
  fields: [...ENDPOINT_FIELDS, ...FILE_FORMAT_FIELDS, 'format', 'limits.max_bytes', 'limits.max_records'],
  plan: planHttpFile,
};

function planHttpFile(context: ContractContext, name: string): PlannedSource {
  const { source } = context.contract;
  const checks = new SourceChecks(context);
  const endpoint = planEndpoint(context, checks);
  if (endpoint.method !== 'GET') {
    checks.invalid('request.method', 'An HTTP file is fetched with GET.', "Remove it, or use 'type: rest_api'.");
  }
  const stated = name === 'http_file' ? checks.required('format', 'An HTTP file') : source.format;
  const formatName = (stated ?? name.replace('http_', '')).toLowerCase();
  const known = FORMATS.find((format) => format === formatName);
  if (formatName && !known) {
    checks.invalid('format', `An HTTP file can't be read as '${formatName}'.`, suggestName(formatName, FORMATS));
  }
  const { format, preparation } = planFileFormat(context, known ?? 'text');
  const { max_bytes: maxBytes, max_records: maxRecords } = source.limits ?? {};
  const plan: HttpFilePlan = { kind: 'http_file', endpoint, format, maxBytes, maxRecords };
  return { plan, preparation, incremental: false, address: addressOf(endpoint) };
}
