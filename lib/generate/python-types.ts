import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Module, parseSync, type TsInterfaceDeclaration, type TsType, type TsTypeElement } from '@swc/core';
import * as compiled from '../job-plan';
import { PACKAGE_ROOT } from '../package-root';

const SOURCE = 'lib/job-plan';
const TARGET = 'runtime-assets/contractforge_runner/plan';
const VALUES: Readonly<Record<string, unknown>> = compiled;
const KEYWORDS: Readonly<Record<string, string>> = { string: 'str', boolean: 'bool', null: 'None', unknown: 'Any' };
/** TypeScript has one kind of number. A member is an `int` in Python unless its name ends like this. */
const FRACTIONAL = /(Ratio|Seconds|Days)$/;

const declarationsOf = ({ body }: Module) =>
  body.flatMap((item) => (item.type === 'ExportDeclaration' ? item.declaration : []));
const snakeCase = (file: string): string => file.replace(/^\.\/|\.ts$/g, '').replaceAll('-', '_');

/** A Python module for each file of `lib/job-plan`, with its interfaces, type aliases and constants. */
export function pythonModules(): Record<string, string> {
  const modules = readdirSync(join(PACKAGE_ROOT, SOURCE))
    .filter((file) => file !== 'index.ts')
    .map((file) => ({
      file,
      tree: parseSync(readFileSync(join(PACKAGE_ROOT, SOURCE, file), 'utf8'), { syntax: 'typescript' }),
    }));
  const known = new Map<string, Declared>();
  for (const { file, tree } of modules) {
    for (const each of declarationsOf(tree)) {
      if (each.type === 'TsInterfaceDeclaration') known.set(each.id.value, { module: snakeCase(file), body: each });
      if (each.type === 'TsTypeAliasDeclaration') known.set(each.id.value, { module: snakeCase(file) });
    }
  }
  return Object.fromEntries(
    modules.map(({ file, tree }) => [`${TARGET}/${snakeCase(file)}.py`, new ModuleWriter(file, known).write(tree)]),
  );
}

interface Declared {
  readonly module: string;
  readonly body?: TsInterfaceDeclaration;
}

class ModuleWriter {
  private readonly imports = new Set<string>();
  private readonly blocks: string[] = [];

  constructor(
    private readonly file: string,
    private readonly known: ReadonlyMap<string, Declared>,
  ) {}

  public write(tree: Module): string {
    for (const each of declarationsOf(tree)) {
      if (each.type === 'TsInterfaceDeclaration') this.typedDict(each.id.value, this.membersOf(each));
      if (each.type === 'TsTypeAliasDeclaration')
        this.blocks.push(`${each.id.value} = ${this.type(each.typeAnnotation, each.id.value)}`);
      if (each.type !== 'VariableDeclaration') continue;
      for (const { id } of each.declarations) {
        if (id.type !== 'Identifier') continue;
        const stated = 'typeAnnotation' in id && id.typeAnnotation;
        const type = stated ? `[${this.type(stated.typeAnnotation, id.value)}]` : '';
        this.blocks.push(`${id.value}: Final${type} = ${value(VALUES[id.value])}`);
      }
    }
    const head = [
      `"""Generated from ${SOURCE}/${this.file} by \`npm run generate\`. That file explains each field."""\n`,
      '# fmt: off\n# ruff: noqa',
      'from collections.abc import Mapping, Sequence',
      'from typing import Any, Final, Literal, NotRequired, TypedDict, final',
      ...[...this.imports].sort(),
    ];
    return `${[head.join('\n'), ...this.blocks].join('\n\n\n')}\n`;
  }

  /** Inherited members are written out, since only a final class lets mypy tell the members of a union by their keys. */
  private membersOf({ extends: bases, body }: TsInterfaceDeclaration): TsTypeElement[] {
    const inherited = bases.flatMap(({ expression }) => {
      const base = expression.type === 'Identifier' && this.known.get(expression.value)?.body;
      return base ? this.membersOf(base) : this.refuse('a base that is no interface');
    });
    return [...inherited, ...body.body];
  }

  private typedDict(name: string, members: readonly TsTypeElement[]): string {
    const lines = members.map((member) => {
      if (member.type !== 'TsPropertySignature' || member.key.type !== 'Identifier' || !member.typeAnnotation) {
        return this.refuse(`a member of ${name} that is no plain property`);
      }
      const key = member.key.value;
      const type = this.type(
        member.typeAnnotation.typeAnnotation,
        name + key.replace(/^./, (first) => first.toUpperCase()),
      );
      return `    ${key}: ${member.optional ? `NotRequired[${type}]` : type}`;
    });
    this.blocks.push([`@final\nclass ${name}(TypedDict):`, ...lines].join('\n'));
    return name;
  }

  /** `name` is what an object type without a name of its own is called. */
  private type(node: TsType, name: string): string {
    const inner = (each: TsType): string => this.type(each, name);
    switch (node.type) {
      case 'TsKeywordType':
        if (node.kind === 'number') return FRACTIONAL.test(name) ? 'float' : 'int';
        return KEYWORDS[node.kind] ?? this.refuse(node.kind);
      case 'TsLiteralType':
        return `Literal[${'value' in node.literal ? value(node.literal.value) : this.refuse('a template type')}]`;
      case 'TsTypeQuery':
        return `Literal[${node.exprName.type === 'Identifier' ? value(VALUES[node.exprName.value]) : this.refuse('typeof')}]`;
      case 'TsTypeOperator':
      case 'TsParenthesizedType':
        return inner(node.typeAnnotation);
      case 'TsArrayType':
        return `Sequence[${inner(node.elemType)}]`;
      case 'TsTupleType':
        return `tuple[${node.elemTypes.map(({ ty }) => inner(ty)).join(', ')}]`;
      case 'TsUnionType':
        return node.types.map(inner).join(' | ').replaceAll('] | Literal[', ', ');
      case 'TsTypeLiteral':
        return this.typedDict(name, node.members);
      case 'TsTypeReference':
        return this.reference(
          node.typeName.type === 'Identifier' ? node.typeName.value : '',
          node.typeParams?.params.map(inner),
        );
      default:
        return this.refuse(node.type);
    }
  }

  private reference(name: string, parameters: readonly string[] = []): string {
    if (name === 'Readonly') return parameters.join();
    if (name === 'Record') return `Mapping[${parameters.join(', ')}]`;
    const { module } = this.known.get(name) ?? this.refuse(`the type ${name}`);
    if (module !== snakeCase(this.file)) this.imports.add(`from .${module} import ${name}`);
    return name;
  }

  private refuse(what: string): never {
    throw new Error(
      `${SOURCE}/${this.file} has ${what}, which has no form in Python. Use plain interfaces and unions.`,
    );
  }
}

function value(data: unknown): string {
  if (typeof data === 'boolean') return data ? 'True' : 'False';
  if (Array.isArray(data)) return `[${data.map(value).join(', ')}]`;
  if (data === null) return 'None';
  if (typeof data !== 'object') return JSON.stringify(data);
  return `{${Object.entries(data)
    .map(([key, member]) => `${value(key)}: ${value(member)}`)
    .join(', ')}}`;
}
