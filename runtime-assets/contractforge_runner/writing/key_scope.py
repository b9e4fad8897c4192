"""Narrows a small keyed write to the part of a large table that its keys can match."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DateType, DecimalType, IntegralType, StringType, TimestampNTZType, TimestampType

from ..engine.columns import folded, literal, quoted
from ..engine.frames import totals
from . import sizes

_SMALL_SHARE = 0.1

# These come back from text as the same value, and Iceberg orders them as Spark does.
_BOUNDED = (IntegralType, DecimalType, DateType, TimestampType, TimestampNTZType, StringType)


def narrow(
    existing: DataFrame, table_count: int, rows: DataFrame, count: int, keys: Sequence[str]
) -> tuple[DataFrame, list[str]]:
    """The table's rows that may match, and conditions on the table `t` by which Iceberg skips partitions and files."""
    if table_count < sizes.LARGE_TABLE or not 0 < count <= table_count * _SMALL_SHARE:
        return existing, []
    bounds = _bounds(rows, keys)
    existing = existing.alias("t").where(" AND ".join(bounds) or "true")
    if count <= sizes.FEW_KEYS:
        # An outer join can't broadcast its own small side, and would shuffle the whole table.
        existing = existing.join(F.broadcast(rows), list(keys), "left_semi")
    return existing, bounds


def _bounds(rows: DataFrame, keys: Sequence[str]) -> list[str]:
    kinds = {
        quoted(field.name): field.dataType.simpleString()
        for field in rows.schema
        if field.name.lower() in folded(keys) and isinstance(field.dataType, _BOUNDED)
    }
    if not kinds:
        return []
    found = totals(rows, {name: f"array(string(min({name})), string(max({name})))" for name in kinds})
    return [
        f"t.{name} BETWEEN CAST({literal(low)} AS {kinds[name]}) AND CAST({literal(high)} AS {kinds[name]})"
        for name, (low, high) in found.items()
        # Bytes that are no UTF-8 reach Python changed.
        if "\ufffd" not in low + high
    ]
