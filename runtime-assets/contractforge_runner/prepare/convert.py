"""Gives columns their declared types. A value that doesn't fit is NULL, and a fault of its row."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql.types import BinaryType, DataType

from ..engine.columns import folded, literal, quoted
from ..engine.projection import select
from ..engine.session_settings import configured
from ..plan.conversion import NUMBER_MARK, ConvertedColumn, ConvertStep
from ..plan.preparation import FAULTS
from .binder import Binder

# Spark plans and compiles each column's SQL anew. Above this many, or for few rows, columns that are alike share
# theirs, as an array.
MANY_COLUMNS = 50


@dataclass(frozen=True)
class _Group:
    """Columns of one type that take the same conversion. They travel in one array, unless there is no `packed`."""

    columns: Sequence[ConvertedColumn]
    source: DataType
    packed: str | None
    held: str


def convert(rows: DataFrame, step: ConvertStep, few_rows: bool = False) -> DataFrame:
    binder, groups = Binder(step), _groups(rows, step["columns"], few_rows)
    values = {name.lower(): quoted(name) for name in rows.columns}
    for group in groups:
        for index, each in enumerate(group.columns):
            result = f"{group.held}[{index}]" if group.packed else group.held
            values[each["name"].lower()] = f"{result} AS {quoted(each['name'])}"
    if arrays := [f"array({', '.join(each['sql'] for each in g.columns)}) AS {g.packed}" for g in groups if g.packed]:
        replaced = folded(each["name"] for each in step["columns"] if len(arrays) == len(groups))
        rows = select(rows, [*(quoted(name) for name in rows.columns if name.lower() not in replaced), *arrays])
    if faults := [sql for group in groups if (sql := _faults(binder, group))]:
        values[FAULTS] = f"concat_ws(',', nullif({FAULTS}, ''), {', '.join(faults)}) AS {FAULTS}"
    # Spark resolves one level of lambdas in each pass, and a conversion has several for each level of its type.
    with configured(rows.sparkSession, {"spark.sql.analyzer.maxIterations": "10000"}):
        held = rows.selectExpr("*", *(f"{_converted(binder, group)} AS {group.held}" for group in groups))
    return select(held, values.values())


def _groups(rows: DataFrame, columns: Sequence[ConvertedColumn], few_rows: bool) -> list[_Group]:
    known = {quoted(field.name).lower(): field.dataType for field in rows.schema}
    many = len(columns) > MANY_COLUMNS
    alike: dict[object, tuple[DataType, list[ConvertedColumn]]] = {}
    for index, each in enumerate(columns):
        kind = known[key] if (key := each["sql"].lower()) in known else rows.selectExpr(each["sql"]).schema[0].dataType
        alike.setdefault((kind.json(), each["conversion"]) if many or few_rows else index, (kind, []))[1].append(each)
    return [
        _Group(members, kind, f"__cf_packed_{index}" if many or len(members) > 1 else None, f"__cf_converted_{index}")
        for index, (kind, members) in enumerate(alike.values())
    ]


def _converted(binder: Binder, group: _Group) -> str:
    first = group.columns[0]
    value = binder.variable() if group.packed else first["sql"]
    sql = binder.converted(value, group.source, first["conversion"])
    return f"transform({group.packed}, {value} -> {sql})" if group.packed else sql


def _faults(binder: Binder, group: _Group) -> str | None:
    """The text goes as hex, since `to_json` would turn off code generation."""
    first, index = group.columns[0], binder.variable()
    starts = literal("\n".join(json.dumps(each["fault"])[:-1] + ',"hex":"' for each in group.columns))
    value, result, start = first["sql"], group.held, starts
    if group.packed:
        value, result, start = binder.variable(), f"{group.held}[{index}]", f"split({starts}, '\n')[{index}]"
    lost = binder.lost(value, group.source, first["conversion"], result)
    if lost is None:
        return None
    text = f"replace({binder.text(value, group.source)}, '{NUMBER_MARK}')"
    if isinstance(group.source, BinaryType):
        text = f"coalesce({text}, base64({value}))"
    fault = f"CASE WHEN {lost} THEN concat({start}, hex({text}), '\"}}') END"
    return f"transform({group.packed}, ({value}, {index}) -> {fault})" if group.packed else fault
