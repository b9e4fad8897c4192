"""Without a sequence, only the order of loads says which of a key's records is newer. A replay must not undo that."""

import json
from collections.abc import Callable
from dataclasses import replace

from pyspark.sql import DataFrame

from ..commit.kept import BATCH
from ..commit.stored import kept_in
from ..engine.columns import folded, literal, quoted
from ..engine.frames import pinned
from ..engine.haste import SurpriseError
from ..errors import QualityError
from ..plan.preparation import FAULTS
from ..writing.ahead import surplus
from ..writing.change import Counts
from ..writing.key_scope import narrow
from .job import Job, Write, is_unordered

_FAULT = json.dumps(
    {
        "rule": "key_written_since",
        "reason": "Another record may have written this key since, and the contract has no sequence to tell which is "
        "newer. Declare one, or send the record again.",
    }
)


def load_unless_overtaken(
    job: Job, rows: DataFrame, load: Callable[[DataFrame, Callable[[Write], Write]], None]
) -> None:
    """Only a stored key can be overtaken, and an upsert finds out by itself whether there is one.

    `load` takes rows, and a check of their write that comes before its commit.
    """
    if job.plan["write"]["action"] == "merge" and is_unordered(job.plan):
        try:
            return load(rows, _only_new_keys)
        except (SurpriseError, QualityError):
            job.record.outcomes.pop()
    return load(_flag_overtaken(job, rows), lambda write: write)


def _only_new_keys(write: Write) -> Write:
    if write.proposal and replace(write.proposal.change.counts, inserted=0) != Counts():
        raise SurpriseError
    return write


def _flag_overtaken(job: Job, rows: DataFrame) -> DataFrame:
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
