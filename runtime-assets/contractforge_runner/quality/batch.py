"""Sorts a batch into rejected, superseded and kept rows, and counts all of them in one pass."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.columns import quoted, require
from ..engine.documents import Json
from ..engine.frames import filtered_count, pinned, totals
from ..engine.text_order import is_misdated, misdated_error
from ..plan.job import JobPlan
from ..plan.preparation import ABSENT, DELIVERY, FAULTS
from ..plan.quality import QualityPlan, RowRule
from ..plan.write import SequencePlan, WritePlan
from ..prepare.as_read import only_where
from ..prepare.deduplicate import DUPLICATE, RANK, ranked, undeclared_text
from .rule_flags import breaks, flagged
from .rules import RuleResult, Tally, judge_rows, row_rules
from .uniqueness import counting_keys


@dataclass(frozen=True)
class Checked:
    """Pinned rows, flagged with the row rules that they break and ranked within their key.

    Of a batch that was written as it was checked, only the rejected rows are here.
    """

    rows: DataFrame
    # All of the rows. Each is either rejected, superseded or kept.
    count: int
    rejected_count: int
    superseded_count: int
    # The superseded rows that `transform.deduplicate` dropped, which `rows_read` leaves out.
    duplicate_count: int
    results: list[RuleResult]
    # The rules that quarantine, by the number of their flag.
    flags: Mapping[int, RowRule]
    extras: Json
    # The columns that the file of some row lacks, in lower case.
    absent: frozenset[str] = frozenset()
    # The rows that the contract's filter dropped before these were counted.
    filtered_count: int = 0

    @property
    def accepted(self) -> DataFrame:
        """The rows that no rule rejects, superseded ones included."""
        return self.rows.where(f"NOT ({_rejected(self.flags)})") if self.rejected_count else self.rows

    @property
    def kept(self) -> DataFrame:
        return self.accepted.where(f"{RANK} = 1 AND NOT {DUPLICATE}") if self.superseded_count else self.accepted

    @property
    def kept_count(self) -> int:
        return self.count - self.rejected_count - self.superseded_count

    @property
    def rejected(self) -> DataFrame | None:
        return self.rows.where(_rejected(self.flags)) if self.rejected_count else None


def _rejected(quarantining: Iterable[int]) -> str:
    return f"{FAULTS} <> '' OR {breaks(quarantining)}"


def _quarantining(flags: Mapping[int, RowRule]) -> dict[int, RowRule]:
    return {flag: rule for flag, rule in flags.items() if rule["severity"] == "quarantine"}


def judged(rows: DataFrame, plan: QualityPlan) -> tuple[DataFrame, str]:
    """The rows with their flags, and SQL for whether one is rejected."""
    flags = _quarantining(row_rules(plan))
    return flagged(rows, flags), f"({_rejected(flags)})"


class Sorting:
    """Rules that quarantine come first, then deduplication, and the other rules judge what it leaves.

    `extras` are further aggregates that ride on the same pass.
    """

    def __init__(self, rows: DataFrame, plan: JobPlan, extras: Mapping[str, str]) -> None:
        for need in plan["quality"]["needs"]:
            require(rows, need["columns"], need["field"])
        self._plan, self._extras, self._flags = plan, extras, row_rules(plan["quality"])
        rules = [*plan["quality"]["rules"], *plan["quality"]["guards"]]
        self._keys = [rule["columns"] for rule in rules if rule["check"] == "unique"]
        quarantining = _quarantining(self._flags)
        self.rejected = rejected = f"({_rejected(quarantining)})"
        self.rows = rows = _deduplicated(only_where(flagged(rows, self._flags), rejected), plan, rejected)
        is_ranked = RANK in rows.columns
        duplicate, remains = (DUPLICATE, f"({RANK} = 1 AND NOT {DUPLICATE})") if is_ranked else ("false", "true")
        self.kept = f"NOT {rejected} AND {remains}"
        counted = {
            "all": "true",
            "faulty": f"{FAULTS} <> ''",
            "rejected": rejected,
            "remaining": remains,
            "superseded": f"NOT {rejected} AND NOT {remains}",
            "duplicates": f"NOT {rejected} AND {duplicate}",
        }
        counted |= {f"rule {n}": f"({breaks([n])}) AND {'true' if n in quarantining else remains}" for n in self._flags}
        self._texts = _ordered_texts(rows, plan)
        counted |= {f"misdated {name}": f"NOT {rejected} AND {is_misdated(quoted(name))}" for name in self._texts}
        self.aggregates = {name: f"count(CASE WHEN {sql} THEN 1 END)" for name, sql in counted.items()} | dict(extras)
        if ABSENT in rows.columns and plan["write"]["keys"]:
            self.aggregates["absent"] = f"array_distinct(flatten(collect_set({ABSENT})))"

    def check(self, few_rows: bool) -> Checked:
        rows = pinned(self.rows)
        counted, aggregates = rows, self.aggregates
        if few_rows and self._keys:
            counted, values = counting_keys(rows, self.kept, self._keys)
            aggregates = aggregates | {f"key {at}": sql for at, sql in enumerate(values)}
        return self.conclude(totals(counted, aggregates), rows, lambda: rows.where(self.kept), filtered_count(rows))

    def conclude(self, found: Json, rows: DataFrame, kept: Callable[[], DataFrame], filtered: int) -> Checked:
        """`found` has the `aggregates`."""
        for name, field in self._texts.items():
            if found[f"misdated {name}"]:
                raise misdated_error(field, name)
        kept_count = found["all"] - found["rejected"] - found["superseded"]
        broken = {flag: found[f"rule {flag}"] for flag in self._flags}
        tally = Tally(found["all"], found["remaining"], kept_count, found["faulty"], broken)
        write = self._plan["write"]
        unique = [key for at, key in enumerate(self._keys) if found.get(f"key {at}") == kept_count]
        if write["deduplicatesKeys"] or changes_of(write):
            unique.append(write["keys"])
        results = judge_rows(rows, kept, tally, self._plan["quality"], unique)
        counts = (found["all"], found["rejected"], found["superseded"], found["duplicates"])
        extras, absent = {name: found[name] for name in self._extras}, frozenset(found.get("absent", []))
        return Checked(rows, *counts, results, _quarantining(self._flags), extras, absent, filtered)


def changes_of(write: WritePlan) -> SequencePlan | None:
    """The sequence that `extensions.aws.changes` names."""
    return write["sequence"] if "sequence" in write and not write["sequence"]["timesOnly"] else None


def _deduplicated(rows: DataFrame, plan: JobPlan, rejected: str) -> DataFrame:
    """First by `transform.deduplicate`, and then by the sequence of `changes`."""
    write, duplicate = plan["write"], "false"
    if DELIVERY in rows.columns:
        # The rows that one record explodes into were delivered in the order of its array.
        rows = rows.withColumn(DELIVERY, F.struct(DELIVERY, F.monotonically_increasing_id().alias("item")))
    if "deduplicate" in plan:
        rows, duplicate = ranked(rows, plan["deduplicate"], rejected, write["loadTime"]), f"{RANK} > 1"
    changes = changes_of(write)
    if changes or "deduplicate" in plan:
        rows = rows.selectExpr("*", f"{duplicate} AS {DUPLICATE}")
    return ranked(rows, changes, f"{rejected} OR {DUPLICATE}", write["loadTime"]) if changes else rows


def _ordered_texts(rows: DataFrame, plan: JobPlan) -> dict[str, str]:
    """Each column of undeclared text that rows are ordered by, and the field of the contract that names it."""
    write = plan["write"]
    orders = {each["field"]: each["order"] for each in (write.get("sequence"), plan.get("deduplicate")) if each}
    if "history" in write and "sequence" in write["history"]:
        orders["scd2_sequence_by"] = [write["history"]["sequence"]]
    return {name: field for field, order in orders.items() for name in undeclared_text(rows, order)}
