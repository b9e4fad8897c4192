import { type Source, suggestName } from '../../../contract';
import type { RdsLogin } from '../../../job-plan';
import { hasSecret } from '../../placeholders/secrets';
import { literal, placeholder } from '../../policy/statement';
import type { AccessNeeds } from '../../project-plan';
import { hasPlaceholder, type SourceChecks, within } from '../source-checks';
import { type Dialect, TLS_MODES } from './dialects';

export interface SignIn {
  readonly options: Readonly<Record<string, string>>;
  readonly rdsIam?: RdsLogin;
  readonly statements?: AccessNeeds['statements'];
}

type Auth = NonNullable<Source['auth']>;

const TYPES = ['none', 'basic', 'rds_iam'];
const PASSWORDS = within('auth', ['password', 'sfpassword']);
const IAM_FIELDS = within('auth', ['region', 'port', 'sslmode']);

export const SIGN_IN_FIELDS = ['auth.type', 'auth.username', ...PASSWORDS, ...IAM_FIELDS];

export function planSignIn(checks: SourceChecks, url: string, dialect: Dialect | undefined, auth: Auth = {}): SignIn {
  const type = auth.type?.toLowerCase() ?? (checks.first(...SIGN_IN_FIELDS) ? 'basic' : 'none');
  if (type !== 'rds_iam') checks.unused(IAM_FIELDS, "unless 'auth.type' is 'rds_iam'");
  switch (type) {
    case 'none':
      checks.unused(['auth.username', ...PASSWORDS], "with auth type 'none'");
      return { options: {} };
    // Upstream's manual calls it username_password.
    case 'basic':
    case 'username_password': {
      const user = checks.one('auth.username', checks.option('user'))?.value;
      const password = checks.one(...PASSWORDS, checks.option('password'))?.value;
      if (!user && !password) checks.missing('auth.username', "Auth type 'basic'");
      return { options: { ...(user && { user }), ...(password && { password }) } };
    }
    case 'rds_iam':
      return rdsSignIn(checks, url, dialect, auth);
    default:
      checks.invalid('auth.type', `A JDBC source can't sign in with '${auth.type}'.`, suggestName(type, TYPES));
      return { options: {} };
  }
}

function rdsSignIn(checks: SourceChecks, url: string, dialect: Dialect | undefined, auth: Auth): SignIn {
  checks.unused([...PASSWORDS, checks.option('password')], "with auth type 'rds_iam'");
  const username = checks.required('auth.username', "Auth type 'rds_iam'");
  if (hasSecret(username)) {
    checks.invalid('auth.username', "The job's policy names this user, so it can't be a secret.", 'Write it out.');
  }
  const [, host, port] = /^jdbc:\w+:\/\/((?:\{\{[^{}]*\}\}|[^/:?;])+)(?::(\d+))?(?:[/?;]|$)/i.exec(url) ?? [];
  if (!host || hasSecret(host) || !dialect?.iam) {
    const fix = "Write 'source.url' as 'jdbc:postgresql://host:port/database', or the same for mysql or mariadb.";
    checks.invalid('auth.type', "'rds_iam' signs its token for the host of a PostgreSQL, MySQL or MariaDB URL.", fix);
    return { options: {} };
  }
  const region = auth.region ?? /([a-z]{2}(?:-[a-z]+)+-\d+)\.(?:rds\.)?amazonaws\.com(?:\.cn)?$/i.exec(host)?.[1];
  if (!region) checks.missing('auth.region', "A host that doesn't name its region");
  if (region && !hasPlaceholder(region) && !/^[a-z0-9-]+$/.test(region)) {
    checks.invalid('auth.region', `'${region}' is not a region.`, "Write it as 'eu-west-1'.");
  }
  const driverPort = Number(port ?? dialect.iam.port);
  if (auth.port !== undefined && auth.port !== driverPort) {
    checks.unused(['auth.port'], `since the driver connects to port ${driverPort}, which the URL decides`);
  }
  const mode = TLS_MODES.find((each) => each === (auth.sslmode?.toLowerCase() ?? 'require'));
  if (!mode) checks.invalid('auth.sslmode', 'An IAM token travels over TLS only.', `Use ${TLS_MODES.join(', ')}.`);

  const user = `arn:${placeholder('Partition')}:rds-db:${region}:${placeholder('Account')}:dbuser:*/${literal(username)}`;
  return {
    options: { user: username, ...dialect.iam.tls(mode ?? 'require') },
    rdsIam: { host, port: driverPort, region: region ?? '', username },
    statements: [
      { actions: ['rds-db:connect'], resources: [user], reason: "A URL doesn't tell the database's resource id." },
    ],
  };
}
