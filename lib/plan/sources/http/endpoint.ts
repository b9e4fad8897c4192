import { toJsonText } from '../../../contract';
import type { EndpointPlan } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { redactedText, secretIds } from '../../placeholders/secrets';
import { type SourceChecks, type SourceField, within } from '../source-checks';
import { HTTP_AUTH_FIELDS, planAuth } from './auth';
import { allowedHosts, checkTarget } from './target';

const PATIENCE = ['timeout_seconds', 'retry_attempts', 'retry_backoff_seconds'];

export const ENDPOINT_FIELDS = [
  'url',
  ...within('request', ['url', 'method', 'params', 'headers']),
  ...HTTP_AUTH_FIELDS,
  ...within('limits', PATIENCE),
  ...within('read', PATIENCE),
];

export function planEndpoint(context: ContractContext, checks: SourceChecks): EndpointPlan {
  const { request = {}, limits = {}, read = {}, auth: statedAuth } = context.contract.source;
  const url = checks.one('url', 'request.url');
  if (!url) checks.missing('url', 'An HTTP source', "Set 'source.url' or 'source.request.url'.");
  const { headers: authHeaders, auth } = planAuth(checks, statedAuth);

  for (const [name, value] of Object.entries(request.headers ?? {})) {
    checkHeaderName(checks, ['request', 'headers', name], name);
    if (/[^\x20-\x7e]/.test(value.trim())) {
      checks.invalid(['request', 'headers', name], 'The value holds a line break or non-ASCII text.', 'Remove it.');
    }
  }
  if (statedAuth?.header) checkHeaderName(checks, 'auth.header', statedAuth.header);
  const json = request.json === undefined ? undefined : toJsonText(request.json);
  if (json) checks.unused(['request.body'], "beside 'request.json'");
  const typed = Object.keys(request.headers ?? {}).some((name) => name.toLowerCase() === 'content-type');

  const sent = {
    url: url?.value ?? '',
    method: request.method ?? 'GET',
    params: Object.entries(request.params ?? {}).flatMap(([name, values]) =>
      [values].flat().map((value) => [name, value] as const),
    ),
    headers: { ...(json && !typed && { 'Content-Type': 'application/json' }), ...request.headers, ...authHeaders },
    ...(json ? { json } : { body: request.body }),
    auth,
  };
  const allowHosts = allowedHosts(context);
  if (url) checkTarget(context, url, allowHosts, secretIds(sent).length > 0);
  const tokenUrl = auth?.type === 'oauth' ? checks.first('auth.token_url') : undefined;
  if (tokenUrl) checkTarget(context, tokenUrl, allowHosts, true);

  const rateInterval = limits.rate_limit_per_minute ? 60 / limits.rate_limit_per_minute : 0;
  return {
    ...sent,
    allowHosts,
    timeoutSeconds: limits.timeout_seconds ?? read.timeout_seconds ?? 60,
    attempts: limits.retry_attempts ?? read.retry_attempts ?? 1,
    backoffSeconds: limits.retry_backoff_seconds ?? read.retry_backoff_seconds ?? 0,
    intervalSeconds: Math.max(rateInterval, limits.page_backoff_seconds ?? 0),
  };
}

export function checkHeaderName(checks: SourceChecks, field: SourceField, name: string): void {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) {
    checks.invalid(field, `'${name}' is not a header name.`, 'Use letters, digits and hyphens.');
  }
}

/** The URL for evidence and lineage. */
export function addressOf(endpoint: EndpointPlan): string {
  return redactedText(endpoint.url);
}
