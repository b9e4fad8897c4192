"""`snapshot_reconcile_soft_delete`: keys that the source no longer holds become inactive."""

from pyspark.sql import functions as F

from ..errors import WriteRefusedError
from ..plan.preparation import FAULTS
from .actions import ACTION, count_actions
from .change import HASH, Change, Counts, Incoming, assign, insert

_ACTIVE = ["true AS is_active", "CAST(NULL AS TIMESTAMP) AS deleted_at"]


def reconcile(incoming: Incoming) -> Change:
    if incoming.existing is None:
        rows = incoming.rows.selectExpr("*", *_ACTIVE)
        return Change(Counts(inserted=incoming.count), rows if incoming.count else None)
    keys = incoming.keys
    action = f"""CASE WHEN s.{HASH} IS NULL THEN CASE WHEN coalesce(t.is_active, true) THEN 'delete' END
        WHEN t.__cf_found IS NULL THEN 'insert'
        WHEN NOT (s.{HASH} <=> t.{HASH} AND t.is_active <=> true) THEN 'update' END AS {ACTION}"""
    names = [*incoming.names, "`row_hash`"]
    is_key = {key.lower() for key in keys}
    values = [f"coalesce(s.{name}, t.{name}) AS {name}" if name.lower() in is_key else f"s.{name}" for name in names]
    rows = incoming.join(incoming.existing, "full").selectExpr(*values, *_ACTIVE, action)
    if incoming.rejected is not None:
        # A quarantined row is still in the source.
        spared = incoming.rejected.selectExpr(*keys).alias("t")
        rows = rows.alias("s").join(spared, F.expr(f"{incoming.same_key} AND s.{ACTION} = 'delete'"), "left_anti")
    rows, found, held = count_actions(incoming, rows, ["insert", "update", "delete"])
    unchanged = incoming.count - found["insert"] - found["update"]
    counts = Counts(found["insert"], found["update"], found["delete"], unchanged=unchanged)
    if counts.deleted:
        _refuse_blind_deletes(incoming, counts.deleted)
    if not (counts.updated or counts.deleted):
        return Change(counts, rows if counts.inserted else None, held=held)
    names += ["`is_active`", "`deleted_at`"]
    merge = f"""ON {incoming.same_key}
        WHEN MATCHED AND s.{ACTION} = 'delete' THEN UPDATE SET t.is_active = false, t.deleted_at = {incoming.now}
        WHEN MATCHED THEN {assign(names)}"""
    if counts.inserted:
        merge += f" WHEN NOT MATCHED AND s.{ACTION} = 'insert' THEN {insert(names, incoming.schema)}"
    return Change(counts, rows, merge=merge, held=held)


def _refuse_blind_deletes(incoming: Incoming, deleted: int) -> None:
    if incoming.rejected is None:
        return
    keyless = " OR ".join(f"{key} IS NULL" for key in incoming.keys)
    if unreadable := incoming.rejected.where(f"{FAULTS} <> '' AND ({keyless})").count():
        raise WriteRefusedError(
            f"Nothing was written. {deleted} key(s) are missing from the snapshot, but the key of {unreadable} "
            "record(s) is unreadable, so they may be the same rows. Mend those records in the source."
        )
