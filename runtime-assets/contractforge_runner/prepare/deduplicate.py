"""Puts the rows of each key in order. The rows that lose stay, so that they can be counted in the same pass."""

from collections.abc import Iterable, Sequence

from pyspark.sql import DataFrame
from pyspark.sql.types import StringType

from ..engine.columns import content_hash, quoted, require
from ..engine.text_order import all_by_value, order_key
from ..plan.job import JobPlan
from ..plan.ordering import DeduplicationPlan, OrderColumn
from ..plan.preparation import DELIVERY
from ..plan.write import SequencePlan, WritePlan

# A working column: a row's place among those of its key, from 1. Rejected rows come last.
RANK = "__cf_rank"
# A working column: true where `transform.deduplicate` put another row first.
DUPLICATE = "__cf_duplicate"


def undeclared_text(rows: DataFrame, order: Sequence[OrderColumn]) -> list[str]:
    """The names of the columns whose order depends on what their text holds."""
    texts = {field.name.lower() for field in rows.schema if isinstance(field.dataType, StringType)}
    return [each["name"] for each in order if each["undeclared"] and each["name"].lower() in texts]


def sort_keys(rows: DataFrame, order: Sequence[OrderColumn], keys: Sequence[str], left_out: str = "false") -> list[str]:
    """For each column, SQL for a value that sorts among the rows of one key. It may hold window functions."""
    over = f"OVER (PARTITION BY {', '.join(map(quoted, keys))})"
    texts = undeclared_text(rows, order)
    return [
        order_key(quoted(name), all_by_value(f"IF({left_out}, NULL, {quoted(name)})", over))
        if name in texts
        else quoted(name)
        for name in (each["name"] for each in order)
    ]


def has_timeline(plan: WritePlan) -> bool:
    """Whether a history puts each key's events in order itself."""
    return "history" in plan and ("sequence" in plan["history"] or "effective" in plan["history"])


def needs_delivery(plan: JobPlan) -> bool:
    """Whether rows of one key are put in order, so that a tie must be broken."""
    return "deduplicate" in plan or "sequence" in plan["write"] or has_timeline(plan["write"])


def delivery_order(rows: DataFrame, load_time: Iterable[str]) -> str:
    """Tables and databases deliver in no order. There a hash of the row breaks ties the same way in every run."""
    return DELIVERY if DELIVERY in rows.columns else content_hash(rows, load_time)


def ranked(
    rows: DataFrame, plan: DeduplicationPlan | SequencePlan, left_out: str, load_time: Iterable[str]
) -> DataFrame:
    """Add `RANK`. Rows for which `left_out` is true displace no other, and rows without a key are no duplicates."""
    require(rows, [*plan["keys"], *(each["name"] for each in plan["order"])], plan["field"])
    keys = list(map(quoted, plan["keys"]))
    values = {f"__cf_by{at}": sql for at, sql in enumerate(sort_keys(rows, plan["order"], plan["keys"], left_out))}
    order = [
        f"{name} {'DESC' if each['descending'] else 'ASC'} NULLS {'FIRST' if each['nullsFirst'] else 'LAST'}"
        for name, each in zip(values, plan["order"], strict=True)
    ]
    order = [f"({left_out})", *order, f"{delivery_order(rows, load_time)} DESC"]
    place = f"row_number() OVER (PARTITION BY {', '.join(keys)} ORDER BY {', '.join(order)})"
    keyless = " AND ".join(f"{key} IS NULL" for key in keys)
    rows = rows.drop(RANK).selectExpr("*", *(f"{sql} AS {name}" for name, sql in values.items()))
    return rows.selectExpr("*", f"IF({keyless}, 1, {place}) AS {RANK}").drop(*values)
