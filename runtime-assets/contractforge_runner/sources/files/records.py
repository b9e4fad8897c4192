"""The columns of JSON and XML records, whose keys are optional and may be written in any case."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql.types import (
    ArrayType,
    AtomicType,
    DataType,
    DoubleType,
    LongType,
    MapType,
    NullType,
    NumericType,
    StringType,
    StructField,
    StructType,
    VarcharType,
)

from .common_type import by_name, common_type, conformed, contradictions, first_of
from .folders import folder_value, folders_of
from .nested import field_type, null_of, struct_of, without_void
from .reading import Reading

Path = tuple[str, ...]

# What inference finds for a key that held empty text, which fits a column of any type no worse than NULL does.
BLANK = VarcharType(0)
_VOID = NullType()


@dataclass(frozen=True)
class RecordColumn:
    name: str
    kind: DataType
    # Each way in which the records write its key. There are none if no record has it.
    keys: Sequence[str]
    # The type to parse a key's value as, which has each way in which the keys within it are written.
    parsed: DataType
    # Whether a part of it is made text that the records may have as a number, an object or an array.
    made_text: bool


class RecordTypes:
    """Brings inferred types into line with the contract, the table and earlier runs.

    `large` are the lower-case paths that hold a number which a double would change. `declared` is for XML, whose
    parser must be told which elements repeat, and can't give a nested one as JSON.
    """

    def __init__(
        self, reading: Reading, large: Set[Path] = frozenset(), declared: Mapping[str, DataType] | None = None
    ) -> None:
        self._plan = reading.plan
        self._columns = reading.columns
        self._folders = dict(folders_of(reading.files))
        self._large = large
        self._made_text: set[str] = set()
        self._declared = declared
        self._paths = [tuple(path.split(".")) for path in reading.plan["paths"]]

    def columns(self, inferred: Sequence[StructField]) -> list[RecordColumn]:
        """A name may come more than once in `inferred`, at any depth."""
        columns = self._columns
        found: dict[str, list[StructField]] = {each["name"]: [] for each in self._plan.get("columns", [])}
        # Backwards, so that of `ID` and `id` the lower-case spelling is met first.
        for field in reversed(inferred):
            columns.name_of(field.name)
        for field in inferred:
            if columns.is_wanted(name := columns.name_of(field.name)):
                found.setdefault(name, []).append(field)
        for name in columns.expected(every_stored=True):
            found.setdefault(name, [])
        result = []
        for name, fields in found.items():
            kinds = [field.dataType for field in fields]
            typed = self._typed(kinds, (name,), (self._declared or {}).get(name), columns.seen.get(name))
            if fields:
                columns.saw({name: typed})
            kind = columns.settled(name, typed)
            if kind != _VOID and (fields or name not in self._folders):
                keys = list(dict.fromkeys(field.name for field in fields))
                result.append(RecordColumn(name, kind, keys, _as_written(kinds, kind), name in self._made_text))
        return result

    def _typed(
        self, found: Sequence[DataType], path: Path, stored: DataType | None, seen: DataType | None, top: bool = True
    ) -> DataType:
        """`top` is false within an array, where a path no longer names a column of the table."""
        columns, is_xml = self._columns, self._declared is not None
        if not is_xml and columns.stays_whole(*path):
            return self._text(path)
        is_declared = path[0] in (self._declared or {})
        if top and not is_declared and (own := columns.stored_type(*path)) is not None:
            stored = own
        known = seen if stored is None else stored
        told = [kind for kind in found if kind not in (_VOID, BLANK)]
        if stored == StringType() and (is_declared or not (is_xml or self._is_taken_apart(path))):
            return stored if all(kind == stored for kind in told) else self._text(path)
        if is_xml and isinstance(stored, MapType):
            return stored
        repeats = [isinstance(kind, ArrayType) for kind in told]
        if told and (all(repeats) or (is_xml and (any(repeats) or isinstance(known, ArrayType)))):
            elements = _elements(told)
            typed: DataType = ArrayType(self._typed(elements, path, _element(stored), _element(seen), top=False))
        elif told and all(isinstance(kind, StructType) for kind in told):
            typed = self._struct(told, path, stored, seen, top)
        elif told and not (is_xml and isinstance(known, StructType)):
            return self._plain(told, path, stored)
        else:
            typed = _VOID
        if without_void(typed) != _VOID:
            return typed
        if known is not None and without_void(known) != _VOID:
            return StringType() if isinstance(known, AtomicType) and columns.stays_text(*path) else known
        return StringType() if BLANK in found and typed == _VOID else self._needed(typed, path)

    def _struct(
        self, told: Sequence[DataType], path: Path, stored: DataType | None, seen: DataType | None, top: bool
    ) -> DataType:
        """A key that these records lack is no change of type."""
        members = _members(told)
        known = stored if isinstance(stored, StructType) else seen
        names = {field.name.lower(): field.name for field in (known if isinstance(known, StructType) else [])}
        for lowered, same in members.items():
            names.setdefault(lowered, max(field.name for field in same))
        types = {}
        for lowered, name in names.items():
            kinds = [field.dataType for field in members.get(lowered, [])]
            types[name] = self._typed(kinds, (*path, name), field_type(stored, name), field_type(seen, name), top)
        return struct_of(types) if types else _VOID

    def _plain(self, told: Sequence[DataType], path: Path, stored: DataType | None) -> DataType:
        kind = common_type(told, as_text=False)
        if kind is None and all(isinstance(each, NumericType) for each in told):
            kind = DoubleType()
        is_large = _lowered(path) in self._large
        if kind is None or self._columns.stays_text(*path) or (kind == DoubleType() and is_large):
            return self._text(path)
        if stored == StringType() != kind:
            return self._text(path)
        return DoubleType() if kind == LongType() and stored == DoubleType() and not is_large else kind

    def _text(self, path: Path) -> DataType:
        self._made_text.add(path[0])
        return StringType()

    def _needed(self, void: DataType, path: Path) -> DataType:
        """A field that has only held NULL can't wait for its type if the contract reads it, or reads within it."""
        if void != _VOID:
            return void
        if inner := self._within(path):
            return struct_of({name: self._needed(_VOID, (*path, name)) for name in inner})
        separator = self._plan.get("flattenSeparator", ".")
        is_read = _lowered(path) in map(_lowered, self._paths) or self._columns.is_used(separator.join(path))
        return StringType() if len(path) > 1 and (is_read or self._columns.is_used(path[-1])) else _VOID

    def _within(self, path: Path) -> list[str]:
        longer = (other for other in self._paths if len(other) > len(path))
        return [other[len(path)] for other in longer if _lowered(other[: len(path)]) == _lowered(path)]

    def _is_taken_apart(self, path: Path) -> bool:
        return "flattenSeparator" in self._plan or bool(self._within(path))


def values_of(
    reading: Reading, columns: Sequence[RecordColumn], parsed: Mapping[str, str]
) -> tuple[list[Column], list[tuple[Column, str]]]:
    """The rows' columns, given SQL for each key's parsed value, and the ways in which a record may be at odds."""
    folders, texts = dict(folders_of(reading.files)), reading.plan["asText"]
    values, problems = [], []
    for column in columns:
        spelled = [(parsed[key], column.parsed) for key in column.keys]
        value = F.expr(first_of([conformed(*each, column.kind, texts) for each in spelled] or [null_of(column.kind)]))
        if (folder := folders.pop(column.name, None)) and column.kind == StringType():
            value = F.coalesce(value, folder_value(folder))
        values.append(value.alias(column.name))
        if conditions := contradictions(spelled, column.kind, texts):
            problems.append((F.expr(" OR ".join(conditions)), two_values(f"'{column.name}' or a field of it")))
    return [*values, *(folder_value(key).alias(name) for name, key in folders.items())], problems


def two_values(column: str) -> str:
    return f"has two values for {column}, under keys that mean the same"


def _as_written(found: Sequence[DataType], kind: DataType) -> DataType:
    if isinstance(kind, ArrayType):
        return ArrayType(_as_written(_elements(found), kind.elementType))
    if not isinstance(kind, StructType):
        return kind
    members, written = _members(found), StructType()
    for field in kind:
        same = members.get(field.name.lower(), [field])
        parsed = _as_written([each.dataType for each in same], field.dataType)
        for key in dict.fromkeys(each.name for each in same):
            written.add(key, parsed)
    return written


def _members(kinds: Sequence[DataType]) -> dict[str, list[StructField]]:
    return by_name([field for kind in kinds if isinstance(kind, StructType) for field in kind])


def _element(kind: DataType | None) -> DataType | None:
    return kind.elementType if isinstance(kind, ArrayType) else None


def _elements(kinds: Sequence[DataType]) -> list[DataType]:
    return [kind.elementType if isinstance(kind, ArrayType) else kind for kind in kinds]


def _lowered(path: Path) -> Path:
    return tuple(name.lower() for name in path)
