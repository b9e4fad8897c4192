"""Compares the rows' schema with the table's, and works out the table's next one."""

from dataclasses import dataclass

from pyspark.sql import types as T

from ..engine.columns import folded
from ..engine.documents import Json
from ..errors import SchemaPolicyError
from ..plan.write import SchemaPolicyPlan

_INTEGER_DIGITS = {"int": 10, "bigint": 19}
_WIDENINGS = {("int", "bigint"), ("float", "double")}
_LOSSLESS = _WIDENINGS | {("int", "double"), ("date", "timestamp"), ("date", "timestamp_ntz")}
# The session is in UTC, so the two hold the same values.
_TIMESTAMPS = {"timestamp", "timestamp_ntz"}


@dataclass(frozen=True)
class Evolution:
    schema: T.StructType
    # {change_type, column_name, source_type (the old one), target_type}
    changes: list[Json]


def evolve(
    table: T.StructType | None, rows: T.StructType, control: T.StructType, policy: SchemaPolicyPlan
) -> Evolution:
    """Raises with every difference that the policy forbids. `control` holds the write mode's own columns."""
    walk = _Walk(policy, folded([*policy["mayBeAbsent"], *control.names]), creating=table is None)
    schema = walk.struct(table or T.StructType(), rows, "")
    present = folded(schema.names)
    for field in control:
        if field.name not in present:
            schema.add(walk.added(field, ""))
    if walk.faults:
        raise SchemaPolicyError(f"Nothing was written (schema_policy: {policy['policy']}). {' '.join(walk.faults)}")
    return Evolution(schema, walk.changes)


class _Walk:
    def __init__(self, policy: SchemaPolicyPlan, may_be_absent: set[str], creating: bool) -> None:
        self._policy = policy
        self._may_be_absent = may_be_absent
        self._creating = creating
        self.changes: list[Json] = []
        self.faults: list[str] = []

    def struct(self, old: T.StructType, new: T.StructType, parent: str) -> T.StructType:
        incoming = {field.name.lower(): field for field in new}
        merged = T.StructType()
        for field in old:
            path = parent + field.name
            if match := incoming.pop(field.name.lower(), None):
                merged.add(field.name, self._merge(field.dataType, match.dataType, path))
                continue
            merged.add(field.name, field.dataType)
            if not self._policy["allowAbsent"] and path.lower() not in self._may_be_absent:
                self.faults.append(f"The rows lack the table's column '{path}'; supply it, or use permissive.")
        for field in incoming.values():
            if not (self._creating or self._policy["allowNew"]):
                self.faults.append(f"The table has no column '{parent}{field.name}'; drop it, or use additive_only.")
            merged.add(self.added(field, parent))
        return merged

    def added(self, field: T.StructField, parent: str) -> T.StructField:
        kind = self._storable(field.dataType, parent + field.name)
        self._record("ADD_COLUMN", parent + field.name, None, kind)
        return T.StructField(field.name, kind)

    def _record(self, change: str, path: str, old: T.DataType | None, new: T.DataType) -> None:
        was = old.simpleString() if old is not None else None
        self.changes.append(
            {"change_type": change, "column_name": path, "source_type": was, "target_type": new.simpleString()}
        )

    def _merge(self, old: T.DataType, new: T.DataType, path: str) -> T.DataType:
        if isinstance(old, T.StructType) and isinstance(new, T.StructType):
            return self.struct(old, new, f"{path}.")
        if isinstance(old, T.ArrayType) and isinstance(new, T.ArrayType):
            return T.ArrayType(self._merge(old.elementType, new.elementType, f"{path}.element"))
        if isinstance(old, T.MapType) and isinstance(new, T.MapType) and old.keyType == new.keyType:
            return T.MapType(old.keyType, self._merge(old.valueType, new.valueType, f"{path}.value"))
        if isinstance(new, T.NullType):
            return old
        new = self._storable(new, path)
        if old == new or {old.simpleString(), new.simpleString()} == _TIMESTAMPS:
            return old
        if self._policy["allowWidening"] and _fits(new, old):
            return old
        if self._policy["allowWidening"] and _widens(old, new):
            self._record("TYPE_CHANGE", path, old, new)
            return new
        self.faults.append(
            f"Column '{path}' is {old.simpleString()} in the table and {new.simpleString()} in the rows; "
            "state its type under transform.cast."
        )
        return old

    def _storable(self, kind: T.DataType, path: str) -> T.DataType:
        """The type as Iceberg stores it, with everything nullable."""
        if isinstance(kind, T.StructType):
            return T.StructType([T.StructField(f.name, self._storable(f.dataType, f"{path}.{f.name}")) for f in kind])
        if isinstance(kind, T.ArrayType):
            return T.ArrayType(self._storable(kind.elementType, path))
        if isinstance(kind, T.MapType):
            return T.MapType(self._storable(kind.keyType, path), self._storable(kind.valueType, path))
        if isinstance(kind, T.ByteType | T.ShortType):
            return T.IntegerType()
        if isinstance(kind, T.CharType | T.VarcharType):
            return T.StringType()
        if kind.simpleString().startswith(("void", "interval", "variant")):
            self.faults.append(f"Column '{path}' is {kind.simpleString()}, which the table can't store; cast it.")
        return kind


def _fits(narrow: T.DataType, wide: T.DataType) -> bool:
    """Whether every value of one type is a value of the other."""
    if not isinstance(wide, T.DecimalType):
        return (narrow.simpleString(), wide.simpleString()) in _LOSSLESS
    room = wide.precision - wide.scale
    if isinstance(narrow, T.DecimalType):
        return narrow.scale <= wide.scale and narrow.precision - narrow.scale <= room
    return _INTEGER_DIGITS.get(narrow.simpleString(), room + 1) <= room


def _widens(old: T.DataType, new: T.DataType) -> bool:
    """Whether Iceberg can change a column so without rewriting it."""
    if isinstance(old, T.DecimalType) and isinstance(new, T.DecimalType):
        return old.scale == new.scale and old.precision < new.precision
    return (old.simpleString(), new.simpleString()) in _WIDENINGS
