/** What the SQL of a conversion calls the value that it converts. The runner puts the real one in its place. */
export const VALUE = '__cf_value';

/** Stands for the type, as a string literal, that the runner has `ConvertStep.openJson` read. */
export const JSON_TYPE = '__cf_type';

/**
 * Spark's parser passes a fraction through a double. So before it runs, each one is put in quotes behind this mark,
 * which is taken off again when the member is converted.
 */
export const NUMBER_MARK = '__cf_number:';

const STRING = `"(?:[^"\\\\]++|\\\\.)*+"|'(?:[^'\\\\]++|\\\\.)*+'`;
const FRACTION = 'NaN|-?Infinity|-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?+(?:[eE][+-]?\\d++)?+';

/** Finds the next fraction outside a string as group 2, with all before it as group 1. */
export const UP_TO_FRACTION = `\\G((?:[^"'\\dNI-]++|${STRING}|-?\\d++(?![.eE]))*+)(${FRACTION})`;

export interface Converted {
  /** The Spark type of the result. */
  readonly type: string;
  /** Matches the text that stands for NULL. */
  readonly blank: string;
}

/** Each piece of SQL gives NULL for a value that doesn't fit. One that is `VALUE` alone cannot fail. */
export interface ScalarConversion extends Converted {
  readonly kind: 'scalar';
  /**
   * SQL for each source type, under Spark's name for it. `json` is for a member of an opened JSON value. A value of a
   * type without SQL is made text, and then goes through `other`, or else `string`.
   */
  readonly sql: Readonly<Record<string, string>>;
}

/** In these, a number is a place in `ConvertStep.conversions`. */
export interface NestedConversion extends Converted {
  /** The type with text in place of each scalar, as which JSON is read before its members are converted. */
  readonly ofTexts: string;
  /** Matches JSON in which a declared field may be spelled another way, which Spark's parser would pass over. */
  readonly otherSpelling: string;
  /** SQL that converts plainly written JSON in one parse, and is NULL for any other. */
  readonly plain?: string;
}

export interface ArrayConversion extends NestedConversion {
  readonly kind: 'array';
  readonly element: number;
}

export interface MapConversion extends NestedConversion {
  readonly kind: 'map';
  readonly key: number;
  readonly value: number;
}

export interface StructConversion extends NestedConversion {
  readonly kind: 'struct';
  readonly fields: readonly { readonly name: string; readonly conversion: number }[];
}

export type Conversion = ScalarConversion | ArrayConversion | MapConversion | StructConversion;

export interface ConvertedColumn {
  /** The column that is added or replaced. */
  readonly name: string;
  /** The value to convert. */
  readonly sql: string;
  readonly conversion: number;
  /** The row's fault if the value, or any part of it, doesn't fit. */
  readonly fault: { readonly rule: string; readonly column: string; readonly reason: string };
}

/** Gives values their declared types. The runner picks the SQL that suits the type which each value has. */
export interface ConvertStep {
  readonly op: 'convert';
  readonly field: string;
  readonly columns: readonly ConvertedColumn[];
  readonly conversions: readonly Conversion[];
  /** SQL for the text of a value of each source type, with `other` for the rest. */
  readonly asText: Readonly<Record<string, string>>;
  /** SQL that reads JSON text as `JSON_TYPE`, with its scalars as marked text. It is NULL for any other text. */
  readonly openJson: string;
}
