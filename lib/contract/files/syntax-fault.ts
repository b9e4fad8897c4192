import type { YAMLError } from 'yaml';
import { LOAD_FINDINGS, type ProblemKind } from '../problem';
import { LIMITS } from './limits';

export interface SyntaxFault {
  readonly kind: ProblemKind;
  readonly offset: number;
  readonly message: string;
  readonly fix: string;
}

export function tooDeep(offset: number): SyntaxFault {
  const message = `The file is nested more than ${LIMITS.depth} levels deep.`;
  return { kind: LOAD_FINDINGS.limitExceeded, offset, message, fix: 'Flatten it.' };
}

const QUOTE = 'Put the value in quotes.';
const CLOSE = 'Close the bracket or quote that opens above, or indent this line further.';

/** By the parser's code and message. That is never shown, since it may quote the file, and so a password. */
const EXPLANATIONS: readonly (readonly [reason: RegExp, message: string, fix: string])[] = [
  [/^TAB_AS_INDENT/, 'A tab is used for indentation.', 'Indent with spaces.'],
  [/must (be sufficiently indented and )?end with|Missing closing/, 'A bracket or quote is still open here.', CLOSE],
  [/Missing ,|Unexpected ,/, 'A comma is missing or stray.', 'Separate the entries with one comma each.'],
  [
    /^BAD_DQ_ESCAPE/,
    'A backslash in double quotes starts no valid escape.',
    'Use single quotes, or double the backslash.',
  ],
  [/^NON_STRING_KEY/, "A value that starts with '{{', or a key in brackets, is read as a map.", QUOTE],
  [/\btag\b|anchor|alias/i, "A value starts with '!', '&' or '*', which YAML reserves.", QUOTE],
  [/Implicit (map )?keys/, "A key is not followed by ': '.", "Write 'key: value', with a space after the colon."],
];

export function explainSyntaxError({ code, message: said, pos: [offset] }: YAMLError, source: string): SyntaxFault {
  if (code === 'RESOURCE_EXHAUSTION') return tooDeep(offset);
  const reason = `${code} ${said}`;
  const line = source.slice(source.slice(0, offset).lastIndexOf('\n') + 1).split('\n', 1)[0] ?? '';
  const fault = (message: string, fix: string): SyntaxFault => ({ kind: LOAD_FINDINGS.syntax, offset, message, fix });
  if (line.startsWith('```')) return fault('This is a Markdown code fence.', 'Remove it, and the one that closes it.');
  if (/^\s*\u00a0|:\u00a0/.test(line))
    return fault('A no-break space stands where YAML needs a plain one.', 'Type the spaces again.');
  if (/[:-] +\{\{/.test(line)) return fault("A value that starts with '{{' is read as a map.", QUOTE);
  const [, message, fix] = EXPLANATIONS.find(([pattern]) => pattern.test(reason)) ?? [];
  if (message !== undefined && fix !== undefined) return fault(message, fix);
  return fault(
    "The line is out of step with its neighbours, or its value holds ': ' or starts with a symbol.",
    'Line it up with them, or put the value in quotes.',
  );
}
