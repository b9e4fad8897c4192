import type { CommandResult, Format, Section } from './command';

export function formatResult(result: CommandResult, format: Format): string {
  if (format === 'json') return `${JSON.stringify(result.json, null, 2)}\n`;
  const blocks = result.sections.flatMap(format === 'markdown' ? markdownBlocks : terminalBlocks);
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** Shows control characters instead of letting a terminal act on them. */
export function printable(text: string): string {
  return text.replace(
    /(?![\n\t])\p{Cc}/gu,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

function terminalBlocks(section: Section): (string | undefined)[] {
  const cells = grid(section);
  const parts = [section.title, ...(section.lines ?? []), cells && terminalTable(cells), section.code];
  return [printable(parts.filter((part) => part !== undefined).join('\n'))];
}

function terminalTable([head = [], ...rows]: string[][]): string {
  if (rows.length === 0) return '(no rows)';
  const flat = rows.map((row) => row.map((cell) => printable(cell).replace(/\s*[\n\t]\s*/g, ' ')));
  const widths = head.map((name, at) => flat.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), name.length));
  const line = (row: string[]) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd();
  // A long last column, such as a message, would otherwise draw a rule across several screen lines.
  const rule = widths.map((width, at) => '─'.repeat(at === widths.length - 1 ? Math.min(width, 60) : width));
  return [head, rule, ...flat].map(line).join('\n');
}

function markdownBlocks(section: Section): (string | undefined)[] {
  const cells = grid(section);
  return [
    section.title && `### ${markdownText(section.title)}`,
    ...(section.lines ?? []).map(markdownText),
    cells && markdownTable(cells),
    section.code && fenced(section.code),
    section.graph && fenced(section.graph, 'mermaid'),
  ];
}

function markdownTable([head = [], ...rows]: string[][]): string {
  if (rows.length === 0) return 'No rows.';
  const line = (row: string[]) => `| ${row.map(markdownText).join(' | ')} |`;
  return [line(head), `|${' --- |'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

/** Text that GitHub shows as it is: no markup, link, image, mention or HTML. */
function markdownText(text: string): string {
  return printable(text.trim())
    .replace(/[\\`*[\]<>|~&$]|(?<![a-z0-9])_|_(?![a-z0-9])|^[-+#=]|(?<=^\d+)[.)](?=\s)/gi, '\\$&')
    .replace(/@(?=\w)|(?<=https?):(?=\/\/)|(?<=www)\./gi, '$&<!-- -->')
    .replaceAll('\n', '<br>');
}

function fenced(code: string, language = ''): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${printable(code)}\n${fence}`;
}

/** The header and the rows as text. */
function grid({ rows, columns }: Section): string[][] | undefined {
  if (!rows) return undefined;
  const head = [...(columns ?? Object.keys(rows[0] ?? {}))];
  return [head, ...rows.map((row) => head.map((name) => cellText((row as Record<string, unknown>)[name])))];
}

function cellText(value: unknown): string {
  if (value === null || value === undefined) return '';
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return value.join(', ');
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}
