import type { FieldPath } from '../../contract';
import { PROJECT_FINDINGS } from '../findings/project-findings';
import type { Report } from '../findings/report';
import { deployValuesIn, startsWithDeployValue, withStandIns } from '../placeholders/deploy-values';

/** What AWS accepts as the name of one kind of thing. */
export interface NameRule {
  readonly what: string;
  readonly maxLength: number;
  readonly pattern: RegExp;
  readonly allowed: string;
}

const WORD = { pattern: /^[\w-]+$/, allowed: "letters, digits, '_' and '-'" };
const DOTTED_WORD = { pattern: /^[\w.-]+$/, allowed: "letters, digits, '_', '-' and '.'" };

export const NAME_RULES = {
  database: { what: 'database', maxLength: 255, ...WORD },
  table: { what: 'table', maxLength: 255, ...WORD },
  job: { what: 'job', maxLength: 255, pattern: /^(?!.*\{\{)[ -~]+$/, allowed: 'printable ASCII and no placeholder' },
  group: { what: 'group', maxLength: 64, ...WORD },
  sharedJob: { what: 'shared job', maxLength: 64, ...WORD },
  prefix: { what: 'prefix', maxLength: 32, pattern: /^[A-Za-z][\w-]*$/, allowed: `a letter, then ${WORD.allowed}` },
  stateMachine: { what: 'state machine', maxLength: 80, ...DOTTED_WORD },
  schedule: { what: 'schedule', maxLength: 64, ...DOTTED_WORD },
  scheduleGroup: { what: 'schedule group', maxLength: 64, ...DOTTED_WORD },
} as const satisfies Record<string, NameRule>;

export function checkName(rule: NameRule, name: string, path: FieldPath, report: Report): void {
  const { what, maxLength, pattern, allowed } = rule;
  if (name.length > maxLength) {
    const message = `The ${what} name '${name.slice(0, 40)}…' has ${name.length} characters.`;
    report(PROJECT_FINDINGS.invalidName, path, message, `Shorten it to ${maxLength}, prefix included.`);
  } else if (!pattern.test(name)) {
    report(PROJECT_FINDINGS.invalidName, path, `'${name}' can't be the name of a ${what}.`, `Use ${allowed}.`);
  }
}

/** For text that names are made from, where a placeholder would be mangled instead of filled. */
export function checkKnownAtSynth(text: string | undefined, path: FieldPath, report: Report): void {
  if (text === undefined || deployValuesIn(text).length === 0) return;
  const message = 'Names are made from this value at synth, but it is known only at deploy time.';
  report(PROJECT_FINDINGS.invalidName, path, message, 'Give the parameter a literal value.');
}

export function checkS3Location(uri: string, path: FieldPath, report: Report): void {
  const known = startsWithDeployValue(uri) ? `s3://${withStandIns(uri, 'bucket')}` : withStandIns(uri, 'bucket');
  if (/replace-with|^s3:\/\/example-|[<>]/.test(known)) {
    report(PROJECT_FINDINGS.invalidLocation, path, 'The location is still a sample.', 'Name a bucket of your own.');
  } else if (!/^s3:\/\/[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](?:\/[^\s{}*?]*)?$/.test(known)) {
    const fix = 'Write it as s3://bucket/key, with a lower-case bucket name and no spaces or wildcards.';
    report(PROJECT_FINDINGS.invalidLocation, path, 'The location is not an S3 address.', fix);
  }
}

/** `duty` completes "its owner must let it …". */
export function checkGivenRole(arn: string, duty: string, path: FieldPath, report: Report): void {
  if (
    startsWithDeployValue(arn) ||
    /^arn:aws[a-z-]*:iam::\d{12}:role\/[!-~]+$/.test(withStandIns(arn, '0'.repeat(12)))
  ) {
    const fix = `Let it ${duty}; or remove 'role_arn' to get a role with just those rights.`;
    report(PROJECT_FINDINGS.roleGiven, path, 'This role is used as it is, and nothing is granted to it.', fix);
  } else {
    const fix = 'Write it as arn:aws:iam::<account>:role/<name>.';
    report(PROJECT_FINDINGS.invalidName, path, 'This is not the ARN of an IAM role.', fix);
  }
}
