/** A number as it was written. A JavaScript number would round `9007199254740993` and shorten `1.10`. */
export class Numeral {
  /** `text` follows JSON's grammar for numbers, so it is also a valid SQL literal. */
  constructor(public readonly text: string) {}

  public toString(): string {
    return this.text;
  }

  /** A number where that keeps the digits, and otherwise text. `toJsonText` always writes a number. */
  public toJSON(): number | string {
    return String(Number(this.text)) === this.text ? Number(this.text) : this.text;
  }
}

export type Scalar = string | boolean | Numeral;

/** Anything that a YAML or JSON file can hold. */
export type Data = Scalar | null | readonly Data[] | DataMap;

export interface DataMap {
  readonly [key: string]: Data;
}

/** Keys and list indexes, from the root of a file or a contract. */
export type FieldPath = readonly (string | number)[];

export function isMap(value: unknown): value is DataMap {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Numeral);
}

/** Whether JavaScript would list this key before the others, whatever order they were added in. */
export function isIndexLike(key: string): boolean {
  return /^(0|[1-9]\d*)$/.test(key);
}

/** Like `Object.fromEntries`, but keys such as `2024` stay in their place. Spreading the result loses that. */
export function orderedRecord<T>(entries: readonly (readonly [string, T])[]): Record<string, T> {
  const record = Object.fromEntries(entries);
  if (!entries.some(([key]) => isIndexLike(key))) return record;
  const keys = [...new Set(entries.map(([key]) => key))];
  return new Proxy(Object.freeze(record), { ownKeys: () => keys });
}

/** Orders the entries of a map by key, the same way in every locale. */
export const byKey = ([one]: readonly [string, unknown], [other]: readonly [string, unknown]): number =>
  one < other ? -1 : 1;

/** The value at a path, if there is one. */
export function valueAt(root: unknown, path: FieldPath): Data | undefined {
  let value = root;
  for (const key of path) {
    if (!(isMap(value) || Array.isArray(value)) || !Object.hasOwn(value, key)) return undefined;
    value = (value as DataMap)[key];
  }
  return value as Data | undefined;
}

/** A copy of `root` with the value at a path replaced, or removed if `value` is undefined. Missing maps are created. */
export function withValue(root: Data | undefined, path: FieldPath, value: Data | undefined): Data | undefined {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  const child = withValue(valueAt(root, [key]), rest, value);
  if (Array.isArray(root) && typeof key === 'number')
    return root.toSpliced(key, 1, ...(child === undefined ? [] : [child]));
  const entries = isMap(root) ? Object.entries(root) : [];
  return orderedRecord(
    child === undefined ? entries.filter(([name]) => name !== key) : [...entries, [String(key), child]],
  );
}

/** `over` on top of `under`: maps merge, while lists and scalars replace. */
export function deepMerge(under: Data | undefined, over: Data): Data {
  if (!isMap(under) || !isMap(over)) return over;
  const merged = Object.entries(over).map(([key, value]) => [key, deepMerge(valueAt(under, [key]), value)] as const);
  return orderedRecord([...Object.entries(under), ...merged]);
}

/** Compact JSON in which every number has the digits that it was written with. */
export function toJsonText(value: unknown): string {
  if (value instanceof Numeral) return value.text;
  if (Array.isArray(value)) return `[${value.map(toJsonText).join(',')}]`;
  if (!isMap(value)) return JSON.stringify(value ?? null);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${toJsonText(member)}`).join(',')}}`;
}

/** A path as messages show it: `quality_rules.expressions[0].name`. */
export function formatPath(path: FieldPath): string {
  return path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index === 0 ? key : `.${key}`)).join('');
}
