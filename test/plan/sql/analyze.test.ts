import * as fc from 'fast-check';
import { analyzeSql } from '../../../lib/plan/sql/analyze';
import { athenaToSpark } from '../../../lib/plan/sql/athena-to-spark';
import { MAX_CHAIN } from '../../../lib/plan/sql/shape';
import { nameOf } from '../../../lib/plan/sql/tokens';

const tablesOf = (sql, form = 'query') => {
  const { relations, fault } = analyzeSql(sql, form);
  expect(fault).toBeUndefined();
  return relations.map((parts) => parts.map(nameOf).join('.')).sort();
};

test.each([
  'latitude BETWEEN -90 AND 90 AND a <=> b AND a == b AND !c',
  'CAST(feature.geometry.coordinates[0] AS DOUBLE)',
  "CASE WHEN m IS NULL THEN 'unknown' ELSE 'it\\'s' END",
  "a RLIKE r'^\\d+$' OR a NOT REGEXP \"x;y\" OR a ILIKE 'x' 'y' OR a LIKE ANY ('a%', 'b%')",
  '`my col` > 1L + 1.5BD + 2D + 1e3 + .5 AND `größe` > 1a',
  'aggregate(transform(xs, x -> x + 1), 0, (a, x) -> a + x) div 2',
  'exists(xs, x -> x > 1)',
  "ts > current_timestamp() - INTERVAL 1 DAY 2 HOURS - interval '1-2' year to month - interval -1 day",
  'try_cast(a AS decimal(10, 2)) + size(cast(a AS array<struct<x:int,y:map<string,int>>>))',
  "m['k'].z = named_struct('a', 1).a AND to_json(struct(*)) = X'1F'",
  'first(a, true) IGNORE NULLS OVER (PARTITION BY a ORDER BY b DESC NULLS LAST)',
  "extract(year FROM d) || substring(a FROM 1 FOR 2) || trim(BOTH 'x' FROM a)",
  'date > 1 AND end < 2 AND order = 1 AND interval > 1 AND trim = struct AND top = 1',
  'a /* outer /* inner */ comment */ + 1 -- the rest; of the line',
  "trim(LEADING FROM a) = X '1F' AND ts > now() - interval '1 day 2 hours'",
  'a & 1 | 2 ^ ~3',
])('accepts the expression %s', (sql) => {
  expect(tablesOf(sql, 'expression')).toEqual([]);
});

test.each([
  ['a >>> (((', "a '(' is never closed"],
  ['a >>> 2', 'unexpected `>` at character 4'],
  ['a) OR (b', "it has a ')' too many"],
  ['a, b', 'it is a list, not one expression'],
  ['a b c', 'unexpected `b` at character 3'],
  ['a::int', 'unexpected `::` at character 2'],
  ['a IN (SELECT a FROM a.x QUALIFY rank() OVER (ORDER BY a) = 1)', 'unexpected `QUALIFY` at character 25'],
  ['a AND', 'it ends too early'],
  ["a = 'unclosed", "unexpected `'` at character 5"],
  ['a /* unclosed', 'unexpected `/*` at character 3'],
  ["a 'hunter2' b 'x' c", expect.not.stringContaining('hunter2')],
  ['a = $limit', 'unexpected `$` at character 5'],
])("can't parse the expression %s", (sql, reason) => {
  expect(analyzeSql(sql, 'expression').fault).toEqual({ kind: 'unparsed', reason });
});

test.each([
  ['SELECT * FROM a.x LEFT ANTI JOIN `b b`.y USING (id), c.z;', ['a.x', 'b b.y', 'c.z']],
  ['WITH c AS (SELECT * FROM a.x), d AS (SELECT * FROM C) SELECT * FROM d', ['a.x']],
  ['WITH t AS (SELECT * FROM t) SELECT * FROM t', ['t']],
  ['SELECT * FROM (WITH t AS (SELECT 1) SELECT * FROM t) q JOIN t', ['t']],
  ['SELECT (SELECT max(n) FROM a.x) FROM a.y WHERE EXISTS (SELECT 1 FROM a.z)', ['a.x', 'a.y', 'a.z']],
  ['SELECT 1 FROM a.x UNION ALL SELECT 1 FROM a.y MINUS SELECT 1 FROM a.z', ['a.x', 'a.y', 'a.z']],
  ["SELECT 'FROM a.no', extract(day FROM t.d) FROM a.x t -- FROM a.nor", ['a.x']],
  ['SELECT e FROM a.x LATERAL VIEW OUTER explode(xs) v AS e DISTRIBUTE BY e SORT BY e', ['a.x']],
  ["SELECT * FROM a.x PIVOT (sum(n) FOR k IN ('a' AS a, 'b'))", ['a.x']],
  ["SELECT * FROM a.x VERSION AS OF 12 JOIN a.y FOR TIMESTAMP AS OF '2026-01-01' USING (id)", ['a.x', 'a.y']],
  ["SELECT /*+ broadcast(t) */ * FROM VALUES (1, 'é😀') AS t(a, b), range(10), a.x GROUP BY ALL", ['a.x']],
])('finds the tables of %s', (sql, tables) => {
  expect(tablesOf(sql)).toEqual(tables);
});

test('finds the tables of a subquery in an expression', () => {
  expect(tablesOf('id IN (SELECT id FROM crm.customers)', 'expression')).toEqual(['crm.customers']);
});

test.each([
  'DROP TABLE a.x',
  'SELECT 1; SELECT 2',
  'WITH c AS (SELECT 1) INSERT INTO a.x SELECT * FROM c',
  'WITH c AS (SELECT 1) DELETE FROM a.x',
  'WITH c AS (SELECT 1) UPDATE a.x SET n = 1',
  'FROM a.x INSERT OVERWRITE TABLE a.y SELECT *',
  '-- nothing',
])('%s is not one read-only query', (sql) => {
  expect(analyzeSql(sql, 'query').fault?.kind).toBe('writes');
});

test.each(["SELECT * FROM IDENTIFIER('a' || '.x')", 'SELECT * FROM a.{{ secret:s/table }}'])(
  "%s doesn't say what it reads",
  (sql) => {
    expect(analyzeSql(sql, 'query').fault?.reason).toMatch(/known only when it runs/);
  },
);

test.each([
  ['operators', (n) => `SELECT ${Array(n).fill('f(a, b)').join(' + ')}`],
  ['conditions', (n) => `SELECT 1 WHERE ${Array(n).fill('a').join(' OR ')}`],
  ['pivots', (n) => `SELECT * FROM a.x${' PIVOT (sum(a) FOR b IN (1))'.repeat(n - 3)}`],
  ['unions', (n) => Array(n).fill('SELECT a, b FROM a.x').join(' UNION ALL ')],
  ['cases', (n) => `SELECT ${Array(n).fill('CASE WHEN a THEN b END').join(' + ')}`],
])('a chain of %s is checked up to the limit, and reported past it', (_, chain) => {
  expect(analyzeSql(chain(MAX_CHAIN - 2), 'query').fault).toBeUndefined();
  expect(analyzeSql(chain(1500), 'query').fault?.reason).toMatch(/too deeply/);
  expect(tablesOf('SELECT 1 FROM a.x')).toEqual(['a.x']);
});

test('a long CASE or a wide SELECT is no chain', () => {
  const branches = Array.from({ length: 1000 }, (_, n) => `WHEN a = ${n} THEN b + 1`).join(' ');
  expect(tablesOf(`SELECT CASE ${branches} END, ${Array(1000).fill('a + 1').join(', ')} FROM a.x`)).toEqual(['a.x']);
});

test('no text makes the check throw', () => {
  const piece = fc.constantFrom(...'SELECT FROM WITH AS TABLE a . , ( ) \' ` " \\ /* -- {{ }} 1 é INTERVAL'.split(' '));
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom('query', 'expression'), (pieces, form) => {
      expect(analyzeSql(pieces.join(' '), form).relations).toBeInstanceOf(Array);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  [`SELECT "a ""b""" FROM "db"."t$snapshots"`, 'SELECT `a "b"` FROM `db`.`t`.`snapshots`'],
  ["SELECT 'it''s \\d'", "SELECT 'it\\'s \\\\d'"],
  ['SELECT CAST(a AS varchar), approx_distinct(b)', 'SELECT CAST(a AS string), approx_count_distinct(b)'],
  ["SELECT date_diff('minute', a, b)", 'SELECT timestampdiff(minute, a, b)'],
])('spells the Athena query %s for Spark', (athena, spark) => {
  expect(athenaToSpark(athena)).toBe(spark);
});
