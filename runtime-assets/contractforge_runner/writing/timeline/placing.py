"""Puts each key's events in order, and works out the versions that they make. All of it runs after one shuffle."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...plan.preparation import ABSENT
from ..absent_columns import carried_forward
from ..actions import ACTION
from ..change import Incoming
from ..history import changed_columns
from .events import DELETED, MARK, SENT, STORED, mark, sort_key

_ORDER = ("__cf_place", "__cf_origin", "__cf_tie", "__cf_delivered")
_FORWARD = f"ORDER BY {', '.join(_ORDER)}"
_BACKWARD = f"ORDER BY {', '.join(f'{name} DESC' for name in _ORDER)}"
_SO_FAR = "ROWS UNBOUNDED PRECEDING"
_IS_SENT = f"__cf_origin = {SENT}"


def place(incoming: Incoming, events: DataFrame) -> DataFrame:
    """Each event, with what it does to the table and to what is remembered.

    `ACTION` counts a sent row. `__cf_adds` and `__cf_removes` say how the table changes, where `__cf_start`, `__cf_end`
    and `__cf_changed` describe the version to add. `__cf_mark` is what to remember, if `__cf_remembers` for its key.
    """
    key = f"PARTITION BY {', '.join(incoming.keys)}"
    events = _sifted(incoming, _ordered(incoming, events, key), key)
    live = f"{key}, __cf_dropped"
    return _changes(incoming, _cut(incoming, events, live), key, live)


def _add(events: DataFrame, **columns: str) -> DataFrame:
    return events.selectExpr("*", *(f"{sql} AS __cf_{name}" for name, sql in columns.items()))


def _ordered(incoming: Incoming, events: DataFrame, key: str) -> DataFrame:
    """Stored versions keep their order, even if it isn't that of their sequences."""
    events = _add(events, key=sort_key(incoming, events))
    highest = f"max(IF(__cf_origin = {STORED}, __cf_key, NULL)) OVER ({key} ORDER BY __cf_tie {_SO_FAR})"
    events = _add(events, place=f"IF(__cf_origin = {STORED}, {highest}, __cf_key)")
    if incoming.lacks:
        events = events.withColumn(ABSENT, F.expr(f"coalesce({ABSENT}, array())"))
        events = carried_forward(events, list(incoming.lacks), f"{key} {_FORWARD}", f"__cf_content <=> {DELETED}")
    return events.withColumn("__cf_content", F.expr(f"coalesce(__cf_content, {incoming.row_hash})"))


def _sifted(incoming: Incoming, events: DataFrame, key: str) -> DataFrame:
    """Set aside the rows that are sent again, and those that the policy finds late."""
    known = f"IF({_IS_SENT}, NULL, __cf_content)"
    whole = f"OVER ({key} {_FORWARD} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"
    twins = f"OVER ({key}, __cf_key, __cf_content ORDER BY __cf_origin, __cf_tie, __cf_delivered {_SO_FAR})"
    events = _add(
        events,
        latest=f"max(IF({_IS_SENT}, NULL, __cf_place)) {whole}",
        current=f"last({known}, true) {whole}",
        held=f"coalesce(last({known}, true) OVER ({key} {_FORWARD} {_SO_FAR}), {DELETED})",
        tied=f"lead(struct(__cf_place AS place)) OVER ({key} {_FORWARD}) <=> struct(__cf_place AS place)",
        twin=f"count(1) {twins} > 1",
        loaded=f"min(__cf_origin) {twins} < {SENT}",
    )
    behind = "coalesce(__cf_place < __cf_latest, __cf_latest IS NOT NULL)"
    # The last row of a tie counts even if it has been seen, since the tie goes to the later delivery.
    again = f"(__cf_twin AND __cf_tied) OR (__cf_loaded AND ({behind} OR __cf_current = {DELETED}))"
    late = "false"
    if incoming.plan["history"]["late"] != "apply":
        late = f"({behind} OR coalesce(__cf_place = __cf_latest, false))"
    harmless = "__cf_loaded OR __cf_content IN (__cf_held, __cf_current)"
    return _add(
        events, dropped=f"{_IS_SENT} AND ({again} OR {late})", late=f"{_IS_SENT} AND {late} AND NOT ({harmless})"
    )


def _cut(incoming: Incoming, events: DataFrame, live: str) -> DataFrame:
    """Find the events that open or close a version, and their times, which never run backwards."""
    forward = f"OVER ({live} {_FORWARD})"
    # By the clock, a late version starts where the next one does.
    following = f"min(__cf_moment) OVER ({live} {_BACKWARD} {_SO_FAR})"
    events = _add(events, time=f"coalesce(__cf_moment, {following}, {incoming.now})")
    events = _add(
        events,
        number=f"row_number() {forward}",
        before=f"coalesce(lag(__cf_content) {forward}, {DELETED})",
        after=f"lead(struct(__cf_content AS content, __cf_version AS version)) {forward}",
        follows_sent=f"coalesce(lag({_IS_SENT}) {forward}, false)",
        start=f"max(__cf_time) OVER ({live} {_FORWARD} {_SO_FAR})",
    )
    # A stored version becomes a repeat only if an earlier row with its values has just been sent.
    cuts = "NOT __cf_dropped AND (__cf_content <> __cf_before OR (__cf_version AND NOT __cf_follows_sent))"
    events = _add(events, cuts=cuts, opens=f"{cuts} AND __cf_content <> {DELETED}")
    version = "struct(__cf_place AS place, __cf_sequence AS sequence)"
    is_new = f"{_IS_SENT} OR (__cf_opens AND NOT __cf_version)"
    described = f"struct(__cf_start AS starts, __cf_opens AS opens, {is_new} AS is_new)"
    cut = f"OVER ({live}, __cf_cuts ORDER BY __cf_number)"
    events = _add(events, under=f"last(IF(__cf_opens, {version}, NULL), true) OVER ({live} {_FORWARD} {_SO_FAR})")
    return _add(events, next=f"lead({described}) {cut}", values=f"lead(struct({', '.join(incoming.names)})) {cut}")


def _changes(incoming: Incoming, events: DataFrame, key: str, live: str) -> DataFrame:
    deletes = f"__cf_content = {DELETED}"
    as_stored = "__cf_start <=> valid_from AND __cf_next.starts <=> valid_to AND NOT coalesce(__cf_next.is_new, false)"
    is_last_repeat = "NOT __cf_cuts AND (__cf_after.version OR NOT (__cf_after.content <=> __cf_content))"
    above = "coalesce(__cf_place > __cf_under.place, __cf_place IS NOT NULL)"
    kind = f"CASE WHEN NOT ({deletes}) THEN 'repeat' WHEN __cf_cuts THEN 'closes' ELSE 'idle' END"
    remembered = mark(incoming, "__cf_sequence", "__cf_under.sequence", kind, "__cf_start")
    events = _add(
        events,
        end="__cf_next.starts",
        stands=f"__cf_version AND __cf_opens AND {as_stored}",
        mark=f"CASE WHEN NOT __cf_dropped AND {above} AND ({deletes} OR {is_last_repeat}) THEN {remembered} END",
    )
    # The MERGE knows a version by its times, so those that share them are removed together.
    alike = f"{key}, valid_from, valid_to, __cf_version"
    news = f"{_IS_SENT} AND (__cf_cuts OR NOT __cf_loaded)"
    marked = f"__cf_origin = {MARK} OR __cf_mark IS NOT NULL"
    events = _add(
        events,
        remembers=f"NOT __cf_dropped AND bool_or({news}) OVER ({live}) AND bool_or({marked}) OVER ({live})",
        replaced=f"__cf_version AND bool_or(NOT __cf_stands) OVER ({alike})",
        first=f"min(__cf_tie) OVER ({alike}) = __cf_tie",
    )
    changed = f"""CASE WHEN __cf_stands THEN changed_columns WHEN NOT __cf_next.opens THEN 'DELETE'
        WHEN __cf_next.opens THEN {changed_columns(incoming, "__cf_values.", "")} END"""
    action = f"""CASE WHEN __cf_late THEN 'late' WHEN NOT ({_IS_SENT} AND __cf_cuts) THEN NULL
        WHEN {deletes} THEN 'delete' WHEN __cf_before = {DELETED} THEN 'insert' ELSE 'update' END"""
    return events.selectExpr(
        *incoming.names,
        *(f"__cf_{name}" for name in ("start", "end", "mark", "remembers", "number")),
        "IF(__cf_stands, row_hash, __cf_content) AS row_hash",
        "valid_from AS __cf_from",
        "valid_to AS __cf_to",
        "__cf_opens AND (NOT __cf_version OR __cf_replaced) AS __cf_adds",
        "__cf_replaced AND __cf_first AS __cf_removes",
        "__cf_opens AND __cf_end IS NOT NULL AND coalesce(is_current, true) AS __cf_expires",
        f"{changed} AS __cf_changed",
        f"{action} AS {ACTION}",
    )
