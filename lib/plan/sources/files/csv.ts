import { readFlag } from '../../../contract';
import type { CsvDialect, CsvPlan } from '../../../job-plan';
import { SOURCE_FINDINGS } from '../findings';
import { regexText } from './glob';
import type { ReaderOptions } from './reader-options';

const SPARK_OPTIONS = [
  ...['nullValue', 'emptyValue', 'ignoreTrailingWhiteSpace', 'charToEscapeQuoteEscaping'],
  ...['maxColumns', 'maxCharsPerColumn', 'dateFormat', 'timestampFormat', 'locale'],
];
const USUAL_SEPARATORS = [',', ';', '\t', '|'];
const NO_QUOTE = '\0';
const END = String.raw`(?![\s\S])`;

export function planCsv(reader: ReaderOptions): { csv: CsvPlan; options: Record<string, string> } {
  const stated = reader.take('header');
  const header = readFlag(stated);
  if (header === undefined) {
    reader.report(
      stated === undefined ? SOURCE_FINDINGS.fieldRequired : SOURCE_FINDINGS.fieldInvalid,
      'header',
      'A CSV source must say whether its files start with a header.',
      "Set 'options.header' to true or false.",
    );
  }
  const skipRows = reader.take('skipRows');
  if (skipRows !== undefined && !/^\d{1,3}$/.test(skipRows))
    reader.invalid('skipRows', `'${skipRows}' is not a count of lines.`, 'Use 0 to 999.');
  const statedSeparator = reader.take('sep');
  const separator = unescaped(statedSeparator ?? ',');
  const quote = character(reader, 'quote', '"') || NO_QUOTE;
  const escapeCharacter = character(reader, 'escape', quote) || quote;
  const comment = character(reader, 'comment', '');
  if (separator === '' || /[\r\n]/.test(separator) || separator.includes(quote)) {
    reader.invalid(
      'sep',
      'The separator is empty, or holds a line break or the quote.',
      'Use one such as ";" or "\\t".',
    );
  }
  const options: Record<string, string> = {
    ...reader.pass(SPARK_OPTIONS),
    quote,
    escape: escapeCharacter,
    ...(comment === '' ? {} : { comment }),
  };
  const usual = USUAL_SEPARATORS.filter(
    (each) => each === separator || ![quote, escapeCharacter, comment].includes(each),
  );
  const separators = statedSeparator === undefined && header ? usual : [separator];
  const csv: CsvPlan = {
    header: header ?? true,
    skipRows: skipRows === undefined ? undefined : Number(skipRows),
    quote,
    escape: escapeCharacter,
    padded: reader.flag('ignoreLeadingWhiteSpace'),
    dialects: separators.map((each) => ({
      separator: each,
      patterns: grammar({ separator: each, quote, escapeCharacter, comment }),
    })),
  };
  return { csv, options };
}

interface Dialect {
  readonly separator: string;
  readonly quote: string;
  readonly escapeCharacter: string;
  readonly comment: string;
}

/** Every repetition is possessive, so time is linear and a long value can't overflow the stack. */
function grammar({ separator, quote, escapeCharacter, comment }: Dialect): CsvDialect['patterns'] {
  const [s, q, e] = [separator, quote, escapeCharacter].map(regexText);
  const escaped = quote === escapeCharacter ? `${q}${q}` : String.raw`${e}[\s\S]`;
  const spaces = separator.startsWith(' ') ? '' : ' *+';

  const inQuotes = `(?:[^${q}${quote === escapeCharacter ? '' : e}]++|${escaped})*+${q}${spaces}`;
  const plain = separator.length === 1 ? String.raw`[^${s}\r\n]*+` : String.raw`(?:(?!${s})[^\r\n])*+`;
  const fieldsAfter = (padding: string): string => {
    const field = `(?:${padding}${q}${inQuotes}|(?!${spaces}${q})${plain})`;
    return `${field}(?:${s}${field})*+`;
  };
  const commented = comment === '' ? [] : [String.raw`${regexText(comment)}[^\r\n]*+`];
  const whole = [...commented, String.raw`[^${q}\r\n]++`, fieldsAfter(spaces)].join('|');
  return {
    record: String.raw`(?=[^\r\n])(?:(?:${whole})(?![^\r\n])|[^\r\n]++)`,
    wellFormed: `^(?:${[...commented, fieldsAfter('')].join('|')})${END}`,
    wellFormedPadded: `^(?:${[...commented, fieldsAfter(spaces)].join('|')})${END}`,
    field: `(?:^|${s})(${spaces}${q}${inQuotes}(?=${s}|${END})|${plain})`,
    ignored: `^(?:${[...commented, String.raw`(?:${s}|[\s\x1a])*+`].join('|')})${END}`,
    notQuote: quote === escapeCharacter ? `[^${q}]++` : `[^${q}${e}]++|${escaped}`,
  };
}

function character(reader: ReaderOptions, name: string, fallback: string): string {
  const value = reader.take(name) ?? fallback;
  const single = value.length === 1 ? value : unescaped(value);
  if (single.length > 1) reader.invalid(name, `'${value}' is more than one character.`, 'Use one character.');
  return single;
}

/** YAML leaves `\t` as two characters unless it stands in double quotes. */
function unescaped(text: string): string {
  return text.replace(/\\(t|\\|u[\da-f]{4})/gi, (_, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : code === '\\' ? code : '\t',
  );
}
