"""A run's work once its parts are open: what a dead run left, the contract's changes, and then the load or repair."""

from ..commit.closing import Closing
from ..errors import WriteRefusedError
from ..evidence.outcome import Outcome
from ..evidence.watermark import describe
from ..loader import Loader
from ..pipeline import Pipeline
from ..plan.binding import unknown
from ..plan.repair import RepairRequest
from ..writing.target import TableMovedError
from . import aftermath
from .backfill import backfill
from .changes import carry_out
from .erase import erase
from .job import Job
from .rebuild import rebuild
from .replay import replay
from .undo import undo


def perform(job: Job, request: RepairRequest | None) -> None:
    try:
        _perform(job, request)
    except TableMovedError:
        raise WriteRefusedError(
            f"Nothing was written. Something else committed to {job.target.label} meanwhile. Try again."
        ) from None


def _perform(job: Job, request: RepairRequest | None) -> None:
    ledger, committer = job.ledger, job.committer
    if request:
        job.report({"kind": request["kind"], "requested_by": request["requestedBy"]})
    if job.executes:
        committer.recover()
    if request and request["kind"] in ("undo", "rebuild"):
        ledger.open_unchecked()
    else:
        ledger.open()
    if committer.recovered and "aftermath" in committer.recovered:
        aftermath.finish(job, committer.recovered["aftermath"])
    committer.begin()
    job.record.watermark_before = describe(ledger.state["watermark"])
    if request is None or request["kind"] in ("replay", "backfill"):
        carry_out(job)
    if request is None:
        loader = Loader(job.spark, job.plan, job.target, ledger, committer)
        Pipeline(job.spark, job.host, job.secrets, job.record, job.target, ledger, loader).run()
    else:
        _repair(job, request)
    if not job.executes:
        return
    if job.kept.unexpired(ledger.state) != ledger.state:
        # A run that found nothing to commit must still let go of the rejected records whose time is up.
        committer.commit(Outcome(), ledger.state, closing=Closing(undoable=False))
    job.target.commit_remembered()


def _repair(job: Job, request: RepairRequest) -> None:
    before = job.target.stage
    if request["kind"] in ("undo", "rebuild"):
        # Their commit leaves work on the quarantine rows. A role that is denied those must fail before it.
        aftermath.quarantined(job).select("reason").head()
    if request["kind"] == "replay":
        replay(job)
    elif request["kind"] == "backfill":
        backfill(job, request)
    elif request["kind"] == "undo":
        undo(job, request)
    elif request["kind"] == "rebuild":
        rebuild(job, request)
    elif request["kind"] == "erase":
        erase(job, request)
    else:
        unknown("repair", request["kind"])
    if job.target.stage != before and (pending := job.ledger.pending()) and "aftermath" in pending:
        aftermath.finish(job, pending["aftermath"])
