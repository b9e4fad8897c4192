import { isMap, type Source } from '../../../contract';
import type { RestIncrementalPlan } from '../../../job-plan';
import { type SourceChecks, within } from '../source-checks';
import { checkHeaderName } from './endpoint';

const CARRIERS = within('incremental', ['watermark_param', 'watermark_header', 'watermark_body_field']);
const VALUES = within('incremental', ['watermark_value', 'initial_value']);

export const REST_INCREMENTAL_FIELDS = [...CARRIERS, ...VALUES, 'incremental.watermark_column'];

export function planRestIncremental(checks: SourceChecks, source: Source): RestIncrementalPlan | undefined {
  const { incremental = {}, request, response } = source;
  if (!checks.first(...CARRIERS)) {
    const uncarried = "without 'watermark_param', 'watermark_header' or 'watermark_body_field' to carry it";
    checks.ignored(VALUES, uncarried);
    checks.unused(['incremental.watermark_column'], `on what is read, ${uncarried}`);
    return undefined;
  }
  const { watermark_param: param, watermark_header: header, watermark_body_field: bodyField } = incremental;
  if (header) checkHeaderName(checks, 'incremental.watermark_header', header);
  if (bodyField && !isMap(request?.json)) {
    checks.missing('request.json', "'watermark_body_field'", "Set 'source.request.json' to a map, even an empty one.");
  }
  if (incremental.watermark_value !== undefined) {
    checks.unused(['incremental.initial_value'], "beside 'watermark_value', which every run sends");
    return { param, header, bodyField, start: incremental.watermark_value };
  }
  const column = checks.required('incremental.watermark_column', 'Moving the watermark from run to run');
  if (column && response?.mode === 'raw') {
    const fix = "Use 'response.mode: records', or send a fixed 'watermark_value'.";
    checks.invalid('incremental.watermark_column', 'A raw page has no records to take a watermark from.', fix);
  }
  return { param, header, bodyField, start: incremental.initial_value, column };
}
