"""An append never adds a row twice in a range that a backfill has loaded, or is loading."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pyspark.sql import DataFrame

from ..engine.columns import comparable, folded, visible
from ..engine.frames import pinned
from ..plan.state import State
from .modes import Proposal
from .target import Target

_DIGEST = "__cf_digest"


def surplus(rows: DataFrame, others: DataFrame, names: Iterable[str]) -> DataFrame:
    """The rows that `others` has no equal of in these columns. Of three equal rows against two, one is left."""
    wanted = sorted(folded(names))

    def counted(frame: DataFrame) -> DataFrame:
        fields = {field.name.lower(): field for field in frame.schema}
        values = [f"hex(CAST({comparable(fields[name])} AS STRING))" for name in wanted]
        digest = f"unhex(sha2(CAST(array({', '.join(values)}) AS STRING), 256))"
        nth = f"row_number() OVER (PARTITION BY {_DIGEST} ORDER BY {_DIGEST}) AS __cf_nth"
        return frame.selectExpr("*", f"{digest} AS {_DIGEST}").selectExpr("*", nth)

    same = [_DIGEST, "__cf_nth"]
    return counted(rows).join(counted(others).select(same), same, "left_anti").drop(*same)


def any_of(ranges: Sequence[str]) -> str:
    """A list, since a thousand ORs would make a tree too deep for Spark."""
    return ranges[0] if len(ranges) == 1 else f"array_contains(array({', '.join(ranges)}), true)"


def with_range(state: State, inside: str) -> State:
    """The state in which a backfill loads this range."""
    ahead, reloaded = (
        [*dict.fromkeys([*each, inside])] for each in (state.get("ahead", []), state.get("reloaded", []))
    )
    return {**state, "ahead": ahead, "reloaded": reloaded}


def without_stored(proposal: Proposal, target: Target, ranges: Sequence[str], load_time: Iterable[str]) -> Proposal:
    """`ranges` are conditions on the rows. Rows that the table already holds there count as unchanged."""
    change = proposal.change
    if change.rows is None or not ranges or not target.has_rows:
        return proposal
    inside = f"coalesce({any_of(ranges)}, false)"
    stored = target.read(proposal.evolution.schema).where(any_of(ranges))
    added = folded(each["column_name"] for each in proposal.evolution.changes if each["change_type"] == "ADD_COLUMN")
    names = folded(visible(change.rows.columns)) - folded(load_time) - added
    rows = pinned(surplus(change.rows.where(inside), stored, names).unionByName(change.rows.where(f"NOT {inside}")))
    count = rows.count()
    counts = replace(change.counts, inserted=count, unchanged=change.counts.unchanged + change.counts.inserted - count)
    return replace(proposal, change=replace(change, counts=counts, rows=rows if count else None, held=rows))
