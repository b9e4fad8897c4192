import { type Data, isMap } from '../../../contract';
import { identifier, literal } from '../../../plan/sql/spark-sql';
import { freshName, sqlName } from '../imported';
import type { OdcsNode } from './node';

const COMPARISONS = { minimum: '>=', maximum: '<=', exclusiveMinimum: '>', exclusiveMaximum: '<' };
const NUMBER = /^-?\d+(\.\d+)?([eE][-+]?\d+)?$/;
const isNumeric = (type: string): boolean => /^(int|bigint|float|double|decimal)/.test(type);

/** The `quality_rules` that one table's constraints and library rules come to. */
export class Rules {
  private readonly notNull = new Set<string>();
  private uniqueKey: readonly string[] = [];
  private minRows?: number;
  private readonly accepted = new Map<string, Data[]>();
  private readonly expressions: object[] = [];
  private readonly names = new Set<string>();

  constructor(private readonly keys: readonly string[]) {}

  public fields(): object {
    const accepted_values = Object.fromEntries(this.accepted);
    const not_null = [...this.notNull].filter((name) => !this.keys.includes(name));
    return {
      not_null,
      unique_key: this.uniqueKey,
      accepted_values,
      min_rows: this.minRows,
      expressions: this.expressions,
    };
  }

  public addColumn(property: OdcsNode, name: string, type: string): void {
    if (property.flag('required')) this.notNull.add(name);
    if (property.peek('unique') === 'true' && this.addUnique([name])) property.text('unique');
    const values = property.items('enum').map((item) => (isMap(item.value) ? item.at('value') : item).take() ?? null);
    if (values.length > 0) this.accepted.set(name, values);
    this.addOptions(property.at('logicalTypeOptions'), name, type);
    for (const rule of property.items('quality')) if (this.addColumnRule(rule, name)) rule.take();
  }

  public addTable(object: OdcsNode): void {
    for (const rule of object.items('quality')) {
      const metric = metricOf(rule);
      const least = Number(rule.peek('mustBeGreaterOrEqualTo') ?? Number(rule.peek('mustBeGreaterThan')) + 1);
      const columns = rule
        .at('arguments')
        .items('properties')
        .map(({ value }) => String(value));
      if (isWarning(rule)) continue;
      if (metric === 'rowCount' && Number.isInteger(least) && least > 0 && operatorsOf(rule).length === 1) {
        this.minRows = Math.max(least, this.minRows ?? 0);
        rule.take();
      } else if (/^duplicate/.test(metric) && allowsNone(rule) && columns.length > 0 && this.addUnique(columns)) {
        rule.take();
      }
    }
  }

  /** A contract has one unique key beside its merge keys. */
  private addUnique(columns: readonly string[]): boolean {
    if (String(columns) === String(this.keys)) return true;
    if (this.uniqueKey.length === 0) this.uniqueKey = columns;
    return String(columns) === String(this.uniqueKey);
  }

  /** NULL passes, as it does in the standard unless the property is required. */
  private addExpression(name: string, what: string, test: string, warns = false): void {
    const expression = what === 'not_null' ? test : `${quoted(name)} IS NULL OR ${test}`;
    const severity = warns ? 'warn' : undefined;
    this.expressions.push({ name: freshName(`${name}_${what}`, this.names), expression, severity });
  }

  private addOptions(options: OdcsNode, name: string, type: string): void {
    const column = quoted(name);
    const add = (key: string, applies: boolean, valid: RegExp, test: (value: string) => string): void => {
      const value = options.peek(key) ?? '';
      if (!applies || !valid.test(value)) return;
      options.text(key);
      this.addExpression(name, key.replace(/[A-Z]/, '_$&'), test(value));
    };
    for (const [key, stated] of Object.entries(COMPARISONS)) {
      // Until version 3.1, `exclusiveMinimum` was a switch on `minimum`.
      const exclusive = `exclusive${key.replace(/^m/, 'M')}`;
      const sign = options.peek(exclusive) === 'true' && options.flag(exclusive) ? stated.replace('=', '') : stated;
      add(key, isNumeric(type), NUMBER, (value) => `${column} ${sign} ${value}`);
      add(
        key,
        /^(date|timestamp)$/.test(type),
        /^\d{4}-\d\d-\d\d/,
        (value) => `${column} ${sign} CAST(${literal(value)} AS ${type})`,
      );
    }
    const [isText, isArray] = [type === 'string', type.startsWith('array')];
    add('multipleOf', isNumeric(type), /^[1-9]\d*$/, (value) => `${column} % ${value} = 0`);
    add('minLength', isText, NUMBER, (value) => `length(${column}) >= ${value}`);
    add('maxLength', isText, NUMBER, (value) => `length(${column}) <= ${value}`);
    add('pattern', isText, /./, (value) => `${column} RLIKE ${literal(value)}`);
    add('minItems', isArray, NUMBER, (value) => `size(${column}) >= ${value}`);
    add('maxItems', isArray, NUMBER, (value) => `size(${column}) <= ${value}`);
    add('dimensions', isArray, NUMBER, (value) => `size(${column}) = ${value}`);
    add('uniqueItems', isArray, /^true$/, () => `size(array_distinct(${column})) = size(${column})`);
  }

  /** Whether the rule carries over. Only one that allows no bad row does, since a row is judged on its own. */
  private addColumnRule(rule: OdcsNode, name: string): boolean {
    const [metric, warns, column] = [metricOf(rule), isWarning(rule), quoted(name)];
    const stated = rule.at('arguments');
    const values = [...stated.items('validValues'), ...rule.items('validValues')].map(({ value }) => value ?? null);
    const pattern = stated.peek('pattern');
    if (!allowsNone(rule)) return false;
    if (/^duplicate/.test(metric)) return !warns && this.addUnique([name]);
    if (metric === 'nullValues' || metric === 'nullCheck') {
      if (warns) this.addExpression(name, 'not_null', `${column} IS NOT NULL`, true);
      else this.notNull.add(name);
      return true;
    }
    if (!/^(in)?validValues$/.test(metric) || (values.length === 0 && pattern === undefined)) return false;
    const listed = values.filter((value) => value !== null).map((value) => literal(String(value)));
    if (pattern !== undefined) this.addExpression(name, 'pattern', `${column} RLIKE ${literal(pattern)}`, warns);
    if (listed.length > 0 && (warns || this.accepted.has(name))) {
      this.addExpression(name, 'valid_values', `${column} IN (${listed.join(', ')})`, warns);
    } else if (listed.length > 0) this.accepted.set(name, values);
    return true;
  }
}

/** A name that is a keyword must be quoted for the planner's parser, and quoting all would be hard to read. */
const quoted = (name: string): string => (name.includes('_') ? sqlName(name) : identifier(name));

const metricOf = (rule: OdcsNode): string =>
  (rule.peek('type') ?? 'library') === 'library' ? (rule.peek('metric') ?? rule.peek('rule') ?? '') : '';

const isWarning = (rule: OdcsNode): boolean => /^(warn|info)/i.test(rule.peek('severity') ?? '');

const operatorsOf = ({ value }: OdcsNode): string[] => Object.keys(value ?? {}).filter((key) => key.startsWith('must'));

function allowsNone(rule: OdcsNode): boolean {
  return operatorsOf(rule).every((key) => /^mustBe(LessOrEqualTo)?$/.test(key) && Number(rule.peek(key)) === 0);
}
