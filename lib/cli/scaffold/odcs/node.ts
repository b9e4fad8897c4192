import { type Data, type FieldPath, isMap, valueAt } from '../../../contract';

/** A place in an ODCS document. It remembers what was taken from it, so that all else can be reported. */
export class OdcsNode {
  constructor(
    public readonly value: Data | undefined,
    public readonly path: FieldPath = [],
    private readonly taken = new Set<string>(),
  ) {}

  public at(key: string | number): OdcsNode {
    return new OdcsNode(valueAt(this.value, [key]) ?? undefined, [...this.path, key], this.taken);
  }

  public items(key: string): OdcsNode[] {
    const list = this.at(key);
    return Array.isArray(list.value) ? list.value.map((_, index) => list.at(index)) : [];
  }

  /** The text of a single value, without taking it. */
  public peek(key: string): string | undefined {
    const { value } = this.at(key);
    return value === undefined || isMap(value) || Array.isArray(value) ? undefined : String(value);
  }

  public text(key: string): string | undefined {
    const text = this.peek(key);
    if (text !== undefined) this.at(key).take();
    return text;
  }

  public flag(key: string): boolean {
    return this.text(key) === 'true';
  }

  /** Marks all of it as carried over. */
  public take(): Data | undefined {
    this.taken.add(JSON.stringify(this.path));
    return this.value;
  }

  /** The largest parts from which nothing was taken. Those that are empty or switched off say nothing. */
  public leftOver(): FieldPath[] {
    const touched = new Set(
      [...this.taken]
        .map((id): FieldPath => JSON.parse(id))
        .flatMap((path) => path.map((_, end) => JSON.stringify(path.slice(0, end)))),
    );
    const walk = (node: OdcsNode): FieldPath[] => {
      const { value, path } = node;
      const id = JSON.stringify(path);
      const keys = Array.isArray(value) ? value.map((_, index) => index) : Object.keys(isMap(value) ? value : {});
      const isEmpty = isMap(value) || Array.isArray(value) ? keys.length === 0 : !value;
      if (isEmpty || this.taken.has(id)) return [];
      return touched.has(id) || path.at(-1) === 'quality' ? keys.flatMap((key) => walk(node.at(key))) : [path];
    };
    return walk(this);
  }
}
