"""Everything that is known of the batch's keys, as one frame of events.

Beside the table's columns, an event has these:

    __cf_origin    MARK (a remembered delete or repeat), STORED (read from the table) or SENT (in the batch)
    __cf_tie       its place among the events of one origin that share a sequence
    __cf_sequence  its sequence, as it was sent
    __cf_moment    when it took effect, or NULL if the clock is to say
    __cf_content   the hash of its tracked columns, or DELETED; NULL while a sent row may still lack some
    __cf_version   true for a row of the table, which alone has the history's own columns
"""

from pyspark.sql import DataFrame
from pyspark.sql.types import DateType, StringType, StructField, TimestampNTZType, TimestampType

from ...engine.columns import literal, quoted
from ...engine.text_order import kind_of
from ...plan.ordering import OrderColumn
from ...plan.preparation import ABSENT, DELETES, EFFECTIVE
from ...prepare.deduplicate import delivery_order, sort_keys
from ..change import Incoming
from ..sequences import MARKS

# On a tie, this is their order. A mark is never kept at the sequence of the version that it follows.
MARK, STORED, SENT = 0, 1, 2
DELETED = "'deleted'"
_NO_MOMENT = "CAST(NULL AS TIMESTAMP)"


def mark(incoming: Incoming, sequence: str, follows: str, kind: str, moment: str) -> str:
    """SQL for what is remembered of an event. `kind` is 'repeat', 'closes', or 'idle' for a delete of nothing."""
    effective = _effective(incoming)
    sent = quoted(effective.name) if effective else "CAST(NULL AS STRING)"
    return f"struct({sequence} AS sequence, {follows} AS follows, {kind} AS kind, {moment} AS moment, {sent} AS sent)"


def sort_key(incoming: Incoming, events: DataFrame) -> str:
    stated = incoming.plan["history"].get("sequence")
    undeclared = stated is not None and stated["undeclared"]
    order: OrderColumn = {"name": "__cf_sequence", "descending": False, "nullsFirst": True, "undeclared": undeclared}
    return sort_keys(events, [order], incoming.plan["keys"])[0]


def sent_sequence(incoming: Incoming, side: str = "") -> str:
    if stated := incoming.plan["history"].get("sequence"):
        return side + quoted(stated["name"])
    return side + EFFECTIVE if _effective(incoming) else f"coalesce({side}{EFFECTIVE}, {incoming.now})"


def stored_sequence(incoming: Incoming, side: str = "") -> str:
    if stated := incoming.plan["history"].get("sequence"):
        return side + quoted(stated["name"])
    effective = _effective(incoming)
    if effective is None:
        return f"{side}valid_from"
    # A version may start later than it was dated, since it never starts before the one that it follows.
    name = side + quoted(effective.name)
    readable = f"{kind_of(name)} = 'time'" if isinstance(effective.dataType, StringType) else "false"
    if isinstance(effective.dataType, DateType | TimestampType | TimestampNTZType):
        readable = "true"
    dated = f"CASE WHEN {readable} THEN try_cast(string({name}) AS TIMESTAMP) END"
    return f"CASE WHEN {name} IS NOT NULL THEN coalesce({dated}, {side}valid_from) END"


def _effective(incoming: Incoming) -> StructField | None:
    """The table's column that dates a version. A source's own `valid_from` is not stored as it was sent."""
    name = incoming.plan["history"].get("effective", "").lower()
    return next((field for field in incoming.fields if field.name.lower() == name), None)


def gather(incoming: Incoming, versions: DataFrame) -> DataFrame:
    """`versions` are the table's rows of the batch's keys."""
    sequence = sent_sequence(incoming)
    marks = incoming.remembered(f"array({mark(incoming, sequence, sequence, literal(''), _NO_MOMENT)})", exactly=True)
    events = _sent(incoming)
    for more in (_stored(incoming, versions, marks), *([] if marks is None else [_deletes(incoming, marks)])):
        events = events.unionByName(more, allowMissingColumns=True)
    return events


def _sent(incoming: Incoming) -> DataFrame:
    deletes = DELETES if incoming.plan["deletes"] else "false"
    lacking = [f"IF({when}, {literal(name.lower())}, NULL)" for name, when in incoming.lacks.items()]
    return incoming.rows.selectExpr(
        *incoming.names,
        f"{SENT} AS __cf_origin",
        f"{delivery_order(incoming.rows, incoming.plan['loadTime'])} AS __cf_delivered",
        f"{sent_sequence(incoming)} AS __cf_sequence",
        f"{EFFECTIVE} AS __cf_moment",
        f"IF({deletes}, {DELETED}, NULL) AS __cf_content",
        "false AS __cf_version",
        *([f"array_compact(array({', '.join(lacking)})) AS {ABSENT}"] if lacking else []),
    )


def _stored(incoming: Incoming, versions: DataFrame, marks: DataFrame | None) -> DataFrame:
    """Each version, followed by the repeat that is remembered of it and by the delete that only the table shows."""
    keys, dated = list(incoming.plan["keys"]), "sequence" not in incoming.plan["history"]
    versions = versions.selectExpr(
        "*", f"{stored_sequence(incoming)} AS __cf_sequence", f"{incoming.row_hash} AS __cf_content"
    )
    if marks is None:
        nothing = mark(incoming, "__cf_sequence", "__cf_sequence", literal(""), _NO_MOMENT)
        versions = versions.selectExpr("*", f"IF(false, array({nothing}), NULL) AS {MARKS}")
    else:
        versions = versions.join(marks, keys, "left")
    over = f"""OVER (PARTITION BY {", ".join(incoming.keys)}
        ORDER BY valid_from, valid_to NULLS LAST, __cf_key, __cf_content)"""
    versions = versions.selectExpr("*", f"{sort_key(incoming, versions)} AS __cf_key").selectExpr(
        "*",
        f"2 * row_number() {over} AS __cf_tie",
        f"lead(struct(valid_from AS starts, __cf_sequence AS sequence)) {over} AS __cf_next",
    )
    is_last_of_tie = "(__cf_next IS NULL OR NOT (__cf_next.sequence <=> __cf_sequence))"
    own = f"filter({MARKS}, m -> m.follows <=> __cf_sequence AND {is_last_of_tie})"
    ended = "NOT is_current AND (changed_columns <=> 'DELETE' OR coalesce(valid_to < __cf_next.starts, true))"
    unmarked = f"{ended} AND NOT coalesce(exists({own}, m -> m.kind = 'closes'), false)"
    ends = "CAST(coalesce(valid_to, valid_from) AS TIMESTAMP)"
    itself = mark(incoming, "__cf_sequence", "__cf_sequence", "'version'", "CAST(valid_from AS TIMESTAMP)")
    delete = mark(incoming, ends if dated else "__cf_sequence", "__cf_sequence", "'closes'", ends)
    repeat = f"get(filter({own}, m -> m.kind = 'repeat'), 0)"
    events = versions.selectExpr(
        "*", f"explode(array_compact(array({itself}, IF({unmarked}, {delete}, NULL), {repeat}))) AS __cf_event"
    )
    # A repeat has its version's values, but its own sequence and date.
    replaced = {}
    if effective := _effective(incoming):
        replaced[effective.name.lower()] = "__cf_event.sent"
    if not dated:
        replaced[incoming.plan["history"]["sequence"]["name"].lower()] = "__cf_event.sequence"
    is_version = "__cf_event.kind = 'version'"
    return events.selectExpr(
        *(f"{replaced.get(f.name.lower(), quoted(f.name))} AS {quoted(f.name)}" for f in incoming.fields),
        f"IF(__cf_event.kind = 'repeat', {MARK}, {STORED}) AS __cf_origin",
        "CASE __cf_event.kind WHEN 'version' THEN __cf_tie WHEN 'closes' THEN __cf_tie + 1 ELSE -1 END AS __cf_tie",
        "__cf_event.sequence AS __cf_sequence",
        "__cf_event.moment AS __cf_moment",
        f"IF(__cf_event.kind = 'closes', {DELETED}, __cf_content) AS __cf_content",
        f"{is_version} AS __cf_version",
        *(f"IF({is_version}, {name}, NULL) AS {name}" for name in incoming.plan["control"]),
    )


def _deletes(incoming: Incoming, marks: DataFrame) -> DataFrame:
    each = marks.selectExpr("*", f"posexplode({MARKS}) AS (__cf_tie, __cf_event)").where("__cf_event.kind <> 'repeat'")
    return each.selectExpr(
        *incoming.keys,
        f"{MARK} AS __cf_origin",
        "__cf_tie",
        "__cf_event.sequence AS __cf_sequence",
        "__cf_event.moment AS __cf_moment",
        f"{DELETED} AS __cf_content",
        "false AS __cf_version",
    )
