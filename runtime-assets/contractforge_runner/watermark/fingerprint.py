"""Tells one row from another by a hash of its values."""

import json
from collections.abc import Iterable, Mapping

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import AtomicType, DataType, DecimalType, IntegralType

from ..engine.columns import as_json, folded, literal, quoted, visible
from ..engine.iceberg import Catalog
from ..plan.preparation import FAULTS
from ..plan.watermark import LOAD_TIME_COLUMNS, WatermarkPlan

_NESTED = "nested"


def ignored_columns(spark: SparkSession, plan: WatermarkPlan) -> list[str]:
    """A row is the same row when an upstream job has only stamped it again."""
    ignored = list(plan["ignored"])
    for name in plan["tables"]:
        table = Catalog(spark).load(name["database"], name["table"])
        ignored += json.loads(table.properties().get(LOAD_TIME_COLUMNS) or "[]") if table is not None else []
    return ignored


def hashed_types(rows: DataFrame, ignored: Iterable[str], only: Iterable[str] | None = None) -> dict[str, str]:
    """The columns to hash, in lower case, each with the type to hash it as."""
    wanted = folded(visible(rows.columns) if only is None else only) - folded(ignored)
    return {field.name.lower(): _widest(field.dataType) for field in rows.schema if field.name.lower() in wanted}


def fingerprint(rows: DataFrame, types: Mapping[str, str]) -> str:
    """SQL for the hash. It ignores the order of the columns, and a missing one counts as NULL."""
    present = hashed_types(rows, [], types)
    parts = [FAULTS if FAULTS in rows.columns else "''"]
    for name in sorted(present):
        value = as_json(quoted(name)) if present[name] == _NESTED else quoted(name)
        if types[name] != _NESTED:
            value = f"try_cast({value} AS {types[name]})"
        parts += [f"IF({quoted(name)} IS NULL, NULL, {literal(name)})", value]
    return f"xxhash64({', '.join(parts)})"


def _widest(kind: DataType) -> str:
    """A column that is widened keeps its hash."""
    if isinstance(kind, IntegralType):
        return "bigint"
    if isinstance(kind, DecimalType):
        return f"decimal(38,{kind.scale})"
    return kind.simpleString() if isinstance(kind, AtomicType) else _NESTED
