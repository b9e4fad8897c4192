"""Counts what a keyed write does to each key, and keeps the rows that it acts on."""

from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.columns import folded, quoted
from ..engine.frames import pinned, totals
from . import sizes
from .change import Incoming

# A working column: what happens to the row's key.
ACTION = "__cf_action"
_WRITES = ("insert", "update", "delete")


class Acting(NamedTuple):
    # The rows that change the table.
    rows: DataFrame
    found: dict[str, int]
    # Every row with an action, to release once the rows are written.
    held: DataFrame


def action_counts() -> dict[str, str]:
    return {name: f"count(CASE WHEN {ACTION} = '{name}' THEN 1 END)" for name in (*_WRITES, "late", "remember")}


def count_actions(incoming: Incoming, judged: DataFrame) -> Acting:
    """`judged` has keys and their ACTION, or NULL. A column that no incoming row lacks is theirs, unchanged.

    Of a large batch those columns are left out until the actions are known, so the join that judges it moves only
    what it compares.
    """
    keys = list(incoming.plan["keys"])
    own = (
        folded(incoming.rows.columns) - folded([*keys, *incoming.lacks])
        if incoming.count > sizes.SMALL_BATCH
        else set()
    )
    set_aside = [name for name in judged.columns if name.lower() in own]
    held = pinned(judged.where(f"{ACTION} IS NOT NULL").drop(*set_aside))
    found = totals(held, action_counts())
    if not set_aside:
        return Acting(held.where(f"{ACTION} IN {_WRITES}"), found, held)
    stored = held.where(f"{ACTION} IN ('insert', 'update')")
    if found["insert"] + found["update"] <= sizes.FEW_KEYS and not incoming.lacks:
        stored = F.broadcast(stored)
    rows = incoming.rows.selectExpr(*incoming.keys, *map(quoted, set_aside)).join(stored, keys)
    if found["delete"]:
        rows = rows.unionByName(held.where(f"{ACTION} = 'delete'"), allowMissingColumns=True)
    return Acting(rows, found, held)
