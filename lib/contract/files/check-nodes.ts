import { isAlias, isCollection, isMap, isScalar, isSeq, type Node, type ParsedNode, type YAMLMap } from 'yaml';
import { LOAD_FINDINGS } from '../problem';
import { LIMITS, VALUE_WEIGHT } from './limits';
import { type SyntaxFault, tooDeep } from './syntax-fault';

const CORE_TAGS = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|timestamp)$/;

/** How deep and how large a node is once its aliases are followed. */
interface Extent {
  readonly depth: number;
  readonly weight: number;
}

const NOTHING: Extent = { depth: 0, weight: VALUE_WEIGHT };

/** Finds what YAML allows and a contract doesn't: mistakes that parse, and aliases past the limits. */
export function checkNodes(root: ParsedNode): SyntaxFault[] {
  const faults: SyntaxFault[] = [];
  const anchors = new Map<string, { node: Node; extent: Extent }>();
  const aliased = { count: 0, weight: 0 };
  let exceeded: SyntaxFault | undefined;
  const refuse = ({ range }: Node, message: string, fix: string, kind = LOAD_FINDINGS.syntax): void => {
    faults.push({ kind, offset: range?.[0] ?? 0, message, fix });
  };

  function measure(node: ParsedNode | null, level: number): Extent {
    if (!node || exceeded) return NOTHING;
    if (node.tag !== undefined && !CORE_TAGS.test(node.tag)) {
      refuse(node, "A value starts with '!', which YAML reads as a tag.", 'Put it in quotes, or remove the tag.');
    }
    // Known only afterwards, so that an alias within its own anchor is unknown instead of endless.
    if (node.anchor !== undefined) anchors.delete(node.anchor);
    const extent = level > LIMITS.depth ? NOTHING : extentOf(node, level);
    if (level + extent.depth > LIMITS.depth) exceeded ??= tooDeep(node.range[0]);
    if (node.anchor !== undefined) anchors.set(node.anchor, { node, extent });
    if (isMap(node)) checkKeys(node);
    return extent;
  }

  function extentOf(node: ParsedNode, level: number): Extent {
    if (isScalar(node)) return { depth: 0, weight: VALUE_WEIGHT + node.source.length };
    if (isAlias(node)) return follow(node, node.source);
    let { depth, weight } = NOTHING;
    for (const child of isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : node.items) {
      const inner = measure(child, level + 1);
      depth = Math.max(depth, inner.depth + 1);
      weight += inner.weight;
    }
    return { depth, weight };
  }

  function follow(alias: ParsedNode, name: string): Extent {
    const extent = anchors.get(name)?.extent;
    if (!extent) {
      const fix = 'Define the anchor, or put the value in quotes.';
      refuse(alias, "A value starts with '*', but no anchor of that name ends above it.", fix);
      return NOTHING;
    }
    aliased.weight += extent.weight;
    if (++aliased.count > LIMITS.aliases || aliased.weight > LIMITS.expansion) {
      const message = `Aliases add more than ${LIMITS.expansion / 2 ** 20} MiB to the file, or number over ${LIMITS.aliases}.`;
      exceeded = { kind: LOAD_FINDINGS.limitExceeded, offset: alias.range[0], message, fix: 'Use fewer aliases.' };
    }
    return extent;
  }

  function checkKeys({ items }: YAMLMap.Parsed): void {
    const stated = new Set<string>();
    for (const { key, value } of items) {
      if (!isScalar(key)) continue;
      const name = key.source;
      if (!value && name.split(')').length > name.split('(').length) {
        const message = "Within { }, a comma ends a value, so the text up to this ')' is read as a key.";
        refuse(key, message, 'Put the whole value in quotes, as in "DECIMAL(12,2)".');
      } else if (name === '<<' && key.type === 'PLAIN') {
        const merged = target(value);
        const all = isCollection(merged) && (isSeq(merged) ? merged.items.map(target) : [merged]).every(isMap);
        if (!all) refuse(key, "'<<' merges maps only.", 'Give it an alias of a map, or a list of them.');
      } else if (stated.has(name)) {
        refuse(key, `The key '${name}' is repeated.`, 'Keep one of them.', LOAD_FINDINGS.duplicateKey);
      }
      stated.add(name);
    }
  }

  function target(node: unknown): unknown {
    return isAlias(node) ? anchors.get(node.source)?.node : node;
  }

  measure(root, 0);
  return exceeded ? [exceeded] : faults;
}
