"""Holding a frame still, and counting in it."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from .columns import quoted
from .session_settings import configured

# From here on, the parts of Spark's planning that grow with the square of the columns cost more than they save.
WIDE = 300
_VERY_WIDE = 900

_EXCLUDED_RULES = "spark.sql.optimizer.excludedRules"
_FILTERED = "__cf_filtered"
_SOURCE = "contractforge_source"


def pinned(rows: DataFrame) -> DataFrame:
    """Compute the rows once, at the next action, and never again.

    A cached frame keeps its lineage: after losing an executor it reads the source and draws `uuid()` anew, so counts
    and rows could disagree, and MERGE refuses it as non-deterministic. A checkpoint fails instead.
    """
    with planning(rows):
        held = rows.localCheckpoint(eager=False)
    vars(held)[_SOURCE] = rows
    return held


def planning(rows: DataFrame, *slow_rules: str) -> AbstractContextManager[None]:
    """The settings under which to plan a query of these rows. Wide ones go without the optimizer's `slow_rules`."""
    spark = rows.sparkSession
    if len(rows.columns) <= WIDE:
        return nullcontext()
    slow = [*slow_rules, *(["CollapseProject"] if len(rows.columns) > _VERY_WIDE else [])]
    rules = [f"org.apache.spark.sql.catalyst.optimizer.{name}" for name in slow]
    excluded = ",".join(filter(None, [spark.conf.get(_EXCLUDED_RULES, None), *rules]))
    return configured(spark, {"spark.sql.constraintPropagation.enabled": "false", _EXCLUDED_RULES: excluded})


def no_rows(spark: SparkSession, schema: StructType) -> DataFrame:
    """`createDataFrame` would start Python workers for them. `to` adds only columns that may be NULL."""
    return spark.range(0).drop("id").to(StructType([StructField(field.name, field.dataType) for field in schema]))


def conformed(rows: DataFrame, schema: StructType) -> DataFrame:
    """As `rows.to(schema)`, which compares every name with every other, and rebuilds nested values that are right."""
    kinds = {field.name: field.dataType.simpleString() for field in rows.schema}
    if all(kinds.get(field.name) == field.dataType.simpleString() for field in schema):
        return rows if list(kinds) == schema.names else rows.selectExpr(*map(quoted, schema.names))
    return rows.to(schema)


def counted_filter(rows: DataFrame, condition: str) -> DataFrame:
    """Count the rows that it drops as they go by, for `filtered_count`."""
    judged = rows.selectExpr("*", f"NOT coalesce({condition}, false) AS {_FILTERED}")
    return judged.observe(_FILTERED, F.count_if(_FILTERED)).where(f"NOT {_FILTERED}").drop(_FILTERED)


def filtered_count(held: DataFrame) -> int:
    """The rows that `counted_filter` dropped while a frame that `pinned` returned was computed."""
    return filtered_in(vars(held)[_SOURCE]._jdf.queryExecution().observedMetrics())


def filtered_in(observed: Any) -> int:
    """The same, from the metrics that a query observed."""
    found = observed.get(_FILTERED)
    return int(found.get().getLong(0)) if found.isDefined() else 0


def is_lost(error: BaseException) -> bool:
    """Whether an action failed because an executor went away with a part of a pinned frame."""
    return "Checkpoint block rdd_" in str(error) or (error.__cause__ is not None and is_lost(error.__cause__))


def release(rows: DataFrame) -> None:
    """Free the storage of a frame that `pinned` returned."""
    rows._jdf.queryExecution().logical().rdd().unpersist(False)


def totals(rows: DataFrame, aggregates: Mapping[str, str]) -> dict[str, Any]:
    """Compute named SQL aggregates in one pass."""
    return dict(zip(aggregates, rows.selectExpr(*aggregates.values()).collect()[0], strict=True))
