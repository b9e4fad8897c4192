import type { Source } from '../../../contract';
import type { PaginationPlan } from '../../../job-plan';
import { type SourceChecks, within } from '../source-checks';

const DEFAULT_PAGE_SIZE = '100';

const FIELDS_BY_TYPE = {
  page: ['page_param', 'start_page'],
  offset: ['offset_param'],
  cursor: ['next_cursor_path', 'cursor_param'],
};

export const PAGINATION_FIELDS = [
  ...within('pagination', ['type', 'limit_param', 'page_size', 'max_pages', ...Object.values(FIELDS_BY_TYPE).flat()]),
  ...within('limits', ['page_size', 'max_pages']),
];

export function planPagination(checks: SourceChecks, { pagination = {} }: Source): PaginationPlan {
  const type = pagination.type ?? 'none';
  for (const [owner, fields] of Object.entries(FIELDS_BY_TYPE)) {
    if (owner !== type) checks.ignored(within('pagination', fields), `unless 'pagination.type' is '${owner}'`);
  }
  switch (type) {
    case 'page':
      return { type, param: pagination.page_param ?? 'page', start: pagination.start_page ?? 1 };
    case 'offset':
      return { type, param: pagination.offset_param ?? 'offset', start: 0 };
    case 'cursor':
      checks.required('pagination.next_cursor_path', 'Cursor pagination');
      return {
        type,
        param: pagination.cursor_param ?? 'cursor',
        cursorPath: jsonPath(checks, 'pagination.next_cursor_path'),
      };
    default:
      return { type };
  }
}

/** The parameter that asks for a page size. Only offset pagination has a default name for it. */
export function pageSizeParam(
  checks: SourceChecks,
  { pagination = {}, request }: Source,
): [string, string] | undefined {
  const fields = ['pagination.page_size', 'limits.page_size'];
  const size = checks.one(...fields)?.value;
  const name = pagination.limit_param ?? (pagination.type === 'offset' ? 'limit' : undefined);
  if (name === undefined) checks.unused(fields, "without 'pagination.limit_param' to carry it");
  if (name === undefined || (size === undefined && request?.params?.[name] !== undefined)) return undefined;
  return [name, size ?? DEFAULT_PAGE_SIZE];
}

/** The keys of a dotted path, which may start with `$`. */
export function jsonPath(checks: SourceChecks, field: string): string[] {
  const path = (checks.first(field)?.value ?? '').replace(/^\$(\.|$)/, '');
  const keys = path ? path.split('.') : [];
  if (keys.some((key) => key === '' || /[[\]*]/.test(key))) {
    checks.invalid(field, `'${path}' is not a dotted path.`, "Use keys only, as in 'data.items', with no indexes.");
  }
  return keys;
}
