/* What the planner hides in labels, and the runner in errors. The patterns mean the same in JavaScript and Python. */

export const REDACTED = '***REDACTED***';

/** The id may be a deploy-time value, which is a placeholder itself. */
export const SECRET_PATTERN = String.raw`\{\{\s*secret:((?:[^{}]|\{\{[^{}]*\}\})*)\}\}`;

const NAMES = 'password|passwd|pwd|token|sig|signature|sas|secret|api_key|apikey|sharedaccesskey';
const PARAMETERS = `${NAMES}|code|x-amz-credential|x-goog-credential`;
const ASSIGNED = `${NAMES}|credential|authorization|private[_-]key|passphrase|connection_string`;
const VALUE = String.raw`"[^"\n]*"|'[^'\n]*'|[^\s,;&})\]]+`;
const PEM = '[A-Z ]*PRIVATE KEY-----';

/** Its first group is kept, and the rest of its match is hidden. */
export interface CredentialPattern {
  readonly regex: string;
  readonly anyCase: boolean;
}

export const CREDENTIAL_PATTERNS: readonly CredentialPattern[] = [
  { regex: String.raw`()-----BEGIN ${PEM}[\s\S]*?(?:-----END ${PEM}|(?![\s\S]))`, anyCase: false },
  { regex: `()${SECRET_PATTERN}`, anyCase: true },
  { regex: String.raw`(\bbearer +)[^\s,;'"]+`, anyCase: true },
  { regex: String.raw`(\bBasic +)[^\s,;'"]+`, anyCase: false },
  { regex: String.raw`(://)[^/\s:@]*:[^/\s]*(?=@)`, anyCase: false },
  { regex: String.raw`([?&;](?:${PARAMETERS})=)[^\s&;'"]+`, anyCase: true },
  { regex: `((?:${ASSIGNED})["']? ?[=:] *)(?:${VALUE})`, anyCase: true },
];
