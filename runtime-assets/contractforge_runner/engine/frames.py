"""Holding a frame still, and counting in it."""

from collections.abc import Mapping
from typing import Any

from pyspark.sql import DataFrame


def pinned(rows: DataFrame) -> DataFrame:
    """Compute the rows once, at the next action, and never again.

    A cached frame keeps its lineage: after losing an executor it reads the source and draws `uuid()` anew, so counts
    and rows could disagree, and MERGE refuses it as non-deterministic. A checkpoint fails instead.
    """
    return rows.localCheckpoint(eager=False)


def is_lost(error: BaseException) -> bool:
    """Whether an action failed because an executor went away with a part of a pinned frame."""
    return "Checkpoint block rdd_" in str(error) or (error.__cause__ is not None and is_lost(error.__cause__))


def release(rows: DataFrame) -> None:
    """Free the storage of a frame that `pinned` returned."""
    rows._jdf.queryExecution().logical().rdd().unpersist(False)


def totals(rows: DataFrame, aggregates: Mapping[str, str]) -> dict[str, Any]:
    """Compute named SQL aggregates in one pass."""
    return dict(zip(aggregates, rows.selectExpr(*aggregates.values()).collect()[0], strict=True))
