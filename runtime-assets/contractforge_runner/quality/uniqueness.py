"""Counts the values of a key that stand in more than one row."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType

from ..engine.columns import folded, quoted

# Up to here, one task is quicker than a shuffle.
_ONE_TASK_ROWS = 100_000
_EARLY = "__cf_early"


def counting_keys(rows: DataFrame, kept: str, keys: Sequence[Sequence[str]]) -> tuple[DataFrame, list[str]]:
    """The rows, and for each key an aggregate of them: a lower bound on its values among those `kept`.

    It spares a few rows a query of their own. The values are held in memory, so only each task's first rows count.
    """
    counted = rows.selectExpr("*", f"monotonically_increasing_id() % {1 << 33} < {_ONE_TASK_ROWS} AS {_EARLY}")
    maps = folded(field.name for field in rows.schema if "map<" in field.dataType.simpleString())
    hashes = ("NULL" if maps & folded(key) else f"xxhash64({', '.join(map(quoted, key))})" for key in keys)
    return counted, [f"size(collect_set(IF({_EARLY} AND {kept}, {sql}, NULL)))" for sql in hashes]


def repeated_keys(rows: DataFrame, count: int, columns: Sequence[str]) -> int:
    if count < 2:
        return 0
    keys = rows.selectExpr(*(f"{quoted(n)} AS k{i}" for i, n in enumerate(columns)))
    if count <= _ONE_TASK_ROWS:
        keys = keys.coalesce(1)
    elif _surely_distinct(keys):
        return 0
    return keys.groupBy(*keys.columns).count().where("count > 1").count()


def _surely_distinct(keys: DataFrame) -> bool:
    """Each key sets one bit of a 64-bit word, so 64 consecutive ids make one group.

    Any other key is hashed to a number first. Two keys may then share a bit, which only calls for the exact count.
    """
    whole = len(keys.columns) == 1 and isinstance(keys.schema[0].dataType, IntegralType)
    numbers = keys.selectExpr(f"{'bigint(k0)' if whole else 'xxhash64(*)'} AS n")
    shared = F.expr("count(1) <> coalesce(bit_count(bit_or(shiftleft(1L, int(n & 63)))), 0) AS shared")
    return numbers.groupBy(F.shiftright("n", 6)).agg(shared).where("shared").count() == 0
