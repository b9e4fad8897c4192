"""`repair backfill`: a range of the table is loaded again from all that the source holds. Progress stays as it is."""

from collections import Counter
from dataclasses import replace
from functools import partial

from pyspark.sql import DataFrame

from ..commit.closing import Closing
from ..engine.columns import quoted, require
from ..engine.explaining import explaining
from ..engine.frames import no_rows, pinned, release
from ..errors import SourceError
from ..plan.backfill import BackfillPlan, BackfillWindow
from ..plan.job import JobPlan
from ..plan.repair import BackfillRequest
from ..writing.ahead import with_range
from ..writing.change import Deletion
from .job import Job, Write, in_one_batch, is_unordered
from .rebuild import count_lost, refuse_loss


def backfill(job: Job, request: BackfillRequest) -> None:
    plan, span = _by_window(in_one_batch(job.plan)), request["range"]
    pipeline = job.pipeline(plan, job.loader(plan, lambda _: None))
    batch = next(pipeline.read(whole=True), None)
    if batch is None or batch.rows is None:
        raise SourceError(f"Nothing was changed. The source has no records to backfill {job.target.label} from.")
    with explaining(batch.explain):
        rows, derived = pipeline.prepared(batch.rows)
        require(rows, [span["column"]], span["field"])
        rows = pinned(_not_overtaken(job, rows.where(span["span"]), span))
        rows.count()

    def each_window(executes: bool) -> Counter[str]:
        found: Counter[str] = Counter()
        for window in span["windows"]:
            outcome = job.begin(window["name"] if len(span["windows"]) > 1 else None)
            loader = job.loader(plan, partial(_reload, job, window, found, request["allowLoss"] if executes else None))
            loader.load(rows.where(window["sql"]), derived, {**job.ledger.state, "ahead": []}, outcome)
        return found

    job.report({"windows": len(span["windows"])})
    try:
        # No window may be committed if a later one would be refused.
        if job.executes and len(span["windows"]) > 1 and plan["write"]["blind"] and not request["allowLoss"]:
            earlier = list(job.record.outcomes)
            lost = each_window(executes=False)["rows_lost"]
            job.record.outcomes[:] = earlier
            refuse_loss(job, lost, allowed=False)
        each_window(job.executes)
    finally:
        release(rows)


def _by_window(plan: JobPlan) -> JobPlan:
    """A window may be empty, and has no watermark."""
    rules = [rule for rule in plan["quality"]["rules"] if rule["check"] != "count"]
    return {
        **plan,
        "quality": {**plan["quality"], "rules": rules},
        "progress": {**plan["progress"], "watermarkColumns": []},
    }


def _not_overtaken(job: Job, rows: DataFrame, span: BackfillPlan) -> DataFrame:
    """Without a sequence, a key that has since moved past the range must not go back to a record of it."""
    target, write = job.target, job.plan["write"]
    if not is_unordered(job.plan) or target.schema is None or not target.has_rows:
        return rows
    require(rows, write["keys"], "merge_keys")
    later = target.read(target.schema).where(span["beyond"]).selectExpr(*map(quoted, write["keys"]))
    return rows.join(later, list(write["keys"]), "left_anti").selectExpr(*map(quoted, rows.columns))


def _reload(job: Job, window: BackfillWindow, found: Counter[str], allow_loss: bool | None, write: Write) -> None:
    """`allow_loss` is None when the window is only counted. A keyed mode merges the range, and so loses no row."""
    target, proposal = job.target, write.proposal
    assert proposal is not None
    change, schema, lost = proposal.change, proposal.evolution.schema, 0
    if job.plan["write"]["blind"] and target.has_rows and target.schema:
        stored = target.read(target.schema).where(window["inside"])
        if replaced := stored.count():
            fresh = no_rows(job.spark, schema) if change.rows is None else change.rows
            lost, counts = count_lost(job, stored, fresh), replace(change.counts, deleted=replaced)
            change = Deletion(counts, fresh, where=window["inside"])
    counts = change.counts
    written, replaced = counts.inserted + counts.updated, counts.updated + counts.deleted
    found.update(rows_written=written, rows_replaced=replaced, rows_lost=lost)
    job.report(found)
    if allow_loss is None:
        return
    refuse_loss(job, lost, allow_loss)
    state = with_range({**write.state, "ahead": job.ledger.state.get("ahead", [])}, window["inside"])
    job.commit(Write(write.outcome, state, replace(proposal, change=change), write.rejected), Closing())
