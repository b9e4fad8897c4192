"""Counts what a keyed write does to each key, and keeps the rows that it acts on."""

from collections.abc import Sequence
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.columns import folded, quoted
from ..engine.frames import pinned, totals
from . import sizes
from .change import Incoming

# A working column: what happens to the row's key.
ACTION = "__cf_action"


class Acting(NamedTuple):
    rows: DataFrame
    found: dict[str, int]
    # What to release once the rows are written.
    held: DataFrame


def count_actions(incoming: Incoming, judged: DataFrame, actions: Sequence[str]) -> Acting:
    """`judged` has keys and their ACTION, or NULL. Any other column that the incoming rows have is theirs, unchanged.

    Of a large batch those columns are left out until the actions are known, so the join that judges it moves only
    what it compares.
    """
    keys = list(incoming.plan["keys"])
    own = folded(incoming.rows.columns) - folded(keys) if incoming.count > sizes.SMALL_BATCH else set()
    set_aside = [name for name in judged.columns if name.lower() in own]
    held = pinned(judged.where(f"{ACTION} IS NOT NULL").drop(*set_aside))
    found = totals(held, {name: f"count(CASE WHEN {ACTION} = '{name}' THEN 1 END)" for name in actions})
    if not set_aside:
        return Acting(held, found, held)
    rest = incoming.rows.selectExpr(*incoming.keys, *map(quoted, set_aside))
    if sum(found.values()) <= sizes.FEW_KEYS:
        rest = rest.join(F.broadcast(held), keys, "left_semi")
    return Acting(held.join(rest, keys, "left"), found, held)
