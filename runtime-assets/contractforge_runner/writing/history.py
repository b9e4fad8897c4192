"""`historical` by the clock: each change closes the key's current version at the moment when the next one opens."""

from pyspark.sql import DataFrame

from ..engine.columns import comparable, folded, literal
from .actions import ACTION, count_actions
from .change import Change, Counts, Incoming
from .comparison import actions, beside, to_remember, values

_OPEN = ["CAST(NULL AS TIMESTAMP) AS valid_to", "true AS is_current", "CAST(NULL AS STRING) AS changed_columns"]


def first_versions(incoming: Incoming, opens: str) -> Change:
    """For an empty table, and one row of each key."""
    rows = incoming.complete(incoming.rows).selectExpr("*", f"{opens} AS valid_from", *_OPEN)
    return Change(Counts(inserted=incoming.count), rows if incoming.count else None)


def current_versions(incoming: Incoming) -> DataFrame:
    return incoming.stored.where("is_current")


def add_versions(incoming: Incoming) -> Change:
    if incoming.is_first_load:
        return first_versions(incoming, incoming.now)
    opens = f"CAST(greatest({incoming.now}, t.valid_from) AS TIMESTAMP) AS valid_from"
    joined = beside(incoming, current_versions(incoming))
    rows, found, held = count_actions(incoming, joined.selectExpr(*values(incoming), opens, *_OPEN, *actions(incoming)))
    closed = found["update"] + found["delete"]
    counts = Counts.of(found, incoming.count, expired=closed)
    rows, remembered = incoming.complete(rows), to_remember(incoming, held, found)
    if not closed:
        return Change(counts, rows if counts.inserted else None, held=held, remembered=remembered)
    # A changed key needs two source rows: one that matches the current version, and one that matches nothing.
    roles = f"CASE {ACTION} WHEN 'update' THEN array(true, false) ELSE array({ACTION} = 'delete') END"
    changed = changed_columns(incoming, "s.", "t.")
    merge = f"""ON {incoming.same_key} AND t.is_current AND s.__cf_closes
        WHEN MATCHED THEN UPDATE SET t.is_current = false, t.valid_to = s.valid_from,
            t.changed_columns = CASE WHEN s.{ACTION} = 'delete' THEN 'DELETE' ELSE {changed} END
        WHEN NOT MATCHED AND NOT s.__cf_closes THEN INSERT *"""
    rows = rows.selectExpr("*", f"explode({roles}) AS __cf_closes")
    return Change(counts, rows, merge=merge, held=held, remembered=remembered)


def changed_columns(incoming: Incoming, one: str, other: str) -> str:
    """SQL that names the columns in which two rows differ. `one` and `other` are their qualifiers."""
    skipped = folded([*incoming.plan["keys"], *incoming.plan["loadTime"]])
    differing = [
        f"CASE WHEN NOT ({comparable(field, one)} <=> {comparable(field, other)}) THEN {literal(field.name)} END"
        for field in incoming.fields
        if field.name.lower() not in skipped
    ]
    return f"concat_ws(',', {', '.join(differing or ['NULL'])})"
