"""`repair erase`: the matching rows leave the table, its history and its rejected records, and then its old files."""

from contextlib import suppress

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..commit.closing import Closing
from ..commit.kept import BATCH
from ..commit.stored import kept_in
from ..engine.columns import quoted
from ..engine.frames import pinned
from ..engine.iceberg import tally
from ..engine.jvm import reason
from ..errors import PreparationError, WriteRefusedError
from ..evidence.quarantine import REF
from ..plan.incremental import UNREAD_TAG
from ..plan.repair import PART, EraseRequest
from ..plan.state import State
from ..writing.change import Change, Counts, Deletion
from ..writing.modes import Proposal
from ..writing.schema_policy import Evolution
from ..writing.sequences import forget
from ..writing.target import BRANCH_PREFIX
from .aftermath import resolved, stage_amendments
from .job import Job, Write
from .matching import Matcher


def erase(job: Job, request: EraseRequest) -> None:
    target, where = job.target, f"({request['where']}\n)"
    job.record.teller.hide(request["values"])
    if target.schema is None:
        raise WriteRefusedError(f"There is no table {target.label} to erase from.")
    _refuse_held_snapshots(job)
    stored, keys = target.read(target.schema), list(job.plan["write"]["keys"])
    try:
        matching = stored.where(where)
    except AnalysisException as error:
        raise PreparationError(f"--where: {reason(error)}") from None
    erased_keys = pinned(matching.selectExpr(*map(quoted, keys)).distinct()) if keys else None
    # The versions of a key are one history, whichever of them the condition names.
    versions = erased_keys if job.plan["write"]["action"] == "version" else None
    count = (matching if versions is None else stored.join(versions, keys, "left_semi")).count()
    matcher = Matcher(job, where, request["values"], erased_keys)
    refs = pinned(matcher.rejected())
    job.report({"rows_erased": count, "rejected_records_erased": refs.count(), **matcher.in_source()})
    if not job.executes:
        return

    stage = job.ledger.next_stage()
    state: State = {**_without_records(job, refs, stage), "undo": []}
    if erased_keys is not None and "sequences" in state:
        state = _without_sequences(job, state, where, erased_keys)
    blank = [F.lit(None).cast("string").alias(name) for name in ("rule_name", "error_reason")]
    marks = [F.expr(resolved(job.run_id, "erased")).alias("reason"), F.lit("{}").alias("record_payload")]
    amendments = stage_amendments(job, refs.select(REF, *blank, *marks), stage)
    change = _without_rows(job, stored, where, versions, Counts(deleted=count))
    closing = Closing(
        shaped=True, aftermath={"run": job.run_id, "amendments": amendments, "purge": True}, undoable=False
    )
    job.commit(Write(job.begin(), state, Proposal(Evolution(target.schema, []), change, None), None), closing)


def _refuse_held_snapshots(job: Job) -> None:
    assert job.target.metadata is not None
    held = sorted(n for n in job.target.metadata.refs if n != "main" and not n.startswith((BRANCH_PREFIX, UNREAD_TAG)))
    obstacle = f"has the tag or branch {', '.join(held)}. Drop it" if held else None
    if job.target.properties.get("gc.enabled", "true").lower() != "true":
        obstacle = "has gc.enabled=false. Remove that property"
    if obstacle:
        raise WriteRefusedError(
            f"Nothing was erased, since old files could not be deleted. {job.target.label} {obstacle}."
        )


def _without_rows(job: Job, stored: DataFrame, where: str, keys: DataFrame | None, counts: Counts) -> Change:
    """A delete file only hides a row, so a table that has or would get any is written anew."""
    assert job.target.metadata is not None
    modes = [job.target.properties.get(f"write.{name}.mode") for name in ("delete", "merge")]
    if tally(job.target.metadata.current, "total-delete-files") or (counts.deleted and "merge-on-read" in modes):
        rest = (
            stored.where(f"NOT coalesce({where}, false)")
            if keys is None
            else stored.join(keys, keys.columns, "left_anti")
        )
        return Change(counts, rest, replace=True)
    if not counts.deleted:
        return Change(counts)
    if keys is None:
        return Deletion(counts, stored, where=where)
    same = " AND ".join(f"t.{quoted(key)} = s.{quoted(key)}" for key in keys.columns)
    return Change(counts, keys, merge=f"ON {same} WHEN MATCHED THEN DELETE")


def _without_sequences(job: Job, state: State, where: str, keys: DataFrame) -> State:
    """A key that was deleted earlier is remembered too, and goes if the condition is on the keys alone."""
    for segment in state["sequences"]["segments"]:
        entries = job.spark.read.parquet(job.ledger.uri(segment["folder"]))
        if len(entries.columns) != len(keys.columns) + 1:
            # They were remembered under other keys, and mean nothing now.
            return {**state, "sequences": {**state["sequences"], "segments": []}}
        with suppress(AnalysisException):
            keys = keys.union(entries.select(entries.columns[:-1]).toDF(*keys.columns).where(where))
    return forget(job.spark, job.ledger.uri, state, keys, job.ledger.open_folder())


def _without_records(job: Job, refs: DataFrame, stage: str) -> State:
    """Each folder that holds one of the records gives way to a copy without them."""
    state, kept = job.kept.unexpired(job.ledger.state), job.kept
    touched = {name for (name,) in refs.selectExpr(BATCH).distinct().collect()}
    settled, batches = kept.settled(state), []
    for at, batch in enumerate(kept_in(state)["batches"]):
        if batch["name"] in touched:
            folder = f"{stage}-{at}"
            kept.write(next(kept.read([batch])).join(refs, REF, "left_anti"), folder)
            batch = {**batch, "folder": folder}
            if batch["waiting"]:
                left = next(kept.read([batch]))
                done = None if settled is None else settled.where(f"{PART} IS NULL")
                batch["waiting"] = (left if done is None else left.join(done, REF, "left_anti")).count()
        batches.append(batch)
    return {**state, "rejected": {**kept_in(state), "batches": batches}}
