"""One type for a column that has several, in different files or under keys that differ in case."""

from collections.abc import Mapping, Sequence

from pyspark.sql import types as T

from ...engine.columns import quoted
from ...plan.conversion import VALUE
from .nested import ddl, named_struct, null_of, struct_of

_DIGITS = {"tinyint": 3, "smallint": 5, "int": 10, "bigint": 19}
# Each holds every value of those before it. The session is in UTC, so the two timestamps hold the same.
_LADDERS: Sequence[Sequence[T.DataType]] = (
    (T.ByteType(), T.ShortType(), T.IntegerType(), T.LongType()),
    (T.ByteType(), T.ShortType(), T.FloatType(), T.DoubleType()),
    (T.ByteType(), T.ShortType(), T.IntegerType(), T.DoubleType()),
    (T.DateType(), T.TimestampNTZType(), T.TimestampType()),
)
_MAX_PRECISION = 38


def common_type(kinds: Sequence[T.DataType], as_text: bool) -> T.DataType | None:
    """A type that holds every value of each, if there is one. With `as_text`, the parts that differ become text."""
    told = [kind for kind in kinds if kind != T.NullType()]
    if not told:
        return T.NullType()
    if structs := [kind for kind in told if isinstance(kind, T.StructType)]:
        fields = by_name([field for struct in structs for field in struct])
        parts = {same[0].name: common_type([field.dataType for field in same], as_text) for same in fields.values()}
        found = {name: part for name, part in parts.items() if part is not None}
        if len(structs) == len(told) and len(found) == len(parts):
            return struct_of(found)
    elif len(arrays := [kind for kind in told if isinstance(kind, T.ArrayType)]) == len(told):
        if (element := common_type([kind.elementType for kind in arrays], as_text)) is not None:
            return T.ArrayType(element)
    elif len(maps := [kind for kind in told if isinstance(kind, T.MapType)]) == len(told):
        key = common_type([kind.keyType for kind in maps], as_text)
        value = common_type([kind.valueType for kind in maps], as_text)
        if key is not None and value is not None:
            return T.MapType(key, value)
    elif all(kind == told[0] for kind in told):
        return told[0]
    return T.StringType() if as_text else _widest(told)


def _widest(kinds: Sequence[T.DataType]) -> T.DataType | None:
    for ladder in _LADDERS:
        if all(kind in ladder for kind in kinds):
            return max(kinds, key=ladder.index)
    decimals = [kind for kind in kinds if isinstance(kind, T.DecimalType)]
    integers = [_DIGITS[kind.simpleString()] for kind in kinds if isinstance(kind, T.IntegralType)]
    if len(decimals) + len(integers) < len(kinds):
        return None
    scale = max(kind.scale for kind in decimals)
    precision = scale + max([*integers, *(kind.precision - kind.scale for kind in decimals)])
    return T.DecimalType(precision, scale) if precision <= _MAX_PRECISION else None


def by_name(fields: Sequence[T.StructField]) -> dict[str, list[T.StructField]]:
    """Fields whose names differ only in case, together."""
    same: dict[str, list[T.StructField]] = {}
    for field in fields:
        same.setdefault(field.name.lower(), []).append(field)
    return same


def conformed(sql: str, have: T.DataType, want: T.DataType, texts: Mapping[str, str], depth: int = 0) -> str:
    """A value in a type that holds it. Fields match by name, and of several spellings the one with a value counts.

    `texts` is the plan's SQL for the text of each type.
    """
    item, key = f"__cf_item{depth}", f"__cf_key{depth}"
    if ddl(have) == ddl(want):
        return sql
    if T.NullType() in (have, want):
        return null_of(want)
    if isinstance(have, T.StructType) and isinstance(want, T.StructType):
        members, values = _members(sql, have), []
        for field in want:
            spelled = [
                conformed(*member, field.dataType, texts, depth) for member in members.get(field.name.lower(), [])
            ]
            values.append(first_of(spelled) if spelled else null_of(field.dataType))
        return named_struct(sql, want.names, values)
    if isinstance(have, T.ArrayType) and isinstance(want, T.ArrayType):
        return f"transform({sql}, {item} -> {conformed(item, have.elementType, want.elementType, texts, depth + 1)})"
    if isinstance(have, T.MapType) and isinstance(want, T.MapType):
        name = conformed(key, have.keyType, want.keyType, texts, depth + 1)
        value = conformed(item, have.valueType, want.valueType, texts, depth + 1)
        return f"transform_values(transform_keys({sql}, ({key}, {item}) -> {name}), ({key}, {item}) -> {value})"
    if want == T.StringType() and have != T.BinaryType():
        return texts.get(have.typeName(), texts["other"]).replace(VALUE, sql)
    return f"CAST({sql} AS {ddl(want)})"


def first_of(values: Sequence[str]) -> str:
    return values[0] if len(values) == 1 else f"coalesce({', '.join(values)})"


def contradictions(
    spelled: Sequence[tuple[str, T.DataType]], want: T.DataType, texts: Mapping[str, str], depth: int = 0
) -> list[str]:
    """Conditions under which spellings of one name, here or further down, hold different values."""
    found = []
    if len(spelled) > 1:
        values = ", ".join(conformed(sql, kind, want, texts, depth) for sql, kind in spelled)
        found.append(f"size(array_distinct(array_compact(array({values})))) > 1")
    item = f"__cf_item{depth}"
    for sql, kind in spelled:
        if isinstance(kind, T.StructType) and isinstance(want, T.StructType):
            members = _members(sql, kind)
            for field in want:
                found += contradictions(members.get(field.name.lower(), []), field.dataType, texts, depth)
        elif isinstance(kind, T.ArrayType) and isinstance(want, T.ArrayType):
            within = contradictions([(item, kind.elementType)], want.elementType, texts, depth + 1)
            found += [f"exists({sql}, {item} -> {condition})" for condition in within]
    return found


def _members(sql: str, struct: T.StructType) -> dict[str, list[tuple[str, T.DataType]]]:
    """Each field's SQL and type, by lower-case name. Spark can tell `id` from `ID` only by position."""
    names = struct.names
    if len(by_name(struct.fields)) < len(names):
        names = [f"_{index}" for index in range(len(names))]
        sql = f"CAST({sql} AS {ddl(struct_of({name: f.dataType for name, f in zip(names, struct, strict=True)}))})"
    members: dict[str, list[tuple[str, T.DataType]]] = {}
    for name, field in zip(names, struct, strict=True):
        members.setdefault(field.name.lower(), []).append((f"{sql}.{quoted(name)}", field.dataType))
    return members
