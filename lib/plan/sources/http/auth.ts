import { type Source, suggestName } from '../../../contract';
import type { AuthPlan } from '../../../job-plan';
import { type SourceChecks, within } from '../source-checks';

export interface PlannedAuth {
  readonly headers: Readonly<Record<string, string>>;
  readonly auth?: AuthPlan;
}

type Auth = NonNullable<Source['auth']>;

const FIELDS_BY_TYPE = new Map([
  ['none', []],
  ['bearer_token', ['token']],
  ['api_key', ['value', 'header']],
  ['basic', ['username', 'password']],
  ['oauth_client_credentials', ['token_url', 'tenant_id', 'client_id', 'client_secret', 'scope', 'scopes']],
]);
const TYPE_FIELDS = [...FIELDS_BY_TYPE.values()].flat();

export const HTTP_AUTH_FIELDS = within('auth', ['type', ...TYPE_FIELDS]);

export function planAuth(checks: SourceChecks, auth: Auth = {}): PlannedAuth {
  const types = [...FIELDS_BY_TYPE.keys()];
  if (auth.type === undefined && checks.first(...HTTP_AUTH_FIELDS)) {
    checks.missing('auth.type', 'Signing in', `Set it to one of ${types.join(', ')}.`);
    return { headers: {} };
  }
  const type = auth.type?.toLowerCase() ?? 'none';
  const own = FIELDS_BY_TYPE.get(type);
  if (!own) {
    checks.invalid('auth.type', `An HTTP source can't sign in with '${auth.type}'.`, suggestName(type, types));
    return { headers: {} };
  }
  const others = TYPE_FIELDS.filter((field) => !own.includes(field));
  checks.unused(within('auth', others), `with auth type '${type}'`);

  const need = (field: string) => checks.required(`auth.${field}`, `Auth type '${type}'`);
  switch (type) {
    case 'bearer_token':
      return { headers: { Authorization: `Bearer ${need('token')}` } };
    case 'api_key':
      return { headers: { [auth.header ?? 'X-Api-Key']: need('value') } };
    case 'basic':
      return { headers: {}, auth: { type, username: need('username'), password: auth.password ?? need('password') } };
    case 'oauth_client_credentials': {
      const scope = [auth.scope ?? [], auth.scopes ?? []].flat().join(' ');
      const client = { client_id: need('client_id'), client_secret: need('client_secret') };
      const form = { grant_type: 'client_credentials', ...client, ...(scope && { scope }) };
      if (auth.token_url) checks.unused(['auth.tenant_id'], "beside 'auth.token_url'");
      const entra = auth.tenant_id && `https://login.microsoftonline.com/${auth.tenant_id}/oauth2/v2.0/token`;
      return { headers: {}, auth: { type: 'oauth', tokenUrl: auth.token_url ?? entra ?? need('token_url'), form } };
    }
    default:
      return { headers: {} };
  }
}
