"""`transform.deduplicate`: one row for each key."""

from collections.abc import Iterable

from pyspark.sql import DataFrame

from ..engine.columns import content_hash, quoted, require
from ..plan.preparation import FAULTS, DeduplicationPlan
from .watermark import MARK


def deduplicate(rows: DataFrame, plan: DeduplicationPlan, load_time: Iterable[str]) -> DataFrame:
    """Keep the first sound row per key. Hashing the row breaks ties the same way in every run."""
    require(rows, plan["needs"], "transform.deduplicate")
    keys = f"PARTITION BY {', '.join(map(quoted, plan['keys']))}"
    order = f"{FAULTS} <> '', {plan['orderBy']}, {content_hash(rows, load_time)}"
    # The watermark must pass the rows that lose too, or the next run would take them for new.
    values = [f"max({MARK}) OVER ({keys}) AS {MARK}" if name == MARK else quoted(name) for name in rows.columns]
    ranked = rows.selectExpr(*values, f"row_number() OVER ({keys} ORDER BY {order}) AS __cf_rank")
    return ranked.where(f"__cf_rank = 1 OR {FAULTS} <> ''").drop("__cf_rank")
