import { CREDENTIAL_PATTERNS, REDACTED, SECRET_PATTERN } from '../../job-plan';

export const SECRET_PLACEHOLDER = new RegExp(SECRET_PATTERN, 'gi');

const SENSITIVE_KEY =
  /key|token|secret|password|passphrase|credential|authorization|cookie|connection_?string|private|sas|session|signature/i;

const PATTERNS = CREDENTIAL_PATTERNS.map(({ regex, anyCase }) => new RegExp(regex, anyCase ? 'gi' : 'g'));

/** Whether the text holds a `{{ secret:id/key }}` placeholder. */
export function hasSecret(text: string): boolean {
  return text.search(SECRET_PLACEHOLDER) >= 0;
}

/** The Secrets Manager names and ARNs that placeholders refer to, at any depth of a value. Sorted and distinct. */
export function secretIds(value: unknown): string[] {
  const ids = texts(value).flatMap((text) =>
    [...text.matchAll(SECRET_PLACEHOLDER)].map((match) => secretId(match[1] ?? '')),
  );
  return [...new Set(ids)].sort();
}

/** A copy that is safe for evidence: without placeholders, credentials, or the values of keys that suggest one. */
export function redacted(value: unknown): unknown {
  if (typeof value === 'string') return redactedText(value);
  if (Array.isArray(value)) return value.map(redacted);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key, SENSITIVE_KEY.test(key) ? REDACTED : redacted(member)]),
  );
}

export function redactedText(text: string): string {
  return PATTERNS.reduce((result, pattern) => result.replace(pattern, `$1${REDACTED}`), text);
}

/** The key follows the last slash, so an id may hold slashes of its own. */
function secretId(reference: string): string {
  const slash = reference.lastIndexOf('/');
  return (slash < 0 ? reference : reference.slice(0, slash)).trim();
}

function texts(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(texts) : [];
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && [undefined, 'Object'].includes(value.constructor?.name);
}
