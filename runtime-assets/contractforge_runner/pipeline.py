"""Feeds the source's batches to the loader: idempotency, backfill windows and retries."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

from . import sources
from .commit.ledger import Ledger
from .engine.columns import require
from .engine.frames import is_lost, pinned, release
from .engine.haste import is_surprise
from .errors import ConcurrentRunError, ContractForgeError, SourceUnavailableError, WriteRefusedError
from .evidence.outcome import Outcome
from .evidence.record import RunRecord
from .host import Host
from .loader import Loader
from .plan.backfill import BackfillPlan
from .plan.state import State
from .prepare.as_read import with_record
from .prepare.deduplicate import needs_delivery
from .prepare.steps import prepare, with_faults
from .secrets import Secrets
from .sources.reader import Batch, ReadContext
from .watermark.gate import Gate
from .writing.ahead import with_range
from .writing.target import Target

_REMEMBERED_GROUPS = 1000
# FLEX and auto scaling take executors away, which is no fault of the contract's source.
_READS_AFTER_LOST_EXECUTORS = 3


class Pipeline:
    def __init__(
        self,
        spark: SparkSession,
        host: Host,
        secrets: Secrets,
        record: RunRecord,
        target: Target,
        ledger: Ledger,
        loader: Loader,
    ) -> None:
        self._spark = spark
        self._host = host
        self._secrets = secrets
        self._record = record
        self._plan = record.plan
        self._target = target
        self._ledger = ledger
        self._loader = loader
        self._windows: BackfillPlan | None = None
        self._hasty = False

    def run(self) -> None:
        settings, record = self._plan["run"], self._record
        self._windows = self._open_windows()
        self._hasty = not self._windows
        if self._already_succeeded():
            return
        while True:
            try:
                self._read_and_load()
                break
            except Exception as error:
                self._raise_if_rivalled(error)
                if self._hasty and is_surprise(error):
                    self._hasty = False
                    record.outcomes[:] = [outcome for outcome in record.outcomes if outcome.done]
                    continue
                # Without progress, reading again after a commit would load the same rows twice.
                loaded = self._plan["progress"]["fingerprint"] and any(each.done for each in record.outcomes)
                attempts = settings["attempts"] + (_READS_AFTER_LOST_EXECUTORS if is_lost(error) else 0)
                if loaded or record.attempts >= attempts or not _may_pass(error):
                    raise
            time.sleep(settings["backoffSeconds"] * record.attempts)
            record.attempts += 1
            record.outcomes[:] = [outcome for outcome in record.outcomes if outcome.done]
        # A run of several batches has succeeded only now.
        state = self._caught_up(self._ledger.state)
        if any(each.done and not each.skip_reason for each in record.outcomes):
            state = self._keyed(state)
        if state != self._ledger.state:
            self._loader.skip("no_new_input", state, self._begin(Outcome()))

    def _open_windows(self) -> BackfillPlan | None:
        """The contract's backfill, until each of its windows is loaded."""
        backfill, state = self._plan["run"].get("backfill"), self._ledger.state
        if backfill is None or any(each["bounds"] not in state["windows"] for each in backfill["windows"]):
            return backfill
        if "ahead" not in state:
            # The first release loaded the windows, and never loaded anything after them.
            self._ledger.state = {**state, "ahead": [each["inside"] for each in backfill["windows"]]}
        return None

    def _caught_up(self, state: State) -> State:
        """Once regular loading has passed all that a backfill read, it can't meet those records again."""
        left = any(each.source_metrics.get("files_pending") for each in self._record.outcomes)
        rereads = self._plan["progress"]["fingerprint"] and "backfill" in self._plan["run"]
        return {**state, "ahead": []} if state.get("ahead") and not (self._windows or left or rereads) else state

    def _raise_if_rivalled(self, error: Exception) -> None:
        """The run that wins clears away the other's branch and stage, which can fail that one in any way."""
        try:
            self._target.refresh()
        except ConcurrentRunError as lost:
            if not isinstance(error, ContractForgeError):
                raise lost from error
        except Exception:
            raise error from error.__cause__

    def _already_succeeded(self) -> bool:
        if loaded_by := self._ledger.state["groups"].get(self._group() or ""):
            self._record.skip_reason, self._record.skipped_by = "already_committed", loaded_by
            return True
        idempotency = self._plan["run"].get("idempotency")
        earlier = self._ledger.state["keys"].get(idempotency["key"]) if idempotency else None
        if not idempotency or not earlier or idempotency["onRepeat"] == "run":
            return False
        if idempotency["onRepeat"] == "fail":
            raise WriteRefusedError(
                f"idempotency_key '{idempotency['key']}' has already succeeded, in run {earlier}, and the policy is "
                "fail_if_success. Give this load a new key."
            )
        self._record.skip_reason, self._record.skipped_by = "idempotency_key_already_succeeded", earlier
        return True

    def _group(self) -> str | None:
        """A resumed execution keeps its run group. Only an append without progress could then load twice."""
        repeats = self._plan["progress"]["fingerprint"] and self._plan["write"]["blind"]
        return self._host.ancestry.get("run_group_id") if repeats else None

    def _keyed(self, state: State) -> State:
        """The state with this load marked as done."""
        if group := self._group():
            groups = {**state["groups"], group: self._record.labels["run_id"]}
            state = {**state, "groups": dict(list(groups.items())[-_REMEMBERED_GROUPS:])}
        idempotency = self._plan["run"].get("idempotency")
        if not idempotency or idempotency["key"] in state["keys"]:
            return state
        return {**state, "keys": {**state["keys"], idempotency["key"]: self._record.labels["run_id"]}}

    def _begin(self, outcome: Outcome) -> Outcome:
        self._record.outcomes.append(outcome)
        return outcome

    def read(self, *, whole: bool) -> Iterator[Batch]:
        """The source's batches. With `whole`, they hold all that it has, whatever has been loaded."""
        source, progress = self._plan["source"], self._plan["progress"]
        tracks = progress["source"] and not whole
        context = ReadContext(
            spark=self._spark,
            host=self._host,
            secrets=self._secrets,
            tracks_progress=tracks,
            progress=self._ledger.state["sources"].get(source["kind"]) if tracks else None,
            start_after=progress.get("startAfter") if tracks and not progress["watermarkColumns"] else None,
            target_types={field.name: field.dataType for field in self._target.schema or []},
            scratch_uri=f"{self._ledger.scratch_uri}/{self._record.attempts}{'h' if self._hasty else ''}",
            fields=self._ledger.state.get("fields"),
            narrow=(lambda rows: rows) if whole else self._gate().narrow,
            dry_run=self._plan["run"]["dryRun"],
            hasty=self._hasty,
            confirm_fresh_start=self._ledger.assert_accounted,
            ordered=needs_delivery(self._plan),
        )
        return sources.read(source, context)

    def prepared(self, rows: DataFrame, few_rows: bool = False) -> tuple[DataFrame, set[str]]:
        """The source's rows in the contract's columns, and the names of the derived ones."""
        self._record.teller.note_columns(rows, self._target.schema.names if self._target.schema else [])
        return prepare(with_record(with_faults(rows), self._plan["repair"]), self._plan["preparation"], few_rows)

    def _read_and_load(self) -> None:
        opened = time.monotonic()
        for batch in self.read(whole=self._windows is not None):
            outcome = Outcome(batch.metrics, batch.stream_batch_id, durations={"source": time.monotonic() - opened})
            try:
                self._load(batch, outcome)
            except ContractForgeError:
                raise
            except Exception as error:
                if explained := batch.explain and batch.explain(error):
                    raise explained from error
                raise
            # Without progress, reading again would load this batch twice.
            self._hasty = self._hasty and not self._plan["progress"]["fingerprint"]
            opened = time.monotonic()

    def _load(self, batch: Batch, outcome: Outcome) -> None:
        state = self._ledger.state
        if self._plan["progress"]["source"] and batch.progress is not None and not self._windows:
            state = {**state, "sources": {**state["sources"], self._plan["source"]["kind"]: batch.progress}}
        if batch.fields is not None:
            state = {**state, "fields": batch.fields}
        if batch.rows is None:
            if batch.empty:
                self._loader.load_nothing(state, self._begin(outcome))
            else:
                self._loader.skip("no_new_input", state, self._begin(outcome))
            return
        if self._windows:
            self._backfill(self._windows, *self.prepared(batch.rows), batch)
            return
        with closing(self._gate()) as gate:
            rows, derived = gate.before_preparation(with_faults(batch.rows), self._begin(outcome)), set[str]()
            if rows is not None:
                rows, derived = self.prepared(rows, outcome.is_slight)
                rows = gate.after_preparation(rows, outcome)
            if rows is None:
                self._loader.skip("no_new_input", gate.advance(outcome, state, None), outcome)
                return
            state = self._keyed(state) if batch.stream_batch_id is None else state
            if self._hasty and batch.tasks and gate.is_open and self._loader.suits_one_pass(rows, state):
                self._loader.load_in_one_pass(rows, state, outcome, batch.tasks, self._record.labels["run_id"])
            else:
                self._loader.load(rows, derived, state, outcome, partial(gate.advance, outcome), batch.retraction)

    def _gate(self) -> Gate:
        return Gate(self._spark, self._plan, self._target, self._ledger)

    def _backfill(self, backfill: BackfillPlan, rows: DataFrame, derived: set[str], batch: Batch) -> None:
        """Read the source once, and commit window by window."""
        require(rows, [backfill["column"]], backfill["field"])
        rows = pinned(rows.where(backfill["span"]))
        failures = []
        try:
            for window in backfill["windows"]:
                state = self._ledger.state
                outcome = self._begin(Outcome(batch.metrics, window=window["name"]))
                if window["bounds"] in state["windows"]:
                    self._loader.skip("window_already_loaded", state, outcome)
                    continue
                state = with_range({**state, "windows": [*state["windows"], window["bounds"]]}, window["inside"])
                try:
                    self._loader.load(rows.where(window["sql"]), derived, state, outcome)
                except ContractForgeError as error:
                    if backfill["stopOnFailure"] or isinstance(error, ConcurrentRunError):
                        raise
                    failures.append(error)
        finally:
            release(rows)
        if failures:
            raise failures[0]


def _may_pass(error: Exception) -> bool:
    return isinstance(error, SourceUnavailableError) or not isinstance(error, ContractForgeError | AnalysisException)
