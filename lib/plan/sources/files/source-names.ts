import type { Contract } from '../../../contract';
import { deleteCondition } from '../../job/deletes';
import { CONTROL_NAMES } from '../../job/reserved-columns';
import { nameOf, tokenize } from '../../sql/tokens';

const lower = (name: string): string => name.toLowerCase();
const rootOf = (path: string): string => path.split('.')[0] ?? path;

/** The words of an expression that are not functions. */
function wordsIn(sql: string): string[] {
  return tokenize(sql)
    .filter(({ kind }, index, all) => (kind === 'word' || kind === 'quoted') && all[index + 1]?.text !== '(')
    .map(nameOf);
}

/** Traces the names in a contract back to the columns of its files. A nested field's name has dots. */
export class SourceNames {
  /** Each name that `column_mapping` speaks of, in lower case, with the one under which its column is read. */
  public readonly aliases = new Map<string, string>();
  /** By the lower-case name that `shape` gives: the path that it copies, or nothing if it computes the values. */
  private readonly shaped = new Map<string, string | undefined>();

  /** `stated` are the columns that are named before `column_mapping` applies. */
  constructor(
    private readonly contract: Contract,
    private readonly stated: readonly string[],
  ) {
    const mapping = Object.entries(contract.column_mapping);
    for (const [, to] of mapping) {
      const group = [...mapping.filter((pair) => lower(pair[1]) === lower(to)).map(([from]) => from), to];
      const chosen = stated.find((name) => group.map(lower).includes(lower(name))) ?? group[0] ?? to;
      for (const name of group) this.aliases.set(lower(name), chosen);
    }
    const { shape } = contract;
    for (const [path, alias] of this.reshaped()) this.shaped.set(lower(alias), path === alias ? path : undefined);
    for (const { alias } of shape?.zip_arrays ?? []) this.shaped.set(lower(alias), undefined);
    for (const [path, { alias, expression }] of Object.entries(shape?.columns ?? {})) {
      const computed = expression !== undefined || this.isComputed(rootOf(path));
      this.shaped.set(lower(alias ?? path.replaceAll('.', '_')), computed ? undefined : path);
    }
  }

  /** For a name as `shape` sees it. */
  public beforeMapping(path: string): string {
    const root = rootOf(path);
    return (this.aliases.get(lower(root)) ?? root) + path.slice(root.length);
  }

  /** For a name as the steps after `shape` see it. Empty for a column that the contract makes. */
  public beforeShape(name: string): string[] {
    const { cast, standardize } = this.contract.transform;
    const typed = Object.keys({ ...cast, ...standardize }).map(lower);
    const made = [...this.derived(), ...CONTROL_NAMES].map(lower);
    return made.includes(lower(name)) && !typed.includes(lower(name)) ? [] : this.throughShape(name);
  }

  /** The columns that the last steps of preparation compute. */
  public derived(): string[] {
    const { derive, composite_keys: keys } = this.contract.transform;
    return Object.keys({ ...derive, ...keys });
  }

  /** The paths that `shape` reads from the source. */
  public shapeInputs(): string[] {
    const { shape } = this.contract;
    const copied = Object.entries(shape?.columns ?? {}).flatMap(([path, { expression }]) => (expression ? [] : path));
    const zipped = (shape?.zip_arrays ?? []).flatMap(({ columns }) => Object.keys(columns));
    return [...this.reshaped().map(([path]) => path), ...zipped, ...copied]
      .filter((path) => !this.isComputed(rootOf(path)))
      .map((path) => this.beforeMapping(path));
  }

  /** The columns that the contract can't do without. */
  public needed(): string[] {
    const { contract } = this;
    const { transform, quality_rules: rules } = contract;
    const later = [
      ...Object.keys({ ...transform.cast, ...transform.standardize }),
      ...Object.values(transform.composite_keys ?? {}).flat(),
      ...(transform.deduplicate?.keys ?? []),
      ...(contract.extensions.aws.changes?.sequence_by ?? []),
      ...(contract.extensions.aws.changes?.sequence_by ?? []),
      ...[contract.merge_keys, contract.hash_keys, contract.scd2_change_columns, contract.watermark_columns].flat(),
      ...[rules.required_columns, rules.not_null, rules.unique_key].flat(),
      ...Object.keys({ ...rules.accepted_values, ...rules.max_null_ratio }),
      ...[contract.scd2_sequence_by ?? [], contract.scd2_effective_from_column ?? []].flat(),
    ];
    const paths = [...this.shapeInputs(), ...later.flatMap((name) => this.beforeShape(name))];
    return [...this.stated, ...this.aliases.values(), ...paths.map(rootOf)];
  }

  /** The words of the contract's expressions, some of which name columns of the source. */
  public inExpressions(): string[] {
    const { transform, filter_expression: filter, quality_rules: rules, extensions } = this.contract;
    const later = [
      ...Object.values(transform.derive),
      ...rules.expressions.map(({ expression }) => expression),
      ...[filter, extensions.aws.changes?.delete_when].flatMap((sql) => sql || []),
      deleteCondition(this.contract)?.text ?? '',
    ];
    return [...this.inShapeExpressions(), ...later.flatMap(wordsIn).flatMap((name) => this.throughShape(name))];
  }

  /** Whether a step before the casts looks inside the column, which then can't be read as JSON text. */
  public isTakenApart(path: string): boolean {
    const { shape } = this.contract;
    if (shape?.flatten?.enabled) return true;
    const arrays = [
      ...(shape?.arrays ?? []).map((step) => step.path),
      ...(shape?.zip_arrays ?? []).flatMap(({ columns }) => Object.keys(columns)),
    ];
    const inside = (other: string): boolean => lower(other).startsWith(`${lower(path)}.`);
    return (
      this.shapeInputs().some(inside) ||
      arrays.some((other) => lower(this.beforeMapping(other)) === lower(path)) ||
      this.inShapeExpressions()
        .map(lower)
        .includes(lower(rootOf(path)))
    );
  }

  /** The table's name for each source path that is renamed, or null for one whose values are computed anew. */
  public storedAs(): Record<string, string | null> {
    const { transform, shape, column_mapping: mapping } = this.contract;
    const projected = Object.entries(shape?.columns ?? {}).map(([path, { alias, cast, expression }]) => ({
      path,
      name: alias ?? path.replaceAll('.', '_'),
      computed: (cast ?? expression) !== undefined,
    }));
    const computed = [
      ...Object.keys({ ...transform.cast, ...transform.derive, ...transform.composite_keys }),
      ...this.reshaped().map(([, alias]) => alias),
      ...projected.filter((column) => column.computed).map(({ name }) => name),
    ].map(lower);
    const renamed = [
      ...Object.values(mapping).map((name) => ({ path: name, name })),
      ...projected.filter((column) => !column.computed),
    ];
    return Object.fromEntries([
      ...computed.map((name) => [name, null]),
      ...renamed.map(({ path, name }) => [
        lower(this.beforeMapping(path)),
        computed.includes(lower(name)) ? null : name,
      ]),
    ]);
  }

  private throughShape(name: string): string[] {
    const projects = Object.keys(this.contract.shape?.columns ?? {}).length > 0;
    const path = this.shaped.has(lower(name)) || projects ? this.shaped.get(lower(name)) : name;
    return path === undefined ? [] : [this.beforeMapping(path)];
  }

  private inShapeExpressions(): string[] {
    return Object.values(this.contract.shape?.columns ?? {})
      .flatMap(({ expression }) => wordsIn(expression ?? ''))
      .filter((name) => !this.isComputed(name))
      .map((name) => this.beforeMapping(name));
  }

  /** Whether `shape` makes a column of this name before it projects. */
  private isComputed(name: string): boolean {
    const zipped = (this.contract.shape?.zip_arrays ?? []).map(({ alias }) => alias);
    const aliases = this.reshaped().flatMap(([path, alias]) => (path === alias ? [] : alias));
    return [...zipped, ...aliases].map(lower).includes(lower(name));
  }

  /** The paths that `parse_json` and `arrays` read, each with the column that it becomes. */
  private reshaped(): (readonly [string, string])[] {
    const { shape } = this.contract;
    const steps = [
      ...(shape?.parse_json ?? []).map(({ column, alias }) => ({ path: column, alias })),
      ...(shape?.arrays ?? []).filter(({ mode }) => mode !== 'keep'),
    ];
    return steps.map(({ path, alias }) => [path, alias ?? path.replaceAll('.', '_')] as const);
  }
}
