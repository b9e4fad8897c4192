import type { FieldPath } from '../../../contract';
import type { FileFilters } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { SOURCE_FINDINGS } from '../findings';
import { SourceChecks } from '../source-checks';
import { globRegex, isRegex } from './glob';
import type { ReaderOptions } from './reader-options';

export const FILE_FILTER_FIELDS = [
  'discovery.pattern',
  ...['', '_scope', '_recursive', '_max_listed'].map((suffix) => `read.file_regex${suffix}`),
];

export function planFileFilters(context: ContractContext, reader: ReaderOptions, incremental: boolean): FileFilters {
  const { read, discovery } = context.contract.source;
  return {
    patterns: [
      ...globFilter(context, reader.take('pathGlobFilter'), reader.path('pathGlobFilter')),
      ...globFilter(context, discovery?.pattern, ['source', 'discovery', 'pattern']),
      ...regexFilter(context),
    ],
    recursive:
      reader.flag('recursiveFileLookup') ??
      read?.file_regex_recursive ??
      (incremental || read?.file_regex !== undefined),
    modifiedAfter: moment(reader, 'modifiedAfter'),
    modifiedBefore: moment(reader, 'modifiedBefore'),
    maxListed: read?.file_regex_max_listed,
  };
}

function globFilter(context: ContractContext, glob: string | undefined, path: FieldPath): FileFilters['patterns'] {
  if (glob === undefined) return [];
  const regex = globRegex(glob);
  if (regex === undefined) {
    context.report(SOURCE_FINDINGS.fieldInvalid, path, `'${glob}' is not a glob.`, 'Use one such as *.{csv,csv.gz}.');
  } else if (/^\^|\$$|\.[*+]\\/.test(glob)) {
    const message = `'${glob}' looks like a regular expression, and as a glob it would match no file.`;
    context.report(SOURCE_FINDINGS.fieldInvalid, path, message, "Move it to 'read.file_regex'.");
  }
  return [{ regex: `^${regex}$`, on: glob.includes('/') ? 'path' : 'name' }];
}

function regexFilter(context: ContractContext): FileFilters['patterns'] {
  const { file_regex: regex, file_regex_scope: scope } = context.contract.source.read ?? {};
  if (regex === undefined) {
    if (scope !== undefined) new SourceChecks(context).unused(['read.file_regex_scope'], "without 'read.file_regex'");
    return [];
  }
  // Leading flags and named groups are the usual places where Python's syntax differs from JavaScript's.
  if (!isRegex(regex.replace(/^\(\?[aimsx]+\)/, '').replaceAll('(?P<', '(?<')) || /\(\?<\w|\\[pP]\{/.test(regex)) {
    const message = `'${regex}' is not a regular expression in Python's syntax.`;
    const fix = "Correct it, or use a glob in 'options.pathGlobFilter'.";
    context.report(SOURCE_FINDINGS.fieldInvalid, ['source', 'read', 'file_regex'], message, fix);
  }
  return [{ regex, on: scope === 'filename' ? 'name' : 'path' }];
}

function moment(reader: ReaderOptions, name: string): number | undefined {
  const text = reader.take(name);
  if (text === undefined) return undefined;
  const [, time, zone] = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(Z|[-+]\d\d:\d\d)?$/.exec(text) ?? [];
  const milliseconds = Date.parse(`${time}${zone ?? 'Z'}`);
  if (!Number.isNaN(milliseconds)) return milliseconds;
  reader.invalid(name, `'${text}' is not a time.`, 'Write it as 2026-01-31T00:00:00, which is read as UTC.');
  return undefined;
}
