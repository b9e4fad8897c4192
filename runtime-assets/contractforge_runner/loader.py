"""Takes one batch from the source to the table: preparation, quality, the mode's change, the commit."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from hashlib import sha256

from pyspark.sql import DataFrame, SparkSession

from .commit.committer import Committer
from .commit.ledger import Ledger
from .commit.stored import withdrawn
from .engine.columns import content_hash, literal, require, visible
from .engine.frames import no_rows, release
from .engine.haste import SurpriseError
from .errors import WriteRefusedError
from .evidence.outcome import Outcome
from .plan.job import JobPlan
from .plan.preparation import DELETES, FAULTS
from .plan.state import State
from .plan.write import WritePlan
from .quality import rules as quality
from .quality.batch import Checked, Sorting
from .sources.reader import FILES_DIGEST, Retraction
from .writing import one_pass
from .writing.ahead import without_stored
from .writing.modes import propose
from .writing.retraction import with_deletes
from .writing.target import Draft, TableMovedError, Target

_WRITE_ATTEMPTS = 4


class Loader:
    def __init__(
        self, spark: SparkSession, plan: JobPlan, target: Target, ledger: Ledger, committer: Committer
    ) -> None:
        self._spark = spark
        self._plan = plan
        self._target = target
        self._ledger = ledger
        self._committer = committer

    def load(
        self,
        rows: DataFrame,
        derived: set[str],
        state: State,
        outcome: Outcome,
        advance: Callable[[State, Checked], State] | None = None,
        retraction: Retraction | None = None,
    ) -> None:
        """`rows` are prepared, but for deduplication. `state` is the progress once they are in, and `advance` adds
        what depends on which of them are rejected."""
        sorting = self._sorting(rows, outcome)
        with outcome.timing("read_and_check"):
            checked = sorting.check(outcome.is_slight)
        outcome.dropped["filtered"] += checked.filtered_count
        try:
            if not outcome.window and (reason := self._reason_to_skip(checked)):
                outcome.results = []
                self.skip(reason, advance(state, checked) if advance else state, outcome)
                return
            self._enforce(checked, outcome)
            with outcome.timing("write"):
                state = advance(state, checked) if advance else state
                if retraction:
                    self._retract_and_write(checked, derived, state, outcome, retraction)
                else:
                    self._write(checked, derived, state, outcome, self._plan["write"])
        finally:
            release(checked.rows)

    def load_in_one_pass(self, rows: DataFrame, state: State, outcome: Outcome, tasks: int, run_id: str) -> None:
        """As `load`, for rows that `suits_one_pass`. It raises a surprise where it would need them again."""
        plan, target, sorting = self._plan, self._target, self._sorting(rows, outcome)
        try:
            with outcome.timing("read_and_check"):
                checked, draft = one_pass.check_and_write(sorting, plan, target, tasks, run_id)
        except TableMovedError:
            raise SurpriseError from None
        outcome.dropped["filtered"] += checked.filtered_count
        try:
            self._enforce(checked, outcome)
            with outcome.timing("write"):
                self._write(checked, set(), state, outcome, plan["write"], draft)
        finally:
            release(checked.rows)

    def suits_one_pass(self, rows: DataFrame, state: State) -> bool:
        """What a dead run or a backfill has loaded is told from the rows before they are written."""
        return not (self._committer.recovered or state.get("ahead")) and one_pass.suits(rows, self._plan, self._target)

    def _sorting(self, rows: DataFrame, outcome: Outcome) -> Sorting:
        plan, names = self._plan, set(visible(rows.columns))
        outcome.columns = [
            {"name": field.name, "type": field.dataType.simpleString(), "nullable": field.nullable}
            for field in rows.schema
            if field.name in names
        ]
        outcome.results = quality.check_columns(rows, plan["quality"])
        quality.enforce(outcome.results, plan["quality"])
        extras = {"fingerprint": self._fingerprint(rows, outcome)} if plan["progress"]["fingerprint"] else {}
        return Sorting(rows, plan, extras)

    def _fingerprint(self, rows: DataFrame, outcome: Outcome) -> str:
        """SQL for what tells this batch from the one that a dead run committed, in the form that that run used."""
        plan, listed = self._plan, outcome.source_metrics.get(FILES_DIGEST)
        dead_run = self._committer.recovered
        if listed and not outcome.window and ":" not in ((dead_run and dead_run["fingerprint"]) or ""):
            return literal(sha256(json.dumps([listed, plan["source"], plan["preparation"]]).encode()).hexdigest())
        return f"concat(count(1), ':', sum(shiftright({content_hash(rows, plan['write']['loadTime'])}, 20)))"

    def _reason_to_skip(self, checked: Checked) -> str | None:
        if self._plan["progress"]["watermarkColumns"] and not checked.count:
            return "no_new_input"
        fingerprint, dead_run = checked.extras.get("fingerprint"), self._committer.recovered
        return "already_committed" if fingerprint and dead_run and fingerprint == dead_run["fingerprint"] else None

    def _enforce(self, checked: Checked, outcome: Outcome) -> None:
        """Record what the checks found, and stop the run if a rule calls for it."""
        plan = self._plan["quality"]
        outcome.rows_read = checked.count - checked.duplicate_count
        outcome.dropped["superseded"] += checked.superseded_count
        outcome.results += checked.results
        outcome.results += quality.check_rejected_share(
            checked.rejected_count, checked.count, checked.results, plan, self._target.has_rows
        )
        quality.enforce(outcome.results, plan)

    def load_nothing(self, state: State, outcome: Outcome) -> None:
        """The source is empty, and so has no columns to prepare or check."""
        plan, schema = self._plan, self._target.schema
        outcome.results = quality.check_count(0, plan["quality"])
        quality.enforce(outcome.results, plan["quality"])
        if not (plan["write"]["replacesAll"] and schema and self._target.has_rows):
            self.skip("no_new_input", state, outcome)
            return
        rows = no_rows(self._spark, schema).selectExpr("*", f"'' AS {FAULTS}")
        self._write(Checked(rows, 0, 0, 0, 0, [], {}, {}), set(), state, outcome, plan["write"])

    def skip(self, reason: str, state: State, outcome: Outcome) -> None:
        outcome.skip_reason = reason
        if not self._plan["run"]["dryRun"]:
            self._committer.commit(outcome, state)

    def _retract_and_write(
        self, checked: Checked, derived: set[str], state: State, outcome: Outcome, retraction: Retraction
    ) -> None:
        plan = self._plan["write"]
        if retraction.removed is None:
            # The batch is all that there is, so nothing that earlier ones said counts against it.
            plan, state = {**plan, "restates": True}, withdrawn(state).copy()
            state.pop("sequences", None)
        with with_deletes(checked, retraction, self._plan, self._target) as whole:
            self._write(whole, derived, state, outcome, {**plan, "deletes": DELETES in whole.rows.columns})

    def _write(
        self,
        checked: Checked,
        derived: set[str],
        state: State,
        outcome: Outcome,
        plan: WritePlan,
        draft: Draft | None = None,
    ) -> None:
        rejected = checked.rejected
        if "hash" in plan and "columns" in plan["hash"]:
            require(checked.rows, plan["hash"]["columns"], "hash_keys")
        now = outcome.started.isoformat()
        for _ in range(_WRITE_ATTEMPTS):
            proposal = propose(checked, derived, self._target, plan, now, state, self._ledger.uri)
            if plan["blind"] and (ahead := state.get("ahead")):
                proposal = without_stored(proposal, self._target, ahead, plan["loadTime"])
            proposal = replace(proposal, change=replace(proposal.change, draft=draft))
            outcome.hash_columns = proposal.hash_columns
            try:
                if self._plan["run"]["dryRun"]:
                    outcome.rehearsal = {**asdict(proposal.change.counts), "quarantined": checked.rejected_count}
                    return
                if proposal.change.rows is None:
                    outcome.skip_reason = plan.get("unchangedReason")
                quarantined = None if rejected is None else (rejected, checked.flags, checked.rejected_count)
                after = proposal.stage(state, self._ledger.open_folder)
                self._committer.commit(outcome, after, proposal, quarantined, checked.extras.get("fingerprint"))
                return
            except TableMovedError:
                if draft:
                    raise SurpriseError from None
                outcome.skip_reason = None
                self._target.refresh()
            finally:
                proposal.change.release()
        raise WriteRefusedError(
            f"Nothing was written. Something else committed to {self._target.label} during each of {_WRITE_ATTEMPTS} "
            "attempts. Only this contract and table upkeep should write to it."
        )
