"""Naming columns and values in Spark SQL, so that users' text stays text."""

from collections.abc import Iterable
from difflib import get_close_matches

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, MapType, StructField, StructType

from ..errors import PreparationError
from ..plan.preparation import FAULTS

WORKING_PREFIX = "__cf_"


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def column(name: str) -> Column:
    """Spark reads an unquoted dot as a struct path."""
    return F.col(quoted(name))


def visible(names: list[str]) -> list[str]:
    """The user's columns, without the runner's working ones."""
    return [name for name in names if not name.startswith(WORKING_PREFIX)]


def folded(names: Iterable[str]) -> set[str]:
    """Spark and Athena both match column names in any case."""
    return {name.lower() for name in names}


def require(rows: DataFrame, names: Iterable[str], field: str) -> None:
    present = folded(rows.columns)
    for name in names:
        if name.lower() not in present:
            columns = visible(rows.columns)
            nearest = get_close_matches(name, columns, n=1)
            hint = f"did you mean '{nearest[0]}'?" if nearest else f"the rows have {', '.join(columns)}."
            raise PreparationError(f"{field}: no column named '{name}'; {hint}")


def comparable(field: StructField, qualifier: str = "") -> str:
    """A column as a value that Spark can compare and hash, which it can't do with a map."""
    name = qualifier + quoted(field.name)
    return as_json(name) if "map<" in field.dataType.simpleString() else name


def as_json(sql: str) -> str:
    """The default formats would cut timestamps to milliseconds."""
    moment = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"
    return f"to_json({sql}, map('timestampFormat', {literal(moment + 'XXX')}, 'timestampNTZFormat', {literal(moment)}))"


def digest(fields: Iterable[StructField], salt: str) -> str:
    """SQL for a quick hash of these columns. `xxhash64` skips NULLs, so their places count too, and JSON shows those
    within a value."""
    parts = [salt]
    for field in fields:
        name = quoted(field.name)
        nested = isinstance(field.dataType, ArrayType | MapType | StructType)
        parts += [as_json(name) if nested else name, f"{name} IS NULL"]
    return f"xxhash64({', '.join(parts)})"


def content_hash(rows: DataFrame, without: Iterable[str]) -> str:
    """SQL for a quick hash of a row's values. `xxhash64` skips NULLs, so their places are hashed too."""
    skipped = folded(without)
    names = set(visible(rows.columns))
    values = [comparable(field) for field in rows.schema if field.name in names and field.name.lower() not in skipped]
    return f"xxhash64({', '.join([FAULTS, *(f'{value}, {value} IS NULL' for value in values)])})"
