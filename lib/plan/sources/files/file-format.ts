import { suggestName } from '../../../contract';
import type { FileFormatPlan, FormatSettings, PreparationStep } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { SOURCE_FINDINGS } from '../findings';
import { planCsv } from './csv';
import { planEncoding } from './encoding';
import { planFileColumns } from './file-columns';
import { ReaderOptions } from './reader-options';

/** The source fields that `planFileFormat` uses. */
export const FILE_FORMAT_FIELDS = ['options', 'read.schema', 'schema_hints'];

type FormatPlanner = (reader: ReaderOptions, context: ContractContext) => FormatSettings;

const JSON_OPTIONS = [
  ...['primitivesAsString', 'prefersDecimal', 'allowComments', 'allowUnquotedFieldNames', 'allowSingleQuotes'],
  ...['allowNumericLeadingZeros', 'allowNonNumericNumbers', 'allowBackslashEscapingAnyCharacter', 'lineSep'],
  ...['allowUnquotedControlChars', 'dropFieldIfAllNull', 'inferTimestamp', 'dateFormat', 'timestampFormat', 'locale'],
];
const XML_OPTIONS = [
  ...['rowTag', 'attributePrefix', 'valueTag', 'excludeAttribute', 'ignoreSurroundingSpaces', 'ignoreNamespace'],
  ...['treatEmptyValuesAsNulls', 'nullValue', 'rowValidationXSDPath', 'dateFormat', 'timestampFormat'],
];

const ENDINGS = new Map(
  Object.entries({
    gzip: '.gz',
    gz: '.gz',
    bzip2: '.bz2',
    bz2: '.bz2',
    deflate: '.deflate',
    snappy: '.snappy',
    lz4: '.lz4',
    zstd: '.zst',
  }),
);

const json: FormatPlanner = (reader) => ({
  options: reader.pass(JSON_OPTIONS),
  encoding: planEncoding(reader),
  multiLine: reader.flag('multiLine'),
  failFast: failsFast(reader),
});

const FORMATS: Readonly<Record<string, FormatPlanner>> = {
  csv(reader) {
    const { csv, options } = planCsv(reader);
    const infer = reader.flag('inferSchema') ?? false;
    if (infer && !/^en\b/i.test(options.locale ?? 'en')) {
      const fix = "Declare the types in 'read.schema' or 'transform.cast', and remove 'inferSchema'.";
      reader.invalid('locale', 'Types are not inferred under a locale: 1.234 could be either of two numbers.', fix);
    }
    // Any mix of the usual line endings is read without being told.
    const lineSep = reader.take('lineSep');
    if (lineSep !== undefined && !/^[\r\n]+$/.test(lineSep)) options.linesep = lineSep;
    const multiLine = reader.flag('multiLine');
    return { options, encoding: planEncoding(reader), multiLine, failFast: failsFast(reader), infer, csv };
  },
  json,
  jsonl: json,
  ndjson: json,
  parquet: (reader) => ({ options: reader.pass(['datetimeRebaseMode', 'int96RebaseMode']) }),
  orc: () => ({ options: {} }),
  avro: (reader) => ({
    options: reader.pass(['avroSchema', 'datetimeRebaseMode']),
  }),
  text: (reader) => ({
    options: reader.pass(['lineSep']),
    encoding: planEncoding(reader),
    multiLine: [reader.flag('wholetext'), reader.flag('multiLine')].includes(true),
  }),
  xml(reader, context) {
    const options = reader.pass(XML_OPTIONS);
    if (options.rowtag === undefined) {
      const message = 'An XML source must say which element is a record.';
      reader.report(SOURCE_FINDINGS.fieldRequired, 'rowTag', message, "Set 'options.rowTag'.");
    }
    if (context.glue.version.startsWith('5.') && !context.glue.extraJars.some((jar) => jar.includes('spark-xml'))) {
      context.report(
        SOURCE_FINDINGS.runtimeConfigRequired,
        ['source'],
        `Spark on Glue ${context.glue.version} has no XML reader.`,
        'Add com.databricks:spark-xml_2.12:0.18.0 to extensions.aws.dependencies.extra_jars, or use Glue 6.0.',
      );
    }
    const infer = reader.flag('inferSchema') ?? true;
    return { options, encoding: planEncoding(reader), failFast: failsFast(reader), infer };
  },
};

export const FILE_FORMATS = Object.keys(FORMATS);

/** Options that change nothing here: the work that they tune is done another way. */
const NEEDLESS = ['samplingRatio', 'enforceSchema', 'mergeSchema', 'multiLine', 'columnNameOfCorruptRecord'];

/** `options` are the forced ones, or the contract's own with some already taken. */
export function planFileFormat(
  context: ContractContext,
  format: string,
  options: ReaderOptions | Readonly<Record<string, string>> = {},
): { format: FileFormatPlan; preparation: PreparationStep[] } {
  const reader = options instanceof ReaderOptions ? options : new ReaderOptions(context, options);
  const name = format === 'jsonl' || format === 'ndjson' ? 'json' : format;
  const { plan: columns, preparation } = planFileColumns(context, name);
  const planner = Object.hasOwn(FORMATS, format) ? FORMATS[format] : undefined;
  if (planner === undefined) {
    const message = `Files in the format '${format}' cannot be read here.`;
    context.report(SOURCE_FINDINGS.fieldInvalid, ['source', 'format'], message, suggestName(format, FILE_FORMATS));
    return { format: { name, options: {}, ...columns }, preparation };
  }
  const settings = planner(reader, context);
  const schema = reader.take('schema');
  if (schema !== undefined && schema.trim() !== context.contract.source.read?.schema) {
    reader.invalid('schema', 'A schema is not a reader option.', "Move it to 'read.schema'.");
  }
  // These state what happens anyway: the other formats have types, and each file is read with its own columns.
  reader.take('inferSchema');
  if (['parquet', 'orc'].includes(name) && reader.flag('mergeSchema') === false) {
    reader.report(SOURCE_FINDINGS.fieldUnused, 'mergeSchema', 'The columns of every file are read.', 'Remove it.');
  }
  const compressedAs = planCompression(reader, settings.encoding !== undefined);
  for (const option of NEEDLESS.filter((each) => reader.take(each) !== undefined)) {
    reader.report(SOURCE_FINDINGS.fieldUnused, option, `'${option}' has no effect on ${format} files.`, 'Remove it.');
  }
  const passed = { ...settings.options, ...reader.unknown(format) };
  return { format: { name, ...settings, options: passed, compressedAs, ...columns }, preparation };
}

/** Formats that are not text say inside each file how it is compressed. */
function planCompression(reader: ReaderOptions, isText: boolean): string | undefined {
  const stated = reader.take('compression')?.toLowerCase();
  if (stated === undefined || !isText || ['none', 'uncompressed', 'auto', 'infer'].includes(stated)) return undefined;
  const ending = ENDINGS.get(stated);
  if (ending === undefined) {
    const fix = `Use one of: ${[...ENDINGS.keys()].join(', ')}.`;
    reader.invalid('compression', `Files that are compressed with '${stated}' cannot be read.`, fix);
  }
  return ending;
}

function failsFast(reader: ReaderOptions): boolean {
  const mode = reader.take('mode')?.toUpperCase() ?? 'PERMISSIVE';
  if (mode === 'DROPMALFORMED') {
    const message = 'Malformed records are left out of the table, but they are quarantined and not dropped.';
    reader.report(SOURCE_FINDINGS.fieldUnused, 'mode', message, 'Remove it.');
  } else if (mode !== 'PERMISSIVE' && mode !== 'FAILFAST') {
    reader.invalid('mode', `'${mode}' is not a parse mode.`, 'Use PERMISSIVE or FAILFAST.');
  }
  return mode === 'FAILFAST';
}
