import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { toJsonText } from '../../../lib/contract';
import { LIMITS } from '../../../lib/contract/files/limits';
import { CONTRACT, load, loadFrom, loadSource, loadWith, ORDERS, PROJECT, writeFiles, writeShop } from '../support';

describe('values', () => {
  test('numbers keep their digits', () => {
    const { contract } = loadWith(
      'quality_rules:\n  accepted_values: {n: [1234.5678, 9007199254740993, 1.10, 007]}\n' +
        'runtime_parameters: {account: 012345678901, mask: 0x1F, size: 1e3}\n',
    );
    expect(toJsonText(contract.quality_rules.accepted_values)).toBe('{"n":[1234.5678,9007199254740993,1.10,"007"]}');
    expect(toJsonText(contract.runtime_parameters)).toBe('{"account":"012345678901","mask":"0x1F","size":1e3}');
  });

  test('NO and dates are text, while yes and off work in boolean fields', () => {
    const { contract } = loadWith(
      'dry_run: yes\nextensions: {aws: {allow_empty: Off}}\nquality_rules: {accepted_values: {c: [NO, 2026-01-31]}}',
    );
    expect([contract.dry_run, contract.extensions.aws.allow_empty]).toEqual([true, false]);
    expect(contract.quality_rules.accepted_values.c).toEqual(['NO', '2026-01-31']);
  });

  test('options keep their white space', () => {
    expect(loadSource('  type: csv\n  options: {sep: "\\t", nullValue: " "}').contract.source.options).toEqual({
      sep: '\t',
      nullValue: ' ',
    });
  });

  test('maps keep file order, whatever their keys', () => {
    const key = fc.oneof(fc.nat(3000).map(String), fc.constantFrom('__proto__', 'constructor', 'a', 'b.c', '007'));
    fc.assert(
      fc.property(fc.uniqueArray(key, { minLength: 1 }), (keys) => {
        const { contract } = loadWith(`transform:\n  derive:\n${keys.map((name) => `    ${name}: x\n`).join('')}`);
        expect(Object.keys(contract.transform.derive)).toEqual(keys);
      }),
      { seed: 3, numRuns: 30 },
    );
  });

  test('anchors and merge keys work, and stated keys beat merged ones', () => {
    const { contract } = loadWith(
      'transform:\n  standardize:\n    a: &clean {trim: true, lower: true}\n    b: {lower: false, <<: *clean}\n    c: *clean',
    );
    const { a, b, c } = contract.transform.standardize;
    expect(c).toEqual(a);
    expect(b).toMatchObject({ trim: true, lower: false });
  });
});

describe('layouts', () => {
  const clean = `${CONTRACT}select_columns: [a, b]\nfilter_expression: |\n  a > 0\n  AND b > 0\n`;

  test.each([
    ['a byte order mark', `\uFEFF${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['document markers', `---\n${clean}...\n---\n`],
    ['a closing bracket under its key', clean.replace('[a, b]', '[\n  a,\n  b,\n]')],
    ['keys without a value', `${clean}quality_rules:\nowner: ~\n`],
  ])('%s changes nothing', (_, text) => {
    expect(load({ [ORDERS]: text }).contract).toEqual(load({ [ORDERS]: clean }).contract ?? 'a contract');
  });

  test('JSON is read, with places', () => {
    const json = '{\n\t"source": "db.t",\n\t"target": {"table": "t"},\n\t"mdoe": "append"\n}';
    const { faults, contract } = loadFrom(writeFiles({ 'a.ingestion.json': json }), 'a.ingestion.json');
    expect(faults).toEqual(['a.ingestion.json:4:2 UNKNOWN_FIELD']);
    expect(contract.source).toEqual({ type: 'table', table: 'db.t' });
  });
});

describe('faults', () => {
  test('a repeated key is reported beside the other faults', () => {
    expect(loadWith('mode: append\nlayr: gold\nmode: overwrite').faults).toEqual([
      `${ORDERS}:8:1 DUPLICATE_KEY`,
      `${ORDERS}:7:1 UNKNOWN_FIELD`,
    ]);
  });

  test.each([
    ['transform:\n\tcast: {}', 7, /Indent with spaces/],
    ['owner: {{ parameter:owner }}', 6, /in quotes/],
    ['owner: {{ parameter:owner }}/x', 6, /in quotes/],
    ['transform: {cast: {a: DECIMAL(12,2), b: INT}}', 6, /whole value in quotes/],
    ['transform: {derive: {a: concat(b, c, lower(d))}}', 6, /whole value in quotes/],
    ['tags: [a, b\nowner: x', 7, /Close the bracket/],
    ['owner: "C:\\data"', 6, /single quotes/],
    ['owner:\u00a0x', 6, /spaces again/],
    ['owner: !Ref Owner', 6, /remove the tag/],
    ['owner: *nobody', 6, /Define the anchor/],
    ['tags: &loop [*loop]', 6, /Define the anchor/],
    ['---\nowner: x', 7, /split the file/],
  ])('%j is a syntax error', (lines, line, fix) => {
    expect(loadWith(lines).problems).toMatchObject([
      { code: 'SYNTAX_ERROR', place: { line }, fix: expect.stringMatching(fix) },
    ]);
  });

  test.each([
    ['# nothing\n', ':1:1 SYNTAX_ERROR'],
    ['- a\n- b\n', ':1:1 SYNTAX_ERROR'],
    [Buffer.from(`${CONTRACT}owner: Jos\xe9`, 'latin1'), ':6:11 FILE_UNREADABLE'],
    [Buffer.from(CONTRACT, 'utf16le'), ':1:2 FILE_UNREADABLE'],
  ])('a file that is no UTF-8 map is refused (%#)', (content, fault) => {
    expect(load({ [ORDERS]: content }).faults).toEqual([ORDERS + fault]);
  });

  test('a missing file is reported where it is named', () => {
    expect(load({ [ORDERS]: undefined }).faults).toEqual(['project.yaml:5:23 FILE_UNREADABLE']);
  });

  test.each([
    '  auth: hunter2',
    '  auth: {password:hunter2}',
    '  auth: {password: !hunter2!x y}',
    '  auth: {password: *hunter2}',
    '  auth: {password: [hunter2]}',
    '  auth: {password: "hunter2}',
    '  auth: {port: hunter2}',
    '  request: {headers: hunter2}',
  ])('%s is refused without showing the value', (line) => {
    const { problems } = loadSource(`  type: postgres\n${line}`);
    expect(problems).not.toEqual([]);
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });

  test('a contract that is cut or garbled anywhere never throws', () => {
    const text = `${CONTRACT}merge_keys: [id]\nmode: upsert\nshape: {columns: {a.b: c}, flatten: true}\naccess: {column_masks: {a: {function: f}}}`;
    const root = writeShop();
    fc.assert(
      fc.property(fc.nat(text.length), fc.nat(12), fc.constantFrom(...':[]{}-&*!|>"\n,?#1', ''), (at, cut, put) => {
        const { contract, problems } = loadFrom(
          writeFiles({ [ORDERS]: text.slice(0, at) + put + text.slice(at + cut) }, root),
        );
        expect(contract !== undefined || problems.some(({ severity }) => severity === 'blocker')).toBe(true);
      }),
      { seed: 7, numRuns: 200 },
    );
  });
});

describe('limits', () => {
  const levels = Array.from({ length: 12 }, (_, n) => `  l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`)}]`);
  const chain = Array.from({ length: 80 }, (_, n) => `  l${n + 1}: &l${n + 1} [*l${n}]`);

  test.each([
    ['size', `# ${'x'.repeat(LIMITS.fileBytes)}`],
    ['nesting', `runtime_parameters: {a: ${'['.repeat(70)}${']'.repeat(70)}}`],
    ['endless nesting', `runtime_parameters: {a: ${'['.repeat(100_000)}`],
    ['nesting through aliases', `runtime_parameters:\n  l0: &l0 x\n${chain.join('\n')}`],
    ['alias expansion', `runtime_parameters:\n  l0: &l0 ${'x'.repeat(1000)}\n${levels.join('\n')}`],
  ])('%s is bounded', (_, lines) => {
    expect(loadWith(lines).problems.map(({ code }) => code)).toEqual(['INPUT_LIMIT_EXCEEDED']);
  });

  test.each(['../other.ingestion.yaml', '/srv/other.ingestion.yaml', 'C:/other.yaml', 'project://../x.yaml'])(
    '%s leaves the project',
    (path) => {
      expect(load({ 'project.yaml': PROJECT.replace(ORDERS, path) }).faults).toEqual([
        'project.yaml:5:23 PATH_OUTSIDE_PROJECT',
      ]);
    },
  );

  test.each([ORDERS, 'contracts/aws/orders.access.yaml', 'aws.yaml'])('%s may not be a link to the outside', (path) => {
    const root = writeShop({ [path]: undefined, 'contracts/aws/README.md': '' });
    symlinkSync(join(writeShop(), ORDERS), join(root, path));
    expect(loadFrom(root).problems.map(({ code }) => code)).toEqual(['PATH_OUTSIDE_PROJECT']);
  });
});
