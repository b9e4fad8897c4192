/** Where something is written. Lines and columns count from 1. */
export interface Place {
  /** Relative to the working directory when it is below it. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The field, as in `quality_rules.not_null[0]`. Empty for a whole file. */
  readonly path: string;
}

/** One concern that loading, planning or synth can raise. */
export interface ProblemKind {
  readonly code: string;
  readonly severity: 'blocker' | 'review' | 'warning';
  /** One sentence for the reference page. */
  readonly summary: string;
}

/** A fault found while loading. A planning finding is one that can also be acknowledged. */
export interface Problem {
  /** A stable name, as docs/findings.md lists it. */
  readonly code: string;
  /** A blocker stops synthesis, and so does a review finding that is not acknowledged. */
  readonly severity: ProblemKind['severity'];
  /** The file, line and field. */
  readonly place: Place;
  /** What is wrong. */
  readonly message: string;
  /** What to do about it. */
  readonly fix: string;
}

export const kind = (code: string, severity: ProblemKind['severity'], summary: string): ProblemKind => ({
  code,
  severity,
  summary,
});

export const LOAD_FINDINGS = {
  unreadableFile: kind('FILE_UNREADABLE', 'blocker', 'A file is missing, or is not UTF-8 text.'),
  outsideProject: kind('PATH_OUTSIDE_PROJECT', 'blocker', 'A path leads out of the project folder.'),
  limitExceeded: kind('INPUT_LIMIT_EXCEEDED', 'blocker', 'A file is too large, too deeply nested, or expands too far.'),
  syntax: kind('SYNTAX_ERROR', 'blocker', 'A file is not one valid YAML or JSON mapping.'),
  duplicateKey: kind('DUPLICATE_KEY', 'blocker', 'A mapping holds the same key twice.'),
  unknownField: kind('UNKNOWN_FIELD', 'blocker', 'A field is misspelt, or does not exist in that place.'),
  missingField: kind('MISSING_FIELD', 'blocker', 'A required field is absent.'),
  invalidValue: kind(
    'INVALID_VALUE',
    'blocker',
    'A value has the wrong type, is out of range, or contradicts another.',
  ),
  parameter: kind(
    'PARAMETER_UNRESOLVED',
    'blocker',
    'A placeholder is malformed, or names a parameter without a value.',
  ),
  environment: kind(
    'ENVIRONMENT_NOT_FOUND',
    'blocker',
    'The environment is not declared, or a step has no contract for it.',
  ),
  unreadSetting: kind(
    'SETTING_NOT_READ',
    'review',
    'A setting that may be meant to shape the data would have no effect.',
  ),
  ignored: kind(
    'FIELD_IGNORED',
    'warning',
    'A field or file is not read, because it is unknown or another replaces it.',
  ),
  version: kind(
    'CONTRACT_VERSION_MISMATCH',
    'warning',
    "A bundle's `contract_version` is not N.N.N, or its files disagree.",
  ),
} as const;

export function problem({ code, severity }: ProblemKind, place: Place, message: string, fix: string): Problem {
  return { code, severity, place, message, fix };
}
