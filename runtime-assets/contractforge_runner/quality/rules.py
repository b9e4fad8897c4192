"""Evaluates every rule on the same rows, in one aggregation and one more for each key."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pyspark.sql import DataFrame

from ..engine.columns import folded, require
from ..engine.documents import Json
from ..engine.frames import pinned, totals
from ..errors import QualityError
from ..plan.binding import unknown
from ..plan.preparation import FAULTS
from ..plan.quality import QualityPlan, RowRule, Rule
from .rule_flags import breaks, flagged
from .uniqueness import repeated_keys

# The rule under which bad casts and malformed records are counted.
READABLE = "readable_values"

_STATUSES = ["NOT_CONFIGURED", "PASSED", "WARNED", "QUARANTINED", "FAILED"]


@dataclass(frozen=True)
class RuleResult:
    name: str
    severity: str
    failed: bool
    failed_count: int
    observed: Json
    message: str | None
    # A guard protects the write itself, so `on_quality_fail: warn` doesn't soften it.
    guard: bool = False


@dataclass(frozen=True)
class Checked:
    """Pinned rows, flagged with the row rules that they break."""

    rows: DataFrame
    count: int
    rejected_count: int
    results: list[RuleResult]
    # The rules that quarantine, by the number of their flag.
    flags: Mapping[int, RowRule]
    extras: Json

    @property
    def kept(self) -> DataFrame:
        return self.rows.where(f"NOT ({_rejected(self.flags)})") if self.rejected_count else self.rows

    @property
    def rejected(self) -> DataFrame | None:
        return self.rows.where(_rejected(self.flags)) if self.rejected_count else None


def _rejected(quarantining: Iterable[int]) -> str:
    return f"{FAULTS} <> '' OR {breaks(quarantining)}"


def _result(rule: Rule, failed_count: int, observed: Json, failed: bool | None = None) -> RuleResult:
    outcome = failed_count > 0 if failed is None else failed
    return RuleResult(rule["name"], rule["severity"], outcome, failed_count, observed, rule.get("message"))


def check_columns(rows: DataFrame, plan: QualityPlan) -> list[RuleResult]:
    present = folded(rows.columns)
    results = []
    for rule in plan["rules"]:
        if rule["check"] == "columns":
            missing = [name for name in rule["columns"] if name.lower() not in present]
            results.append(_result(rule, len(missing), {"missing": missing}))
    return results


def check_count(count: int, plan: QualityPlan) -> list[RuleResult]:
    rules = [rule for rule in plan["rules"] if rule["check"] == "count"]
    return [_result(rule, max(0, rule["minRows"] - count), {"rows": count}) for rule in rules]


def check_rows(rows: DataFrame, plan: QualityPlan, extras: Mapping[str, str]) -> Checked:
    """`extras` are further aggregates that ride on the same pass."""
    for need in plan["needs"]:
        require(rows, need["columns"], need["field"])
    everything = [*plan["rules"], *plan["guards"]]
    flags = {index: rule for index, rule in enumerate(everything) if rule["check"] == "rows"}
    quarantining = {flag: rule for flag, rule in flags.items() if rule["severity"] == "quarantine"}
    rows = pinned(flagged(rows, flags))
    counted = {"all": "true", "faulty": f"{FAULTS} <> ''", "rejected": _rejected(quarantining)}
    counted |= {f"rule {index}": breaks([index]) for index in flags}
    found = totals(rows, {name: f"count(CASE WHEN {sql} THEN 1 END)" for name, sql in counted.items()} | dict(extras))
    count = found["all"]

    repeats: dict[tuple[frozenset[str], str], int] = {}
    results = []
    for index, rule in enumerate(everything):
        if rule["check"] == "rows":
            failures = found[f"rule {index}"]
            ratio = failures / count if count else 0.0
            over = ratio > rule["maxRatio"] if "maxRatio" in rule else None
            result = _result(rule, failures, {"failed_count": failures, "rows": count, "ratio": ratio}, over)
        elif rule["check"] == "unique":
            key = (frozenset(folded(rule["columns"])), rule["among"])
            if key not in repeats:
                repeats[key] = repeated_keys(rows, count, rule)
            result = _result(rule, repeats[key], {"duplicated_keys": repeats[key], "columns": rule["columns"]})
        elif rule["check"] == "columns" or rule["check"] == "count":
            continue
        else:
            unknown("rule", rule["check"])
        if index < len(plan["rules"]):
            results.append(result)
        elif result.failed:
            results.append(replace(result, guard=True))
    if found["faulty"]:
        readable: Rule = {"name": READABLE, "severity": plan["faults"], "message": _first_fault(rows, plan)}
        results.append(_result(readable, found["faulty"], {"failed_count": found["faulty"], "rows": count}))
    results += check_count(count - found["rejected"], plan)
    return Checked(rows, count, found["rejected"], results, quarantining, {name: found[name] for name in extras})


def _first_fault(rows: DataFrame, plan: QualityPlan) -> str:
    """A failed run quarantines nothing, so its message must say where to look. It holds no value of the row."""
    if plan["faults"] != "abort":
        return "A value could not be cast, or a record is malformed."
    first = rows.where(f"{FAULTS} <> ''").selectExpr(f"get_json_object({FAULTS}, '$.reason')").head()
    return f"For example: {first[0] if first else ''}"


def enforce(results: Sequence[RuleResult], plan: QualityPlan) -> None:
    """Fail the run, naming every rule that calls for it."""
    fatal = [r for r in results if r.failed and r.severity == "abort" and (r.guard or not plan["continueAfterAbort"])]
    if fatal:
        raise QualityError(f"Nothing was written. {' '.join(map(_sentence, fatal))}")


def _sentence(result: RuleResult) -> str:
    seen: dict[str, Any] = dict(result.observed)
    if "missing" in seen:
        detail = f"no column named {', '.join(seen['missing'])}"
    elif "duplicated_keys" in seen:
        detail = f"{result.failed_count} value(s) of ({', '.join(seen['columns'])}) stand in more than one row"
    elif "failed_count" in seen:
        detail = f"{result.failed_count} of {seen['rows']} row(s)"
    else:
        detail = f"{seen['rows']} row(s), {result.failed_count} too few"
    return f"Rule '{result.name}' failed: {detail}. {result.message or ''}".strip()


def quality_status(results: Sequence[RuleResult], plan: QualityPlan) -> str:
    of_failure = {"warn": "WARNED", "quarantine": plan["quarantinedStatus"], "abort": "FAILED"}
    reached = [of_failure[result.severity] if result.failed else "PASSED" for result in results]
    return max(reached, key=_STATUSES.index, default="NOT_CONFIGURED")
