"""`upsert` and `hash_diff_upsert`: only new, changed and deleted rows reach the MERGE."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.frames import conformed
from .actions import ACTION, count_actions
from .change import Change, Counts, Incoming
from .comparison import actions, beside, to_remember, values


def upsert(incoming: Incoming) -> Change:
    if incoming.is_first_load or not incoming.count:
        return Change(Counts(inserted=incoming.count), incoming.complete(incoming.rows) if incoming.count else None)
    judged = beside(incoming, incoming.stored).selectExpr(*values(incoming), *actions(incoming))
    rows, found, held = count_actions(incoming, judged)
    counts = Counts.of(found, incoming.count)
    if counts.inserted + counts.updated == incoming.count and not incoming.lacks:
        # There is nothing to leave out, which spares a large batch the join to its actions.
        rows = incoming.rows
    rows, remembered = incoming.complete(rows), to_remember(incoming, held, found)
    if not (counts.updated or counts.deleted):
        return Change(counts, rows if counts.inserted else None, held=held, remembered=remembered)
    merge = f"ON {incoming.same_key}"
    if counts.deleted:
        merge += f" WHEN MATCHED AND s.{ACTION} = 'delete' THEN DELETE"
    if counts.updated:
        merge += " WHEN MATCHED THEN UPDATE SET *"
    if counts.inserted:
        merge += " WHEN NOT MATCHED THEN INSERT *"
    return Change(counts, rows, merge=merge, held=held, remembered=remembered)


def written_anew(incoming: Incoming, change: Change) -> DataFrame:
    """All of the table's rows once the change is made."""
    assert change.rows is not None
    rows = change.rows.where(f"{ACTION} <> 'delete'") if change.counts.deleted else change.rows
    rows = conformed(rows, incoming.schema)
    if change.counts.updated + change.counts.deleted == incoming.table_count:
        return rows
    return incoming.stored.alias("t").join(change.rows.alias("s"), F.expr(incoming.same_key), "left_anti").union(rows)
