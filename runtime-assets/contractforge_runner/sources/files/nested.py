"""SQL that reaches into structs, arrays and maps."""

from collections.abc import Callable, Iterator, Sequence

from pyspark.sql.types import ArrayType, DataType, MapType, NullType, StructField, StructType

from ...engine.columns import literal, quoted

# Makes a value's SQL into that of another.
Change = Callable[[str], str]


def ddl(kind: DataType) -> str:
    """`simpleString` doesn't quote names."""
    if isinstance(kind, StructType):
        return f"STRUCT<{', '.join(f'{quoted(field.name)}: {ddl(field.dataType)}' for field in kind)}>"
    if isinstance(kind, ArrayType):
        return f"ARRAY<{ddl(kind.elementType)}>"
    if isinstance(kind, MapType):
        return f"MAP<{ddl(kind.keyType)}, {ddl(kind.valueType)}>"
    return kind.simpleString()


def null_of(kind: DataType) -> str:
    return f"CAST(NULL AS {ddl(kind)})"


def struct_of(types: dict[str, DataType]) -> StructType:
    return StructType([StructField(name, kind) for name, kind in types.items()])


def field_type(kind: DataType | None, name: str) -> DataType | None:
    """The type of a struct's field, in any case."""
    fields = kind.fields if isinstance(kind, StructType) else []
    return next((field.dataType for field in fields if field.name.lower() == name.lower()), None)


def leaves(kind: DataType) -> Iterator[DataType]:
    if isinstance(kind, StructType):
        for field in kind:
            yield from leaves(field.dataType)
    elif isinstance(kind, ArrayType):
        yield from leaves(kind.elementType)
    elif isinstance(kind, MapType):
        yield from leaves(kind.keyType)
        yield from leaves(kind.valueType)
    else:
        yield kind


def with_leaves(kind: DataType, types: Iterator[DataType]) -> DataType:
    """The same nesting, with the next of `types` in place of each leaf. Everything in it is nullable."""
    if isinstance(kind, StructType):
        return StructType([StructField(field.name, with_leaves(field.dataType, types)) for field in kind])
    if isinstance(kind, ArrayType):
        return ArrayType(with_leaves(kind.elementType, types))
    if isinstance(kind, MapType):
        return MapType(with_leaves(kind.keyType, types), with_leaves(kind.valueType, types))
    return next(types)


def without_void(kind: DataType) -> DataType:
    """Leaves out the parts whose type nothing has told. If that is all of it, it is void itself."""
    if isinstance(kind, StructType):
        parts = {field.name: without_void(field.dataType) for field in kind}
        typed = {name: part for name, part in parts.items() if part != NullType()}
        return struct_of(typed) if typed else NullType()
    if isinstance(kind, ArrayType):
        element = without_void(kind.elementType)
        return element if element == NullType() else ArrayType(element)
    return kind


def change_leaves(sql: str, kind: DataType, changes: Iterator[Change | None], depth: int = 0) -> str:
    """Applies the next of `changes` to each leaf."""
    item, key = f"__cf_item{depth}", f"__cf_key{depth}"
    if isinstance(kind, StructType):
        before = [f"{sql}.{quoted(field.name)}" for field in kind]
        after = [change_leaves(part, field.dataType, changes, depth) for part, field in zip(before, kind, strict=True)]
        return sql if after == before else named_struct(sql, kind.names, after)
    if isinstance(kind, ArrayType):
        element = change_leaves(item, kind.elementType, changes, depth + 1)
        return sql if element == item else f"transform({sql}, {item} -> {element})"
    if isinstance(kind, MapType):
        for function, part, part_type in (("keys", key, kind.keyType), ("values", item, kind.valueType)):
            if (changed := change_leaves(part, part_type, changes, depth + 1)) != part:
                sql = f"transform_{function}({sql}, ({key}, {item}) -> {changed})"
        return sql
    change = next(changes)
    return change(sql) if change else sql


def named_struct(original: str, names: Sequence[str], values: Sequence[str]) -> str:
    """NULL where the original is."""
    members = ", ".join(f"{literal(name)}, {value}" for name, value in zip(names, values, strict=True))
    return f"CASE WHEN {original} IS NOT NULL THEN named_struct({members}) END"
