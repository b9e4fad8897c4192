"""Carries each record, as the source gave it, beside the row that is made of it."""

from pyspark.sql import DataFrame

from ..engine.columns import WORKING_PREFIX, folded, quoted
from ..engine.projection import select
from ..plan.repair import AS_READ, RepairPlan


def with_record(rows: DataFrame, plan: RepairPlan) -> DataFrame:
    """Spark builds the record only where `only_where` asks for it, so a row that passes doesn't pay for it."""
    wanted = folded(plan.get("columns", rows.columns))
    names = [name for name in rows.columns if name.lower() in wanted or name.startswith(WORKING_PREFIX)]
    if not plan["keepDays"] or len(folded(rows.columns)) < len(rows.columns):
        # Preparation refuses repeated names, in better words than Spark would here.
        return rows
    return rows.selectExpr("*", f"struct({', '.join(map(quoted, names))}) AS {AS_READ}")


def only_where(rows: DataFrame, rejected: str) -> DataFrame:
    """Let go of the records of rows that have passed, before the batch is shuffled or held."""
    if AS_READ not in rows.columns:
        return rows
    others = [quoted(name) for name in rows.columns if name != AS_READ]
    return select(rows, [*others, f"CASE WHEN {rejected} THEN {AS_READ} END AS {AS_READ}"])
