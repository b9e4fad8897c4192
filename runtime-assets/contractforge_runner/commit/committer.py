"""Exactly once: stage, commit, publish. Whatever a dead run committed, the next one publishes."""

from collections import Counter
from collections.abc import Mapping
from concurrent.futures import Executor, Future, wait
from dataclasses import replace
from functools import partial

from pyspark.sql import DataFrame

from ..engine.documents import Json
from ..errors import ContractForgeError
from ..evidence import quarantine
from ..evidence.outcome import Outcome, utc_now
from ..evidence.record import RunRecord
from ..evidence.store import EvidenceStore
from ..evidence.watermark import describe
from ..plan.quality import RowRule
from ..plan.repair import AS_READ, UndoPoint
from ..plan.state import PendingEvidence, StagedQuarantine, State
from ..writing.modes import Proposal
from ..writing.target import Target
from .change_feed import ChangeFeed
from .closing import Closing, undo_point, with_undo_point
from .kept import KeptRecords, numbered
from .ledger import Ledger, place_in_history
from .stored import awaiting, withdrawn

# The rows, the rule of each flag, and their count.
Rejected = tuple[DataFrame, Mapping[int, RowRule], int]


class InterruptedRunError(ContractForgeError):
    """What the evidence says of a run of several batches that died after committing some."""


class Committer:
    def __init__(
        self,
        target: Target,
        ledger: Ledger,
        kept: KeptRecords,
        evidence: EvidenceStore,
        record: RunRecord,
        pool: Executor,
    ) -> None:
        self._target = target
        self._ledger = ledger
        self._kept = kept
        self._undo_point: UndoPoint | None = None
        self._evidence = evidence
        self._record = record
        self._pool = pool
        # The quarantine rows of the last commit, until they are published.
        self.unpublished: StagedQuarantine | None = None
        self._unsettled = False
        # What the last commit staged, if its run died.
        self.recovered: PendingEvidence | None = None

    def recover(self) -> None:
        """The stage stays pending until this run ends well, so that dying again changes nothing."""
        self.recovered = self._ledger.pending()
        if self.recovered:
            self._evidence.publish(self.recovered["rows"], self.recovered["rejected"], unsure=True)
            self._unsettled = True

    def begin(self) -> None:
        """Note the table as the run finds it, once the ledger is open."""
        ledger, record = self._ledger, self._record
        self._undo_point = undo_point(self._target, ledger.found, record.labels["run_id"])
        record.awaiting = awaiting(self._kept.unexpired(ledger.state))

    def commit(
        self,
        outcome: Outcome,
        state: State,
        proposal: Proposal | None = None,
        rejected: Rejected | None = None,
        fingerprint: str | None = None,
        closing: Closing | None = None,
    ) -> None:
        """Make a batch's rows, progress and rejected records take effect together, and fill in its outcome."""
        target, ledger, record = self._target, self._ledger, self._record
        self._evidence.assert_open()
        if self.unpublished:
            self._evidence.publish({}, self.unpublished)
            self.unpublished = None
        done = replace(outcome, done=True, write_started=utc_now(), watermark=describe(state["watermark"]))
        stage, run_id = ledger.next_stage(), record.labels["run_id"]
        if proposal and not closing and record.plan["write"]["replacesAll"]:
            # The source has given again whatever it still holds.
            state = withdrawn(state)
        staging: list[Future[None]] = []
        feed: ChangeFeed | None = None
        draft, staged, extra = None, None, closing or Closing()
        if rejected:
            state, staged = self._stage_rejected(rejected, state, stage, done, staging)
        try:
            if proposal:
                change, schema = proposal.change, proposal.evolution.schema
                if not extra.shaped:
                    target.shape(proposal.evolution)
                done.counts, done.schema_changes = change.counts, [*target.unrecorded_changes, *extra.schema_changes]
                if change.rows is not None:
                    write = partial(change.apply, schema=schema)
                    draft = change.draft or target.draft(write, run_id, change.strategy.on_read)
                    state = {**state, "snapshot": place_in_history(draft.snapshot)}
                    feed = ChangeFeed(change.rows.sparkSession, record.plan["target"], target.metadata)
                    if not (extra.aftermath and extra.aftermath.get("purge")):
                        feed.record(change, record.plan["write"]["keys"], draft.snapshot)
        finally:
            wait(staging)
        for task in staging:
            task.result()
        done.finished, done.snapshot = utc_now(), draft.snapshot if draft else extra.snapshot
        # Without a table nothing has been loaded, so there is no progress worth keeping.
        if target.metadata and (closing or draft or staged or done.schema_changes or state != ledger.state):
            state = self._kept.unexpired(state)
            moved = (state["sources"], state["watermark"]) != (ledger.state["sources"], ledger.state["watermark"])
            if self._undo_point and extra.undoable and (closing or proposal or moved):
                state = with_undo_point(state, self._undo_point)
            rows = self._rows_if_killed(outcome, done, awaiting(state))
            pending = PendingEvidence(rows=rows, rejected=staged, fingerprint=fingerprint)
            if extra.aftermath:
                pending["aftermath"] = extra.aftermath
            ledger.write_stage(stage, state, pending)
            target.commit(draft, stage, record.plan["progress"]["generation"], run_id, extra.finish)
            ledger.state, self.unpublished, self._unsettled = state, staged, True
            record.awaiting = awaiting(state)
            if feed:
                feed.retain()
        vars(outcome).update(vars(done))

    def _stage_rejected(
        self, rejected: Rejected, state: State, stage: str, done: Outcome, staging: list[Future[None]]
    ) -> tuple[State, StagedQuarantine | None]:
        """Start to write the rows for the shared evidence, and their records for replay."""
        rows, flags, count = rejected
        if state.get("ahead"):
            rows = self._kept.unknown(rows, state)
            count = rows.count()
            done.dropped = done.dropped + Counter(unchanged=rejected[2] - count)
        done.quarantined = count
        if not count:
            return state, None
        rows, record = numbered(rows, stage), self._record
        moment = utc_now().isoformat(timespec="microseconds")
        labels = {"run_id": record.labels["run_id"], "target_table": self._target.label, quarantine.TIME_COLUMN: moment}
        folder, table = self._ledger.open_quarantine(stage), self._evidence.table("quarantine")
        shared = quarantine.quarantine_rows(rows, flags, labels, table, record.plan.get("privacy"))
        staging.append(self._pool.submit(shared.write.parquet, folder))
        if AS_READ in rows.columns:
            staging.append(self._pool.submit(self._kept.keep, rows, stage))
            state = self._kept.added(state, rows, stage, count, self._target.snapshot_id)
        return state, {"uri": folder, "labels": labels}

    def _rows_if_killed(self, outcome: Outcome, done: Outcome, waiting: int) -> dict[str, list[Json]]:
        outcomes = [done if each is outcome else each for each in self._record.outcomes]
        record = replace(self._record, outcomes=outcomes, awaiting=waiting)
        if done.stream_batch_id is None and done.window is None:
            return record.rows()
        return record.rows(
            InterruptedRunError("The run stopped after committing these batches. The next run went on from there.")
        )

    def settle(self) -> None:
        if self._unsettled:
            self._ledger.settle()
            self._kept.tidy(self._ledger.found, self._ledger.state, self._target.stage or "")
