import { type FieldPath, readFlag } from '../../contract';
import { REDACTED } from '../../job-plan';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import type { Report } from '../findings/report';
import type { Finding } from '../project-plan';
import { hasSecret, SECRET_PLACEHOLDER } from './secrets';
import { visitTexts } from './texts';

/** Stands for a secret placeholder while a text is searched. */
const MARK = '\0';

const CREDENTIAL_NAME = new RegExp(
  '(?:password|passwd|passphrase|secret|token|authorization|cookie|credentials?|(?:^|_)(?:pwd|pass|sig|signature|sas)' +
    '|(?:api|access|secret|private|account|subscription|app|auth|client|license|keystore)_?key(?:_?id)?)$',
);
const PAGING_NAME =
  /(?:page|next|continuation|cursor|sync|resume|start|starting|idempotency|allow|use)_?(?:token|key)$/;
/** Settings whose credential is not at the end of their name. */
const VENDOR_NAME =
  /fs_azure_(?:account_key|sas|account_oauth2_client_secret)_(?!token_provider)|basic_auth_user_info$/;
/** Values that say where a credential is. */
const POINTER = /^arn:|^(?:s3:\/)?\/.*\.(?:json|pem|p8|p12|jks)$/;
/** Names that hold a key at some services and an ordinary value at others. */
const DOUBTFUL_NAME = /(?:^|_)(?:key|appid|app_id|auth|code)$/;

/** Patterns that are a credential wherever they stand. The first group is the credential. */
const UNMISTAKABLE = [
  /:\/\/[^/\s:@?;[]*:(?!\d+[/;?,])([^\s@]{1,500})@/g,
  /jdbc:oracle:\w+:[^/\s@:]+\/([^\s@]+)@/gi,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]{20,})/g,
  /\b((?:AKIA|ASIA)[A-Z2-7]{16})\b/g,
];
const ASSIGNMENT = /(?<![\w.-])([\w.-]{1,60})(?: ?= ?|"\s*:\s*(?="))(?=("[^"]*"|'[^']*'|[^\s&;,]{1,500}))/g;

/** Fields whose keys name settings. Elsewhere a key such as `password` may be a column. */
const SETTINGS = /^(?:source|runtime_parameters|extensions\.aws\.(?:glue_job|iceberg|dependencies))\./;
const SQL_OR_NAMES = /^source\.(?:pagination|incremental|read)\.|\.(?:query|dbtable|preparequery|description)$/i;

/**
 * Refuses credentials that are written out, and secret placeholders where no job would resolve them.
 * Returns the credentials, for `withoutCredentials`.
 */
export function checkCredentials(root: unknown, report: Report): string[] {
  const found: string[] = [];
  visitTexts(root, (text, path) => {
    const credential = literalCredential(text, path);
    if (credential !== undefined) {
      found.push(credential);
      const fix =
        path[0] === 'source'
          ? "Store it in Secrets Manager and write '{{ secret:<id>/<key> }}' in its place."
          : "Remove it. Only 'source' can take a credential, as '{{ secret:<id>/<key> }}'.";
      const message = 'This holds a credential in plain text, which would be copied into the deployment.';
      report(PROJECT_FINDINGS.literalCredential, [...path], message, `${fix} Rotate it if it was ever committed.`);
    } else if (path[0] !== 'source' && path[0] !== 'secrets' && hasSecret(text)) {
      const message = "Secrets are resolved only under 'source', so the placeholder would be used as it is.";
      report(
        PROJECT_FINDINGS.secretMisplaced,
        [...path],
        message,
        "Move it to an option under 'source', or remove it.",
      );
    }
  });
  return found;
}

/** Other checks may quote a value, such as a faulty URL, that holds a credential. */
export function withoutCredentials(findings: readonly Finding[], credentials: readonly string[]): Finding[] {
  const telling = credentials.filter((credential) => credential.length > 2);
  const clean = (text: string): string => telling.reduce((result, word) => result.replaceAll(word, REDACTED), text);
  return findings.map((finding) =>
    telling.length === 0 || finding.code === PROJECT_FINDINGS.literalCredential.code
      ? finding
      : { ...finding, message: clean(finding.message), fix: clean(finding.fix) },
  );
}

function literalCredential(stated: string, path: FieldPath): string | undefined {
  const text = stated.replace(SECRET_PLACEHOLDER, MARK);
  const isLiteral = (value: string | undefined): value is string =>
    value !== undefined && value !== '' && !value.includes(MARK);
  for (const pattern of /@|-----|A[KS]IA/.test(text) ? UNMISTAKABLE : []) {
    const credential = Array.from(text.matchAll(pattern), (match) => match[1]).find(isLiteral);
    if (credential) return credential;
  }

  const field = path.join('.');
  if (!SETTINGS.test(field) || SQL_OR_NAMES.test(field)) return undefined;
  for (const [, name = '', quoted = ''] of text.matchAll(ASSIGNMENT)) {
    const value = quoted.replace(/^["']|["']$/g, '');
    if (isLiteral(value) && isCredential(name, value)) return value;
  }
  if (!isLiteral(text)) return undefined;
  const key = String(path.findLast((part) => typeof part === 'string'));
  const isEncoded = /connection_?string$/i.test(key) && !text.includes(';');
  return /^source\.auth\.(?:value|token|client_secret|(?:sf)?password)$/.test(field) ||
    isEncoded ||
    isCredential(key, text)
    ? text
    : undefined;
}

function isCredential(key: string, value: string): boolean {
  const name = key
    .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
    .replace(/[^a-z0-9]/gi, '_')
    .toLowerCase();
  if (PAGING_NAME.test(name)) return false;
  if (CREDENTIAL_NAME.test(name) || VENDOR_NAME.test(name))
    return readFlag(value) === undefined && !POINTER.test(value);
  return DOUBTFUL_NAME.test(name) && /^(?=.*\d)(?=.*[a-z])[\w+=-]{16,}$/i.test(value) && !name.includes('sse_');
}
