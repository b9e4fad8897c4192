"""Turns the placed events into one change of the table."""

from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...engine.columns import column, quoted
from ...engine.frames import pinned, release, totals
from ...errors import WriteRefusedError
from ...plan.preparation import DELETES, EFFECTIVE
from ...quality.uniqueness import repeated_keys
from .. import sizes
from ..actions import ACTION, action_counts
from ..change import Change, Counts, Incoming
from ..comparison import FOUND, beside, same
from ..history import current_versions, first_versions
from ..sequences import MARKS, Entries
from .events import gather, sent_sequence, stored_sequence
from .placing import place


def place_versions(incoming: Incoming) -> Change:
    if not incoming.count:
        return Change(Counts())
    if incoming.count < sizes.LARGE_TABLE or repeated_keys(incoming.rows, incoming.count, incoming.plan["keys"]):
        return _change(incoming)
    # Sorting is dear, and a large batch with one row for each key is mostly a first load, or rows that are stored.
    if incoming.is_first_load:
        return first_versions(incoming, f"coalesce({EFFECTIVE}, {incoming.now})")
    news = pinned(_not_stored(incoming))
    try:
        return _change(replace(incoming, rows=news), news.count())
    finally:
        release(news)


def _not_stored(incoming: Incoming) -> DataFrame:
    tests = [FOUND, same(incoming), f"{sent_sequence(incoming, 's.')} <=> {stored_sequence(incoming, 't.')}"]
    if incoming.plan["deletes"]:
        tests.append(f"NOT s.{DELETES}")
    joined = beside(incoming, current_versions(incoming))
    return joined.where(f"NOT ({' AND '.join(tests)})").selectExpr(*(f"s.{quoted(n)}" for n in incoming.rows.columns))


def _change(incoming: Incoming, sent: int | None = None) -> Change:
    keys = incoming.rows.selectExpr(*incoming.keys)
    few = (incoming.count if sent is None else sent) <= sizes.FEW_KEYS
    versions = incoming.stored.join(F.broadcast(keys) if few else keys, list(incoming.plan["keys"]), "left_semi")
    matters = "__cf_adds OR __cf_removes OR (__cf_remembers AND (__cf_number = 1 OR __cf_mark IS NOT NULL))"
    held = pinned(place(incoming, gather(incoming, versions)).where(f"{ACTION} IS NOT NULL OR {matters}"))
    counted = {name: f"count_if(__cf_{name})" for name in ("adds", "removes", "expires")}
    found = totals(held, action_counts() | counted | {"keys": "count_if(__cf_remembers AND __cf_number = 1)"})
    if found["late"] and incoming.plan["history"]["late"] == "reject":
        release(held)
        raise WriteRefusedError(
            f"Nothing was written. {found['late']} row(s) are no newer, by scd2_sequence_by, than their key's latest "
            "event, and scd2_late_arriving_policy is reject. Remove them from the source, or use ignore or apply."
        )
    counts = Counts.of(found, incoming.count, found["expires"])
    marks = "array_sort(collect_list(IF(__cf_mark IS NULL, NULL, struct(__cf_number, __cf_mark)))).__cf_mark"
    by_key = held.where("__cf_remembers").groupBy(*map(column, incoming.plan["keys"]))
    remembered = Entries(by_key.agg(F.expr(f"{marks} AS {MARKS}")), found["keys"])
    control = ["__cf_start AS valid_from", "__cf_end AS valid_to", "__cf_end IS NULL AS is_current"]
    rows = held.selectExpr("*", *control, "__cf_changed AS changed_columns")
    if not found["removes"]:
        return Change(counts, rows.where("__cf_adds") if found["adds"] else None, held=held, remembered=remembered)
    # A version that changes needs two source rows: one that matches it, and one that matches nothing.
    roles = "explode(array_compact(array(IF(__cf_removes, true, NULL), IF(__cf_adds, false, NULL)))) AS __cf_matches"
    merge = f"""ON {incoming.same_key} AND t.valid_from <=> s.__cf_from AND t.valid_to <=> s.__cf_to AND s.__cf_matches
        WHEN MATCHED THEN DELETE
        WHEN NOT MATCHED AND NOT s.__cf_matches THEN INSERT *"""
    return Change(counts, rows.selectExpr("*", roles), merge=merge, held=held, remembered=remembered)
