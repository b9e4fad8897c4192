import { InvalidArgumentError, Option } from 'commander';

type CamelCase<Name> = Name extends `${infer Head}-${infer Tail}` ? `${Head}${Capitalize<CamelCase<Tail>>}` : Name;

/** The option that Commander makes of a flag: `--no-skip-archive` sets `skipArchive`. */
type NameOf<Usage> = Usage extends `${infer Bare} <${string}`
  ? NameOf<Bare>
  : Usage extends `--no-${infer Name}`
    ? CamelCase<Name>
    : Usage extends `--${infer Name}`
      ? CamelCase<Name>
      : never;

/** A flag that adds `Values` to its command's options. The member exists only for the type checker. */
export type Flag<Values> = Option & { readonly gives?: [Values] };

type Optional<Usage, Value> = Flag<{ [Name in NameOf<Usage>]?: Value }>;

export function flag<Usage extends string>(
  usage: Usage,
  description: string,
): Optional<Usage, Usage extends `${string}<${string}` ? string : boolean> {
  return new Option(usage, description);
}

/** A flag that no command reads: it restates a default, or stands for another flag. */
export function inertFlag(usage: string, description: string): Flag<unknown> {
  return new Option(usage, description);
}

function parsedFlag<Usage extends string, Value>(
  usage: Usage,
  description: string,
  parse: (text: string, earlier: Value) => Value,
): Optional<Usage, Value> {
  return new Option(usage, description).argParser(parse);
}

/** A repeatable flag that collects its values. */
export function listFlag<Usage extends string>(usage: Usage, description: string): Optional<Usage, string[]> {
  return parsedFlag(usage, `${description}; repeatable`, (value, earlier: string[] = []) => [...earlier, value]);
}

/** A repeatable `NAME=VALUE` flag that collects a map. `splitAt` finds the separating `=`. */
export function pairsFlag<Usage extends string>(
  usage: Usage,
  description: string,
  splitAt = (text: string) => text.indexOf('='),
): Optional<Usage, Record<string, string>> {
  return parsedFlag(usage, `${description}; repeatable`, (text, earlier: Record<string, string> = {}) => {
    const at = splitAt(text);
    if (at < 1) throw new InvalidArgumentError('Join the two parts with "=".');
    return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
  });
}

/** A number that is not negative. */
export function numberFlag<Usage extends string>(usage: Usage, description: string): Optional<Usage, number> {
  return parsedFlag(usage, description, (text) => {
    if (!/^(\d{1,9}(\.\d*)?|\.\d+)$/.test(text)) throw new InvalidArgumentError('Give a number, such as 2 or 0.5.');
    return Number(text);
  });
}

/** A whole number from 1. */
export function countFlag<Usage extends string>(usage: Usage, description: string): Optional<Usage, number> {
  return parsedFlag(usage, description, (text) => {
    if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 999999.');
    return Number(text);
  });
}

export function withDefault<Values>(optional: Flag<Values>, value: Values[keyof Values]): Flag<Required<Values>> {
  const option: Option = optional;
  return option.default(value);
}

export function mandatory<Values>(optional: Flag<Values>): Flag<Required<Values>> {
  const option: Option = optional;
  return option.makeOptionMandatory();
}
