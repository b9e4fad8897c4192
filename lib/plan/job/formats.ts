import type { Contract } from '../../contract';
import type { ContractContext } from '../contract-context';
import { JOB_FINDINGS } from './findings';

type Format = NonNullable<Contract['extensions']['aws']['formats']>[string];

export interface TimeFormat {
  readonly pattern?: string;
  /** What a number counts since 1970. */
  readonly unit?: Format['unit'];
}

export interface Separators {
  readonly decimal: string;
  readonly group?: string;
}

/** The format that is declared for the value at `path`, or else for the nearest struct or column that holds it. */
export function formatOf(context: ContractContext, path: readonly string[]): Format | undefined {
  if (path.length === 0) return undefined;
  const wanted = path.join('.').toLowerCase();
  const declared = Object.entries(context.contract.extensions.aws.formats ?? {});
  return declared.find(([name]) => name.toLowerCase() === wanted)?.[1] ?? formatOf(context, path.slice(0, -1));
}

export function timeFormatOf(context: ContractContext, path: readonly string[], own: 'date' | 'timestamp'): TimeFormat {
  const format = formatOf(context, path);
  const pattern = format?.[own] ?? format?.date ?? format?.timestamp ?? option(context, `${own}Format`);
  return { pattern, unit: format?.unit };
}

export function separatorsOf(context: ContractContext, path: readonly string[]): Separators | undefined {
  const format = formatOf(context, path);
  const stated = format?.decimal_separator !== undefined || format?.group_separator !== undefined;
  const marks = stated ? { decimal: format.decimal_separator, group: format.group_separator } : localeMarks(context);
  return marks && { decimal: marks.decimal ?? (marks.group === '.' ? ',' : '.'), group: marks.group };
}

function option(context: ContractContext, name: string): string | undefined {
  const options = Object.entries(context.contract.source.options ?? {});
  return options.find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

function localeMarks(context: ContractContext): { decimal?: string; group?: string } | undefined {
  const locale = option(context, 'locale')?.replaceAll('_', '-');
  if (locale === undefined) return undefined;
  if (
    !/^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2})?$/i.test(locale) ||
    Intl.NumberFormat.supportedLocalesOf(locale).length === 0
  ) {
    const fix = "Use a language tag such as 'de-DE', or state the separators under extensions.aws.formats.";
    context.report(JOB_FINDINGS.preparation, ['source', 'options', 'locale'], `'${locale}' is no known locale.`, fix);
    return undefined;
  }
  const parts = new Intl.NumberFormat(locale).formatToParts(1234567.5);
  const mark = (part: string): string | undefined => parts.find(({ type }) => type === part)?.value;
  return { decimal: mark('decimal'), group: mark('group') };
}
