import { type Conversion, JSON_TYPE, VALUE } from '../../../job-plan';
import type { ContractContext } from '../../contract-context';
import { identifier } from '../../sql/spark-sql';
import { separatorsOf, timeFormatOf } from '../formats';
import type { ScalarType, SparkType } from '../spark-types';
import { fieldNames, memberRule, openJson, otherSpelling } from './json';
import { booleanRules, decimalRules, floatRules, wholeRules, withSeparators } from './numbers';
import { plainJson } from './plain-json';
import { applied, bind, type Rules } from './sql';
import { binaryRules, stringRules } from './texts';
import { timeRules } from './times';

const BLANK = '^\\s*+\\z';
const BLANK_JSON = '^\\s*+(?:null\\s*+)?\\z';

/** What a column's text is: the value itself, a member that was taken out of JSON, or a whole JSON document. */
export type TextForm = 'plain' | 'member' | 'document';

/** The conversions of one step. Equal ones are listed once, so that a wide table's plan stays small. */
export class Conversions {
  public readonly list: Conversion[] = [];
  private readonly places = new Map<string, number>();

  constructor(private readonly context: ContractContext) {}

  /** Returns the place of the conversion to `type`, for the value at `path`: a column, then any fields within it. */
  public add(type: SparkType, path: readonly string[], form: TextForm | 'nested'): number {
    const conversion = type.kind === 'scalar' ? this.scalar(type, path, form) : this.container(type, path, form);
    const key = JSON.stringify(conversion);
    const place = this.places.get(key) ?? this.list.push(conversion) - 1;
    this.places.set(key, place);
    return place;
  }

  private container(
    type: Exclude<SparkType, ScalarType>,
    path: readonly string[],
    form: TextForm | 'nested',
  ): Conversion {
    const part = (inner: SparkType, ...name: string[]): number => this.add(inner, [...path, ...name], 'nested');
    const typed = ddl(type, ({ name }) => name);
    const hasPattern = (inner: readonly string[], time: 'date' | 'timestamp'): boolean =>
      timeFormatOf(this.context, [...path, ...inner], time).pattern !== undefined;
    const plain = form === 'nested' ? undefined : plainJson(type, typed, hasPattern);
    const nested = {
      type: typed,
      ...(plain && { plain }),
      blank: BLANK_JSON,
      ofTexts: ddl(type, () => 'string'),
      otherSpelling: otherSpelling(fieldNames(type)),
    };
    if (type.kind === 'array') return { kind: 'array', ...nested, element: part(type.element) };
    if (type.kind === 'map') return { kind: 'map', ...nested, key: part(type.key), value: part(type.value) };
    const fields = type.fields.map(({ name, type: inner }) => ({ name, conversion: part(inner, name) }));
    return { kind: 'struct', ...nested, fields };
  }

  private scalar(type: ScalarType, path: readonly string[], form: TextForm | 'nested'): Conversion {
    const sql = this.rules(type, path, form === 'member');
    if (form === 'nested') sql.json = memberRule(this.rules(type, path, true));
    if (form === 'document') {
      const rule = memberRule(this.rules(type, path, true));
      sql.string = bind('document', openJson().replace(JSON_TYPE, "'string'"), (member) => applied(rule, member));
    }
    return { kind: 'scalar', type: type.name, blank: form === 'document' ? BLANK_JSON : BLANK, sql };
  }

  private rules({ name, length }: ScalarType, path: readonly string[], inJson: boolean): Rules {
    if (name === 'string') return stringRules(length);
    if (name === 'binary') return binaryRules(inJson);
    if (name === 'boolean') return booleanRules();
    if (name === 'date' || name === 'timestamp' || name === 'timestamp_ntz') {
      return timeRules(name, timeFormatOf(this.context, path, name === 'date' ? 'date' : 'timestamp'));
    }
    const plain = numberRules(name);
    const separators = separatorsOf(this.context, path);
    return separators ? withSeparators(plain, separators) : plain;
  }
}

function ddl(type: SparkType, scalar: (type: ScalarType) => string): string {
  if (type.kind === 'scalar') return scalar(type);
  if (type.kind === 'array') return `array<${ddl(type.element, scalar)}>`;
  if (type.kind === 'map') return `map<${ddl(type.key, scalar)},${ddl(type.value, scalar)}>`;
  return `struct<${type.fields.map((field) => `${identifier(field.name)}:${ddl(field.type, scalar)}`).join()}>`;
}

function numberRules(name: string): Rules {
  if (name === 'float' || name === 'double') return floatRules(name);
  return name.startsWith('decimal') ? decimalRules(name) : { ...wholeRules(name), [name]: VALUE };
}
