"""Runs a MERGE, with the joins that suit the size of the change."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from uuid import uuid4

from pyspark.sql import DataFrame

from ..engine.frames import WIDE, planning
from ..engine.iceberg import Metadata, tally
from ..engine.session_settings import configured
from . import sizes
from .target import MERGE_MODE, with_snapshot_properties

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


@dataclass(frozen=True)
class Strategy:
    table_count: int = 0
    # Whether the MERGE changes few of a large table's rows, or most of any table's.
    few: bool = False
    most: bool = False
    # Whether it hides old rows behind delete files, and leaves their data files as they are.
    on_read: bool = False
    # Whether nearly all of the table would be rewritten, or planning the MERGE takes longer than that.
    anew: bool = False

    @classmethod
    def of(cls, changed: int, inserted: int, clauses: str, table: Metadata) -> "Strategy":
        count, snapshot = table.row_count or 0, table.current
        large = count >= sizes.LARGE_TABLE
        sparse = changed + tally(snapshot, "total-position-deletes") <= count * sizes.HIDDEN_SHARE
        # To insert, it would shuffle rows of every file, which is dearer than rewriting a few files out of many.
        spread = "NOT MATCHED" not in clauses or changed >= tally(snapshot, "total-data-files")
        few, most = large and changed + inserted <= sizes.FEW_KEYS, changed > count * _MOST
        on_read = large and sparse and spread and table.format_version == 2
        is_slight = not table.partitioning and tally(snapshot, "total-files-size") <= sizes.SLIGHT_BYTES
        is_quick = is_slight or WIDE < len(table.columns) <= _FEW_VALUES / max(count, 1)
        anew = (most or (is_quick and not large)) and not on_read and MERGE_MODE not in table.properties
        return cls(count, few, most, on_read, anew)


def merge(rows: DataFrame, table: str, clauses: str, strategy: Strategy, properties: Mapping[str, str]) -> None:
    """In `clauses`, the rows are `s` and the table is `t`."""
    spark, view = rows.sparkSession, f"__cf_{uuid4().hex}"
    with ExitStack() as stack:
        is_small = len(rows.columns) * strategy.table_count <= _FEW_VALUES
        stack.enter_context(planning(rows, *(["ColumnPruning"] if is_small else [])))
        # Spark 4 can fail to plan that join for a condition that matches NULLs.
        if strategy.most or ("<=> s.__cf" in clauses and not spark.version.startswith("3.")):
            stack.enter_context(configured(spark, _EVERY_FILE))
        if strategy.few:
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
