"""`snapshot_reconcile_soft_delete`: keys that the source no longer holds become inactive."""

from pyspark.sql import functions as F

from ..errors import WriteRefusedError
from ..plan.preparation import FAULTS
from .actions import ACTION, count_actions
from .change import Change, Counts, Incoming
from .comparison import FOUND, beside, same, values

_ACTIVE = ["true AS is_active", "CAST(NULL AS TIMESTAMP) AS deleted_at"]


def reconcile(incoming: Incoming) -> Change:
    if incoming.existing is None:
        rows = incoming.complete(incoming.rows).selectExpr("*", *_ACTIVE)
        return Change(Counts(inserted=incoming.count), rows if incoming.count else None)
    keys = incoming.keys
    action = f"""CASE WHEN s.__cf_sent IS NULL THEN CASE WHEN coalesce(t.is_active, true) THEN 'delete' END
        WHEN NOT ({FOUND}) THEN 'insert'
        WHEN NOT ({same(incoming)} AND t.is_active <=> true) THEN 'update' END AS {ACTION}"""
    either = {f"s.{key}".lower(): f"coalesce(s.{key}, t.{key}) AS {key}" for key in keys}
    stored = [either.get(value.lower(), value) for value in values(incoming)]
    joined = beside(incoming, incoming.existing, "full" if incoming.plan["replacesAll"] else "left")
    rows = joined.selectExpr(*stored, *_ACTIVE, action)
    if incoming.rejected is not None:
        # A quarantined row is still in the source.
        spared = incoming.rejected.selectExpr(*keys).alias("t")
        rows = rows.alias("s").join(spared, F.expr(f"{incoming.same_key} AND s.{ACTION} = 'delete'"), "left_anti")
    rows, found, held = count_actions(incoming, rows)
    rows = incoming.complete(rows)
    unchanged = incoming.count - found["insert"] - found["update"]
    counts = Counts(found["insert"], found["update"], found["delete"], unchanged=unchanged)
    if counts.deleted:
        _refuse_blind_deletes(incoming, counts.deleted)
    if not (counts.updated or counts.deleted):
        return Change(counts, rows if counts.inserted else None, held=held)
    merge = f"""ON {incoming.same_key}
        WHEN MATCHED AND s.{ACTION} = 'delete' THEN UPDATE SET t.is_active = false, t.deleted_at = {incoming.now}
        WHEN MATCHED THEN UPDATE SET *"""
    if counts.inserted:
        merge += f" WHEN NOT MATCHED AND s.{ACTION} = 'insert' THEN INSERT *"
    return Change(counts, rows, merge=merge, held=held)


def _refuse_blind_deletes(incoming: Incoming, deleted: int) -> None:
    if incoming.rejected is None:
        return
    keyless = " OR ".join(f"{key} IS NULL" for key in incoming.keys)
    if unreadable := incoming.rejected.where(
        f"{FAULTS} <> '' AND ({keyless} OR {incoming.plan['keyInDoubt']})"
    ).count():
        raise WriteRefusedError(
            f"Nothing was written. {deleted} key(s) are missing from the snapshot, but {unreadable} record(s) are "
            "malformed or have an unreadable key, so they may be the same rows. Mend those records in the source."
        )
