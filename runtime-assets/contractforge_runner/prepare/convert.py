"""Gives columns their declared types. A value that doesn't fit is NULL, and a fault of its row."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql.types import BinaryType, DataType

from ..engine.columns import literal, quoted
from ..plan.conversion import NUMBER_MARK, ConvertedColumn, ConvertStep
from ..plan.preparation import FAULTS
from .binder import Binder

# Spark plans and compiles each column's SQL anew. Above this many, columns that are alike share theirs, as an array.
MANY_COLUMNS = 50


@dataclass(frozen=True)
class _Group:
    """Columns of one type that take the same conversion. Their results wait in the working column `held`."""

    columns: Sequence[ConvertedColumn]
    source: DataType
    held: str


def convert(rows: DataFrame, step: ConvertStep) -> DataFrame:
    columns, binder = step["columns"], Binder(step)
    sources = rows.selectExpr(*(each["sql"] for each in columns)).schema
    alike: dict[object, tuple[DataType, list[ConvertedColumn]]] = {}
    for index, (each, field) in enumerate(zip(columns, sources, strict=True)):
        key = (field.dataType.json(), each["conversion"]) if len(columns) > MANY_COLUMNS else index
        alike.setdefault(key, (field.dataType, []))[1].append(each)
    groups = [_Group(members, kind, f"__cf_converted_{index}") for index, (kind, members) in enumerate(alike.values())]

    results = {
        each["name"]: group.held if len(group.columns) == 1 else f"{group.held}[{index}]"
        for group in groups
        for index, each in enumerate(group.columns)
    }
    values = {name.lower(): quoted(name) for name in rows.columns}
    values.update({each["name"].lower(): f"{results[each['name']]} AS {quoted(each['name'])}" for each in columns})
    if faults := [sql for group in groups if (sql := _faults(binder, group))]:
        values[FAULTS] = f"concat_ws(',', nullif({FAULTS}, ''), {', '.join(faults)}) AS {FAULTS}"
    held = rows.selectExpr("*", *(f"{_converted(binder, group)} AS {group.held}" for group in groups))
    return held.selectExpr(*values.values())


def _values(group: _Group) -> str:
    return f"array({', '.join(each['sql'] for each in group.columns)})"


def _converted(binder: Binder, group: _Group) -> str:
    first = group.columns[0]
    if len(group.columns) == 1:
        return binder.converted(first["sql"], group.source, first["conversion"])
    value = binder.variable()
    return f"transform({_values(group)}, {value} -> {binder.converted(value, group.source, first['conversion'])})"


def _faults(binder: Binder, group: _Group) -> str | None:
    """The text goes as hex, since `to_json` would turn off code generation."""
    starts = [literal(json.dumps(each["fault"])[:-1] + ',"hex":"') for each in group.columns]

    def fault(value: str, result: str, start: str) -> str | None:
        lost = binder.lost(value, group.source, group.columns[0]["conversion"], result)
        text = f"replace({binder.text(value, group.source)}, '{NUMBER_MARK}')"
        if isinstance(group.source, BinaryType):
            text = f"coalesce({text}, base64({value}))"
        return lost and f"CASE WHEN {lost} THEN concat({start}, hex({text}), '\"}}') END"

    if len(group.columns) == 1:
        return fault(group.columns[0]["sql"], group.held, starts[0])
    value, index = binder.variable(), binder.variable()
    sql = fault(value, f"{group.held}[{index}]", f"array({', '.join(starts)})[{index}]")
    return sql and f"transform({_values(group)}, ({value}, {index}) -> {sql})"
