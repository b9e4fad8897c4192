"""`repair rebuild`: a first load of the source, which takes the place of the table's rows in one commit."""

import json
from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql.types import AtomicType, DataType, StructField

from ..commit.stored import without_progress
from ..engine.columns import folded, quoted, visible
from ..errors import SourceError, WriteRefusedError
from ..plan.changes import WRITTEN_BY
from ..plan.repair import RebuildRequest
from ..writing.ahead import surplus
from .changes import remember
from .job import Job, Write, in_one_batch
from .replacement import Blank, replacing


def rebuild(job: Job, request: RebuildRequest) -> None:
    target, ledger = job.target, job.ledger
    before = ledger.state
    ledger.state = {**without_progress(before, rereads=True), "keys": before["keys"], "groups": before["groups"]}
    remember(job)

    def handle(write: Write) -> None:
        if write.proposal is None:
            return
        change = write.proposal.change
        rows = None if change.rows is None else change.rows.to(write.proposal.evolution.schema)
        stored = target.read(target.schema) if target.schema and target.has_rows else None
        count = 0 if stored is None else stored.count()
        lost = 0 if stored is None else count_lost(job, stored, rows)
        rejected = write.rejected[2] if write.rejected else 0
        job.report(
            {"rows_now": count, "rows_after": change.counts.inserted, "rows_lost": lost, "rows_rejected": rejected}
        )
        if not job.executes:
            return
        refuse_loss(job, lost, request["allowLoss"])
        counted = replace(write.proposal, change=replace(change, counts=replace(change.counts, deleted=count)))
        proposal, closing = replacing(job, counted)
        write.outcome.skip_reason = None
        job.commit(replace(write, proposal=proposal), replace(closing, aftermath={"run": job.run_id, "rebuilt": True}))

    plan, blank = in_one_batch(job.plan), Blank(target)
    job.pipeline(plan, job.loader(plan, handle, blank), blank).run()
    if "rows_after" not in job.record.repair:
        raise SourceError(f"Nothing was changed. The source has no records to rebuild {target.label} from.")


def count_lost(job: Job, stored: DataFrame, fresh: DataFrame | None) -> int:
    """The stored rows without a counterpart: one with their key or, where a key has several rows, with their values."""
    noted = json.loads(job.target.properties.get(WRITTEN_BY, "{}"))
    write = job.plan["write"]
    if fresh is None:
        return stored.count()
    types = {field.name.lower(): field.dataType for field in fresh.schema}
    ignored = {*write["loadTime"], *write["control"], *job.plan["changes"]["derived"], "row_hash"}
    names = (folded(visible(stored.columns)) & types.keys()) - folded(ignored)
    keys = folded(noted.get("keys", write["keys"]))
    if keys and keys <= types.keys() and "valid_to" not in stored.columns:
        names = keys
    values = [_as_type(field, types[field.name.lower()]) for field in stored.schema if field.name.lower() in names]
    return surplus(stored.selectExpr(*values), fresh, names).count() if names else stored.count()


def _as_type(field: StructField, kind: DataType) -> str:
    name, plain = quoted(field.name), isinstance(field.dataType, AtomicType) and isinstance(kind, AtomicType)
    return (
        f"try_cast(CAST({name} AS STRING) AS {kind.simpleString()}) AS {name}"
        if plain and field.dataType != kind
        else name
    )


def refuse_loss(job: Job, lost: int, allowed: bool) -> None:
    if lost and not allowed:
        raise WriteRefusedError(
            f"Nothing was changed. {lost} row(s) of {job.target.label} would be lost, because the source no longer "
            "gives them as they are stored. Restore them in the source, or add --allow-loss."
        )
