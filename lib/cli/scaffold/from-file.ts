import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { ColumnProfile, SampleProfile } from '../../job-plan';
import { withScratchSpark } from '../../local/scratch-spark';
import type { CommandContext } from '../command';
import { UsageError } from '../command';
import { freshName, type Imported, planToRead, schemaText, sqlName, yamlText } from './imported';

const FORMATS: Readonly<Record<string, string>> = {
  ...{ csv: 'csv', tsv: 'csv', txt: 'csv', json: 'json', jsonl: 'json', ndjson: 'json' },
  ...{ parquet: 'parquet', orc: 'orc', avro: 'avro' },
};
const SEPARATORS = [',', ';', '\t', '|'];
const MAX_BYTES = 256 * 2 ** 20;
/** A value counts as one of a fixed set when the sample has it this often on average. */
const LEAST_REPEATS = 2;

const PERSONAL: readonly (readonly [RegExp, string])[] = [
  [/e_?mail/, 'email'],
  [/phone|mobile/, 'phone'],
  [/(first|last|full|sur|given|family)_?name/, 'name'],
  [/birth|^dob$/, 'birth_date'],
  [/^ip(_addr(ess)?)?$/, 'ip_address'],
  [/address|street|post_?code|zip_?code/, 'address'],
  [/iban/, 'bank_account'],
  [/^ssn$/, 'ssn'],
];

/** A typed contract for files like this one, which arrive under `landing`. */
export async function fromFile(file: string, landing: Landing, context: CommandContext): Promise<Imported> {
  const [, stem = '', extension = ''] = /^(.*?)\.(\w+)(?:\.gz)?$/i.exec(basename(file)) ?? [];
  const format = FORMATS[extension.toLowerCase()];
  if (format === undefined) {
    throw new UsageError(
      `The name of ${file} doesn't tell its format. It must end in one of: ${Object.keys(FORMATS).join(', ')}.`,
    );
  }
  if (statSync(file).size > MAX_BYTES) {
    throw new UsageError(
      `${file} is over ${MAX_BYTES / 2 ** 20} MiB, and would be copied into the project. Give a part of it.`,
    );
  }
  const name = freshName(stem.replace(/(?<=[A-Za-z])[-_. ][-_.\dT]*\d$/, ''));
  const options = format === 'csv' ? { header: true, sep: separatorOf(file) } : {};
  const address = `s3://sample/sample.${extension}${/\.gz$/i.test(file) ? '.gz' : ''}`;
  const draft = {
    type: format,
    path: address,
    options: { ...options, ...(format === 'csv' && { inferSchema: true }) },
  };
  const profile = await withScratchSpark(
    () => ({ plans: [], maps: { [address]: resolve(file) }, onProgress: context.log }),
    (spark, scratch) => spark.profileSource(planToRead(draft, scratch)),
  ).catch((error: Error) => {
    throw new Error(`${file} can't serve as a sample. ${error.message.replaceAll(address, file)}`);
  });

  // Text says nothing of a number's size, and later files may hold larger ones than the sample.
  const isText = format === 'csv' || format === 'json';
  const columns = profile.columns.map((each) => (isText && each.type === 'int' ? { ...each, type: 'bigint' } : each));
  const source = {
    type: 'incremental_files',
    path: `${landing.written}/${name}/`,
    format,
    options,
    read: { schema: schemaText(columns) },
  };
  const fields = { source, target: { table: name }, layer: 'bronze', mode: 'append' };
  return {
    contracts: [{ name, fields, suggestions: suggestions(profile) }],
    sample: { file, address: `${landing.address}/${name}` },
    findings: [],
  };
}

/** Where a project's files arrive: as its contracts write it, and as an address. */
export interface Landing {
  readonly written: string;
  readonly address: string;
}

/** Undefined for the comma, which needs no option. */
function separatorOf(file: string): string | undefined {
  const bytes = readFileSync(file);
  const start = /\.gz$/i.test(file) ? gunzipSync(bytes.subarray(0, 2 ** 16), { finishFlush: 2 }) : bytes;
  const header =
    start
      .toString('latin1', 0, 2 ** 16)
      .replace(/"[^"]*"/g, '')
      .trimStart()
      .split(/[\r\n]/)[0] ?? '';
  const [best] = SEPARATORS.toSorted((one, other) => header.split(other).length - header.split(one).length);
  return best === ',' ? undefined : best;
}

function suggestions({ rows, columns }: SampleProfile): string | undefined {
  if (rows === 0) return undefined;
  const filled = columns.filter(({ nulls }) => nulls === 0);
  const unique = filled.filter(
    ({ distinct, type }) => rows > 1 && distinct === rows && /^(string|int|bigint)$/.test(type),
  );
  const key =
    unique.find(({ name }) => /(^|_)(id|key|code|number|no)$/i.test(name) || /[a-z]Id$/.test(name)) ?? unique[0];
  const isChoice = ({ type, values, nulls }: ColumnProfile): boolean =>
    type === 'string' && values !== undefined && rows - nulls >= values.length * LEAST_REPEATS;
  const personal = columns.flatMap(({ name }) => {
    const type = PERSONAL.find(([pattern]) => pattern.test(name.toLowerCase().replaceAll(' ', '_')))?.[1];
    return type ? [[name, { pii: { type } }] as const] : [];
  });
  const isPersonal = ({ name }: ColumnProfile): boolean => personal.some(([each]) => each === name);
  const fields = {
    quality_rules: {
      not_null: filled.map(({ name }) => name),
      unique_key: key && [key.name],
      accepted_values: Object.fromEntries(
        columns.filter((each) => isChoice(each) && !isPersonal(each)).map(({ name, values }) => [name, values]),
      ),
      expressions: filled
        .filter((each) => each.notNegative && each !== key)
        .map(({ name }) => ({ name: `${freshName(name)}_not_negative`, expression: `${sqlName(name)} >= 0` })),
    },
    annotations: { columns: Object.fromEntries(personal) },
  };
  const keyed = key
    ? `If later files send changed rows again, use 'mode: upsert' with 'merge_keys: [${key.name}]'.\n`
    : '';
  return `${keyed}The sample's ${rows} rows suggest what follows. Keep what holds for all your data.\n${yamlText(fields)}`;
}
