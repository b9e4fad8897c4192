"""Joins files that have a header or a schema into one frame, judging each as if it had come alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, DataType, NullType, StructType

from ...engine.columns import literal, quoted
from ...engine.projection import select
from ...errors import SourceError
from ...plan.formats import FileFormatPlan
from ...plan.preparation import ABSENT, FAULTS
from .columns import SourceColumns
from .common_type import common_type, conformed
from .data_file import DataFile
from .folders import with_folders
from .nested import ddl, field_type
from .reading import Reading
from .scan import union


@dataclass(frozen=True)
class Part:
    """The rows of files that are alike, and the first of them. The columns have the names that they are read under."""

    file: DataFile
    rows: DataFrame

    @cached_property
    def types(self) -> dict[str, DataType]:
        return {field.name: field.dataType for field in self.rows.schema if field.name != FAULTS}


def named_part(file: DataFile, rows: DataFrame, columns: SourceColumns) -> Part:
    return Part(file, rows.toDF(*columns.names_of(rows.columns)))


def combine(parts: Sequence[Part], reading: Reading) -> DataFrame:
    plan, columns = reading.plan, reading.columns
    for part in parts:
        columns.check_not_respelled(part.file.name, part.types)
        columns.check_belongs(part.file.name, part.types)
        if part.types.keys().isdisjoint(parts[0].types) and not columns.has_table and part.types and parts[0].types:
            raise SourceError(
                f"{part.file.name} and {parts[0].file.name} have no column in common. Give both a header, "
                "or leave one out with source.options.pathGlobFilter."
            )
    parts = [
        Part(part.file, with_folders(part.rows, part.file.folders)) if part.file.folders else part for part in parts
    ]
    offered = [
        name for part in parts for name in part.types if columns.is_wanted(name) or name in dict(part.file.folders)
    ]
    listed = [column["name"] for column in plan.get("columns", [])]
    names = list(dict.fromkeys([*listed, *offered, *columns.expected(every_stored=False)]))
    found = {name: _common(name, parts, plan, columns) for name in names}
    columns.saw({name: found[name] for name in offered})
    types = {name: kind for name in names if (kind := columns.settled(name, found[name])) != NullType()}
    for part in parts:
        _check_complete(part, types, set(offered), plan, columns)
    some_absent = any(name not in part.types for part in parts for name in types)
    return union([_conformed(part, types, plan["asText"], some_absent) for part in parts])


def _common(name: str, parts: Sequence[Part], plan: FileFormatPlan, columns: SourceColumns) -> DataType:
    """A column with a declared type may become text on its way there."""
    holders = [part for part in parts if name in part.types]
    kind = common_type([part.types[name] for part in holders], as_text=columns.stays_text(name))
    told = {ddl(part.types[name]).lower(): part for part in holders if part.types[name] != NullType()}
    unequal = len(told) > 1 and not isinstance(kind, StructType) and not columns.stays_text(name)
    if kind is None or (unequal and plan["schemaPolicy"] == "strict"):
        listed = [f"{part.types[name].simpleString()} in {part.file.name}" for part in told.values()]
        raise SourceError(
            f"Column '{name}' is {' and '.join(listed[:3])}. State its type under source.schema_hints; "
            "a row whose value doesn't fit that type is then quarantined."
        )
    return kind


def _check_complete(
    part: Part, types: Mapping[str, DataType], offered: set[str], plan: FileFormatPlan, columns: SourceColumns
) -> None:
    """Later steps see only the files' columns taken together, in which a lost column is a run of NULLs."""
    policy = plan["schemaPolicy"]
    for name, kind in types.items():
        if name not in part.types and name.lower() in plan["required"] and (name in offered or "columns" in plan):
            raise SourceError(
                f"{part.file.name} has no column '{name}', which the contract can't do without. Add it to the file, "
                "name the column that holds it in column_mapping, or leave the file out with "
                "source.options.pathGlobFilter."
            )
        binding = columns.in_table(name) or name in columns.declared or name not in offered
        if policy == "permissive" or not (binding or (policy == "strict" and not columns.has_table)):
            continue
        whole = kind if policy == "strict" and not columns.stays_text(name) else columns.stored_type(name)
        if missing := next(_lacking(name, part.types.get(name), whole), None):
            raise SourceError(
                f"{part.file.name} has no column '{missing}', which schema_policy: {policy} needs. "
                "Add it to the file, or use permissive."
            )


def _lacking(path: str, have: DataType | None, want: DataType | None) -> Iterator[str]:
    if have is None:
        yield path
    elif isinstance(have, StructType) and isinstance(want, StructType):
        for field in want:
            yield from _lacking(f"{path}.{field.name}", field_type(have, field.name), field.dataType)
    elif isinstance(have, ArrayType) and isinstance(want, ArrayType):
        yield from _lacking(path, have.elementType, want.elementType)


def _conformed(part: Part, types: Mapping[str, DataType], texts: Mapping[str, str], mark_absent: bool) -> DataFrame:
    values = [
        f"{conformed(quoted(name), part.types.get(name, NullType()), kind, texts)} AS {quoted(name)}"
        for name, kind in types.items()
    ]
    if FAULTS in part.rows.columns:
        values.append(FAULTS)
    if mark_absent:
        absent = ", ".join(literal(name.lower()) for name in types if name not in part.types)
        values.append(f"CAST(array({absent}) AS ARRAY<STRING>) AS {ABSENT}")
    return select(part.rows, values)
