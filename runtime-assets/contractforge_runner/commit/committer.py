"""Exactly once: stage, commit, publish. Whatever a dead run committed, the next one publishes."""

from collections.abc import Mapping
from concurrent.futures import Executor, wait
from dataclasses import replace

from pyspark.sql import DataFrame

from ..engine.documents import Json
from ..errors import ContractForgeError
from ..evidence import quarantine
from ..evidence.outcome import Outcome, utc_now
from ..evidence.record import RunRecord
from ..evidence.store import EvidenceStore
from ..evidence.watermark import describe
from ..plan.quality import RowRule
from ..plan.state import PendingEvidence, StagedQuarantine, State
from ..writing.modes import Proposal
from ..writing.target import Target
from .ledger import Ledger, place_in_history


class InterruptedRunError(ContractForgeError):
    """What the evidence says of a run of several batches that died after committing some."""


class Committer:
    def __init__(
        self, target: Target, ledger: Ledger, evidence: EvidenceStore, record: RunRecord, pool: Executor
    ) -> None:
        self._target = target
        self._ledger = ledger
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

    def commit(
        self,
        outcome: Outcome,
        state: State,
        proposal: Proposal | None = None,
        rejected: tuple[DataFrame, Mapping[int, RowRule], int] | None = None,
        fingerprint: str | None = None,
    ) -> None:
        """Make a batch's rows, progress and quarantine rows take effect together, and fill in its outcome.

        `rejected` holds the rows, the rule of each flag, and their count.
        """
        target, ledger, record = self._target, self._ledger, self._record
        self._evidence.assert_open()
        if self.unpublished:
            self._evidence.publish({}, self.unpublished)
            self.unpublished = None
        done = replace(outcome, done=True, write_started=utc_now(), watermark=describe(state["watermark"]))
        stage, run_id = ledger.next_stage(), record.labels["run_id"]
        staged: StagedQuarantine | None = None
        staging, draft = [], None
        if rejected:
            rows, flags, done.quarantined = rejected
            moment = utc_now().isoformat(timespec="microseconds")
            labels = {"run_id": run_id, "target_table": target.label, quarantine.TIME_COLUMN: moment}
            folder = ledger.open_quarantine(stage)
            staged = {"uri": folder, "labels": labels}
            writer = quarantine.quarantine_rows(rows, flags, labels, self._evidence.table("quarantine")).write
            staging.append(self._pool.submit(writer.parquet, folder))
        try:
            if proposal:
                change, schema = proposal.change, proposal.evolution.schema
                target.shape(proposal.evolution)
                done.counts, done.schema_changes = change.counts, target.unrecorded_changes
                if change.rows is not None:
                    draft = target.draft(lambda table, properties: change.apply(table, properties, schema), run_id)
                    done.snapshot = draft.snapshot
                    state = {**state, "snapshot": place_in_history(draft.snapshot)}
        finally:
            wait(staging)
        for task in staging:
            task.result()
        done.finished = utc_now()
        # Without a table nothing has been loaded, so there is no progress worth keeping.
        if target.metadata and (draft or staged or done.schema_changes or state != ledger.state):
            pending = PendingEvidence(
                rows=self._rows_if_killed(outcome, done), rejected=staged, fingerprint=fingerprint
            )
            ledger.write_stage(stage, state, pending)
            target.commit(draft, stage, record.plan["progress"]["generation"], run_id)
            ledger.state, self.unpublished, self._unsettled = state, staged, True
        vars(outcome).update(vars(done))

    def _rows_if_killed(self, outcome: Outcome, done: Outcome) -> dict[str, list[Json]]:
        record = replace(self._record, outcomes=[done if each is outcome else each for each in self._record.outcomes])
        if done.stream_batch_id is None and done.window is None:
            return record.rows()
        return record.rows(
            InterruptedRunError("The run stopped after committing these batches. The next run went on from there.")
        )

    def settle(self) -> None:
        if self._unsettled:
            self._ledger.settle()
