"""Runs a MERGE, with the joins that suit the size of the change."""

from collections.abc import Mapping
from contextlib import ExitStack
from enum import Enum, auto
from uuid import uuid4

from pyspark.sql import DataFrame

from ..engine.frames import WIDE, planning
from ..engine.session_settings import configured
from . import sizes
from .target import with_snapshot_properties

_MOST = 0.8
_SMALL_BYTES = 64 << 20

# The table is joined where it lies or, when the MERGE also inserts, shuffled but not sorted.
_HASH_JOINS = {
    "spark.sql.autoBroadcastJoinThreshold": str(_SMALL_BYTES),
    "spark.sql.join.preferSortMergeJoin": "false",
}
# A join to find the files that can be left alone would cost more than it saves.
_EVERY_FILE = {"spark.sql.optimizer.runtime.rowLevelOperationGroupFilter.enabled": "false"}

# For a wide table, working out which columns a MERGE needs takes longer than reading so many values once more.
_FEW_VALUES = 100_000_000
_EXCLUDED_RULES = "spark.sql.optimizer.excludedRules"
_COLUMN_PRUNING = "org.apache.spark.sql.catalyst.optimizer.ColumnPruning"


class Reach(Enum):
    """How many of the table's rows a MERGE changes."""

    FEW = auto()
    SOME = auto()
    MOST = auto()

    @classmethod
    def of(cls, changed: int, inserted: int, table_count: int) -> "Reach":
        if changed > table_count * _MOST:
            return cls.MOST
        return cls.FEW if table_count >= sizes.LARGE_TABLE and changed + inserted <= sizes.FEW_KEYS else cls.SOME


def merge(
    rows: DataFrame, table: str, clauses: str, reach: Reach, table_count: int, properties: Mapping[str, str]
) -> None:
    """In `clauses`, the rows are `s` and the table is `t`."""
    spark, view = rows.sparkSession, f"__cf_{uuid4().hex}"
    with ExitStack() as stack:
        stack.enter_context(planning(rows))
        if len(rows.columns) > WIDE and len(rows.columns) * table_count <= _FEW_VALUES:
            excluded = [spark.conf.get(_EXCLUDED_RULES, None), _COLUMN_PRUNING]
            stack.enter_context(configured(spark, {_EXCLUDED_RULES: ",".join(filter(None, excluded))}))
        if reach is Reach.MOST:
            stack.enter_context(configured(spark, _EVERY_FILE))
        if reach is Reach.FEW:
            # MERGE ignores join hints, and goes by the size of a filled cache.
            stack.callback(rows.persist().unpersist)
            if _cached_bytes(rows) <= _SMALL_BYTES:
                stack.enter_context(configured(spark, _HASH_JOINS))
        rows.createTempView(view)
        stack.callback(spark.catalog.dropTempView, view)
        with_snapshot_properties(rows, properties, lambda: spark.sql(f"MERGE INTO {table} t USING {view} s {clauses}"))


def _cached_bytes(rows: DataFrame) -> int:
    """Fill the cache, and measure its rows uncompressed: a hash join can't spill them."""
    rows.count()
    return int(str(rows.select("*")._jdf.queryExecution().optimizedPlan().stats().sizeInBytes()))
