"""Applies the plan's preparation steps. Their SQL is settled; only what needs the live schema is decided here."""

from collections import Counter
from collections.abc import Iterable

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame

from ..engine.columns import WORKING_PREFIX, folded, quoted, require
from ..engine.frames import counted_filter
from ..engine.jvm import reason
from ..errors import PreparationError
from ..plan.binding import unknown
from ..plan.preparation import FAULTS, ColumnCheckStep, DropStep, NamedSql, PreparationStep, ProjectionStep, RenameStep
from .absence import follow_absence
from .convert import convert
from .deletes import mark_deletes
from .flatten import flatten


def with_faults(rows: DataFrame) -> DataFrame:
    return rows if FAULTS in rows.columns else rows.selectExpr("*", f"'' AS {FAULTS}")


def prepare(rows: DataFrame, steps: Iterable[PreparationStep], few_rows: bool = False) -> tuple[DataFrame, set[str]]:
    """Returns the rows, and in lower case the columns that `derive` and `composite_keys` added."""
    derived: set[str] = set()
    _refuse_repeats(rows, "source")
    for step in steps:
        field = step["field"]
        if step["op"] == "set" and step.get("derives"):
            derived |= folded(each["name"] for each in step["columns"]) - folded(rows.columns)
        try:
            rows = follow_absence(rows, step, _apply(rows, step, few_rows))
        except AnalysisException as error:
            raise PreparationError(f"{field}: {reason(error)}") from error
        _refuse_repeats(rows, field)
    return rows, derived


def _refuse_repeats(rows: DataFrame, field: str) -> None:
    for name, count in Counter(name.lower() for name in rows.columns).items():
        if count > 1:
            raise PreparationError(f"{field}: {count} columns are named '{name}'. Give each its own name.")


def _apply(rows: DataFrame, step: PreparationStep, few_rows: bool) -> DataFrame:
    if step["op"] == "require":
        require(rows, step["columns"], step["field"])
        return rows
    if step["op"] == "filter":
        return counted_filter(rows, step["sql"]) if step.get("counted") else rows.where(step["sql"])
    if step["op"] == "deletes":
        return mark_deletes(rows, step)
    if step["op"] == "forbid":
        return _forbid(rows, step)
    if step["op"] == "select":
        return _select(rows, step)
    if step["op"] == "set":
        return _set(rows, step)
    if step["op"] == "convert":
        return convert(rows, step, few_rows)
    if step["op"] == "rename":
        return _rename(rows, step)
    if step["op"] == "drop":
        return _drop(rows, step)
    if step["op"] == "flatten":
        return flatten(rows, step)
    unknown("preparation step", step["op"])
    return None


def _forbid(rows: DataFrame, step: ColumnCheckStep) -> DataFrame:
    present = folded(rows.columns)
    for name in step["columns"]:
        if name.lower() in present:
            raise PreparationError(f"{step['field']}: the rows already have a column '{name}'. Choose another name.")
    return rows


def _named(column: NamedSql) -> str:
    name = quoted(column["name"])
    return (
        f"{column['sql']} AS ({column['position']}, {name})" if "position" in column else f"{column['sql']} AS {name}"
    )


def _select(rows: DataFrame, step: ProjectionStep) -> DataFrame:
    working = [name for name in rows.columns if name.startswith(WORKING_PREFIX)]
    return rows.selectExpr(*map(_named, step["columns"]), *working)


def _set(rows: DataFrame, step: ProjectionStep) -> DataFrame:
    values = {name.lower(): quoted(name) for name in rows.columns}
    values.update({each["name"].lower(): _named(each) for each in step["columns"]})
    return rows.selectExpr(*values.values())


def _rename(rows: DataFrame, step: RenameStep) -> DataFrame:
    """The rows have one of a column's names: an old one, or the new one already."""
    names = {each["name"].lower(): each["to"] for each in step["columns"]}
    names |= {to.lower(): to for to in names.values()}
    present = folded(rows.columns)
    for to, count in Counter(names[name] for name in present & names.keys()).items():
        if count > 1:
            raise PreparationError(f"{step['field']}: the rows already have a column '{to}'. Choose another name.")
    renamed = {names[name] for name in present & names.keys()}
    require(rows, [each["name"] for each in step["columns"] if each["to"] not in renamed], step["field"])
    return rows.toDF(*(names.get(name.lower(), name) for name in rows.columns))


def _drop(rows: DataFrame, step: DropStep) -> DataFrame:
    dropped = folded(step["columns"])
    return rows.selectExpr(*(quoted(name) for name in rows.columns if name.lower() not in dropped))
