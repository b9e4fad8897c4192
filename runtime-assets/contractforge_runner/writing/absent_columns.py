"""A column that a row's file lacks keeps the value that its key had before, though that came in the same batch."""

from collections.abc import Sequence
from dataclasses import replace

from pyspark.sql import DataFrame

from ..engine.columns import literal, quoted
from ..plan.preparation import ABSENT, DELIVERY
from ..prepare.deduplicate import RANK
from .change import Incoming
from .comparison import beside, order


def lacks(name: str) -> str:
    return f"array_contains({ABSENT}, {literal(name.lower())})"


def carried_forward(rows: DataFrame, names: Sequence[str], window: str, deletes: str) -> DataFrame:
    """Fill these columns, where a row lacks them, from the last row before it in the window. A delete empties them."""
    over = f"OVER ({window} ROWS UNBOUNDED PRECEDING)"
    earlier = {name: f"__cf_earlier{at}" for at, name in enumerate(names)}
    offers = [
        f"last(IF({deletes} OR NOT {lacks(name)}, struct(IF({deletes}, NULL, {quoted(name)}) AS v), NULL), true)"
        f" {over} AS {found}"
        for name, found in earlier.items()
    ]
    filled = {
        name: f"IF({lacks(name)} AND {found} IS NOT NULL, {found}.v, {quoted(name)}) AS {quoted(name)}"
        for name, found in earlier.items()
    }
    unfilled = ", ".join(f"IF({found} IS NULL, {literal(name.lower())}, NULL)" for name, found in earlier.items())
    filled[ABSENT] = f"array_compact(array({unfilled})) AS {ABSENT}"
    return rows.selectExpr("*", *offers).selectExpr(*(filled.get(name, quoted(name)) for name in rows.columns))


def inherited(incoming: Incoming, everything: DataFrame, current: DataFrame, deletes: str) -> DataFrame:
    """The winners among `everything`, with what they would have kept had each row come in a run of its own."""
    keys = f"PARTITION BY {', '.join(incoming.keys)}"
    if incoming.sequence:
        joined = beside(replace(incoming, rows=everything), current)
        own = [f"s.{quoted(name)}" for name in everything.columns]
        everything = joined.where(f"s.{RANK} = 1 OR NOT {order(incoming).late}").selectExpr(*own)
    if DELIVERY in everything.columns:
        best = f"min({RANK}) OVER ({keys} ORDER BY {DELIVERY}) AS __cf_best"
        everything = everything.selectExpr("*", best).where(f"{RANK} = __cf_best").drop("__cf_best")
    names = [name for name, when in incoming.lacks.items() if when != "true"]
    return carried_forward(everything, names, f"{keys} ORDER BY {RANK} DESC", deletes).where(f"{RANK} = 1")
