"""The parts of a run that a repair works with."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pyspark.sql import SparkSession

from ..commit.closing import Closing
from ..commit.committer import Committer, Rejected
from ..commit.kept import KeptRecords
from ..commit.ledger import Ledger
from ..engine.documents import Json
from ..engine.iceberg import Catalog
from ..engine.storage import Storage
from ..evidence.outcome import Outcome
from ..evidence.record import RunRecord
from ..evidence.store import EvidenceStore
from ..host import Host
from ..loader import Loader
from ..pipeline import Pipeline
from ..plan.job import JobPlan
from ..plan.ordering import DeduplicationPlan
from ..plan.state import State
from ..prepare.deduplicate import has_timeline
from ..secrets import Secrets
from ..writing.modes import Proposal
from ..writing.target import Target


@dataclass(frozen=True)
class Write:
    """What a loader is about to commit."""

    outcome: Outcome
    state: State
    proposal: Proposal | None
    rejected: Rejected | None


class _Detour(Committer):
    """Hands a loader's commit to a repair, which amends it, or only reports it."""

    def __init__(self, handle: Callable[[Write], None]) -> None:
        self._handle = handle
        self.recovered = None

    def commit(
        self,
        outcome: Outcome,
        state: State,
        proposal: Proposal | None = None,
        rejected: Rejected | None = None,
        fingerprint: str | None = None,
        closing: Closing | None = None,
    ) -> None:
        self._handle(Write(outcome, state, proposal, rejected))


@dataclass(frozen=True)
class Job:
    spark: SparkSession
    host: Host
    secrets: Secrets
    catalog: Catalog
    storage: Storage
    record: RunRecord
    evidence: EvidenceStore
    target: Target
    ledger: Ledger
    kept: KeptRecords
    committer: Committer

    @property
    def plan(self) -> JobPlan:
        return self.record.plan

    @property
    def executes(self) -> bool:
        return not self.plan["run"]["dryRun"]

    @property
    def run_id(self) -> str:
        return str(self.record.labels["run_id"])

    def begin(self, window: str | None = None) -> Outcome:
        self.record.outcomes.append(Outcome(window=window))
        return self.record.outcomes[-1]

    def report(self, facts: Json) -> None:
        """Add to what the run row, and so whoever asked, is told. It must come before the commit."""
        self.record.repair.update(facts)

    def commit(self, write: Write, closing: Closing) -> None:
        self.committer.commit(write.outcome, write.state, write.proposal, write.rejected, None, closing)

    def loader(self, plan: JobPlan, handle: Callable[[Write], None], target: Target | None = None) -> Loader:
        """A loader that works out its write in full, and then calls `handle` instead of committing."""
        plan = {**plan, "run": {**plan["run"], "dryRun": False}, "progress": {**plan["progress"], "fingerprint": False}}
        return Loader(self.spark, plan, target or self.target, self.ledger, _Detour(handle))

    def pipeline(self, plan: JobPlan, loader: Loader, target: Target | None = None) -> Pipeline:
        """A pipeline that follows another plan, and adds its outcomes to this run's."""
        record = replace(self.record, plan=plan)
        return Pipeline(self.spark, self.host, self.secrets, record, target or self.target, self.ledger, loader)


def last_wins(plan: JobPlan) -> JobPlan:
    """For records that came in several loads. Without a sequence, a key takes the one that was delivered last."""
    write = plan["write"]
    if not is_unordered(plan) or "deduplicate" in plan:
        return plan
    by_delivery = DeduplicationPlan(field="merge_keys", keys=write["keys"], order=[])
    return {**plan, "deduplicate": by_delivery, "write": {**write, "deduplicatesKeys": True}}


def is_unordered(plan: JobPlan) -> bool:
    write = plan["write"]
    return bool(write["keys"]) and "sequence" not in write and not has_timeline(write)


def in_one_batch(plan: JobPlan) -> JobPlan:
    """The plan without limits on a run's size, windows of its own or an idempotency key."""
    source, run = plan["source"].copy(), plan["run"].copy()
    if source["kind"] == "files":
        source.pop("maxFiles", None)
    if source["kind"] == "kafka":
        source.pop("maxOffsets", None)
        source.pop("sparkCheckpoint", None)
    run.pop("backfill", None)
    run.pop("idempotency", None)
    whole: JobPlan = {**plan, "source": source, "run": run, "progress": {**plan["progress"], "fingerprint": False}}
    return last_wins(whole) if plan["progress"]["source"] and source["kind"] in ("files", "kafka") else whole
