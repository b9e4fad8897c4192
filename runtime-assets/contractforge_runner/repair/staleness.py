"""Without a sequence, only the order of loads says which of a key's records is newer. A replay must not undo that."""

import json

from pyspark.sql import DataFrame

from ..commit.kept import BATCH
from ..commit.stored import kept_in
from ..engine.columns import folded, literal, quoted
from ..engine.frames import pinned
from ..plan.preparation import FAULTS
from ..writing.ahead import surplus
from ..writing.key_scope import narrow
from .job import Job, is_unordered

_FAULT = json.dumps(
    {
        "rule": "key_written_since",
        "reason": "Another record may have written this key since, and the contract has no sequence to tell which is "
        "newer. Declare one, or send the record again.",
    }
)


def flag_overtaken(job: Job, rows: DataFrame) -> DataFrame:
    """Gives a fault to each row whose key is stored, unless it is stored just as before the record's own load."""
    target, keys = job.target, list(job.plan["write"]["keys"])
    if not is_unordered(job.plan) or not target.has_rows or not folded(keys) <= folded(rows.columns):
        return rows
    assert target.metadata is not None and target.schema is not None
    wanted = rows.selectExpr(*map(quoted, keys)).where(" AND ".join(f"{quoted(key)} IS NOT NULL" for key in keys))
    near = narrow(target.read(target.schema), target.row_count, wanted, wanted.count(), keys)[0]
    now = pinned(near.join(wanted, keys, "left_semi"))
    rows = rows.selectExpr("*", f"{BATCH} AS __cf_batch")
    met = [name for (name,) in rows.join(now, keys, "left_semi").select("__cf_batch").distinct().collect()]
    snapshots = {each["name"]: each["snapshot"] for each in kept_in(job.ledger.state)["batches"]}
    overtaken = None
    for batch in met:
        changed, snapshot = now, int(snapshots.get(batch) or 0)
        if snapshot in target.metadata.snapshots:
            then = job.spark.sql(f"SELECT * FROM {target.name} VERSION AS OF {snapshot}")
            if folded(keys) <= folded(then.columns):
                shared = folded(now.columns) & folded(then.columns)
                changed = surplus(now, then.join(wanted, keys, "left_semi"), shared)
        found = changed.selectExpr(*map(quoted, keys), f"{literal(batch)} AS __cf_batch", "true AS __cf_overtaken")
        overtaken = found if overtaken is None else overtaken.union(found)
    if overtaken is None:
        return rows
    faults = f"concat_ws(',', nullif({FAULTS}, ''), IF(__cf_overtaken, {literal(_FAULT)}, NULL)) AS {FAULTS}"
    joined = rows.join(overtaken.distinct(), [*keys, "__cf_batch"], "left")
    return joined.selectExpr(*(faults if name == FAULTS else quoted(name) for name in rows.columns))
