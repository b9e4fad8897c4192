"""Turns a batch's counts into a result for each rule, and decides whether the run may go on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pyspark.sql import DataFrame

from ..engine.columns import folded
from ..engine.documents import Json
from ..errors import QualityError
from ..plan.binding import unknown
from ..plan.preparation import FAULTS
from ..plan.quality import QualityPlan, RowRule, Rule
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
class Tally:
    rows: int
    # The rows that deduplication leaves, and those of them that no rule rejects.
    remaining: int
    kept: int
    faulty: int
    # How many rows break each row rule, by the number of its flag.
    broken: Mapping[int, int]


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


def row_rules(plan: QualityPlan) -> dict[int, RowRule]:
    """The rules that judge each row, by the number of their flag."""
    return {index: rule for index, rule in enumerate([*plan["rules"], *plan["guards"]]) if rule["check"] == "rows"}


def judge_rows(
    rows: DataFrame, kept: Callable[[], DataFrame], tally: Tally, plan: QualityPlan, unique: Sequence[Sequence[str]]
) -> list[RuleResult]:
    """`rows` hold at least the rejected ones. A key that isn't known as `unique` takes a pass over those `kept`."""
    repeats = {frozenset(folded(key)): 0 for key in unique}
    results = []
    for index, rule in enumerate([*plan["rules"], *plan["guards"]]):
        if rule["check"] == "rows":
            failures, count = tally.broken[index], tally.rows if rule["severity"] == "quarantine" else tally.remaining
            ratio = failures / count if count else 0.0
            over = ratio > rule["maxRatio"] if "maxRatio" in rule else None
            result = _result(rule, failures, {"failed_count": failures, "rows": count, "ratio": ratio}, over)
        elif rule["check"] == "unique":
            key = frozenset(folded(rule["columns"]))
            if key not in repeats:
                repeats[key] = repeated_keys(kept(), tally.kept, rule["columns"])
            result = _result(rule, repeats[key], {"duplicated_keys": repeats[key], "columns": rule["columns"]})
        elif rule["check"] == "columns" or rule["check"] == "count":
            continue
        else:
            unknown("rule", rule["check"])
        if index < len(plan["rules"]):
            results.append(result)
        elif result.failed:
            results.append(replace(result, guard=True))
    if tally.faulty:
        readable: Rule = {"name": READABLE, "severity": plan["faults"], "message": _first_fault(rows, plan)}
        results.append(_result(readable, tally.faulty, {"failed_count": tally.faulty, "rows": tally.rows}))
    return results + check_count(tally.kept, plan)


def check_rejected_share(
    rejected: int, count: int, results: Sequence[RuleResult], plan: QualityPlan, table_has_rows: bool
) -> list[RuleResult]:
    """`max_quarantined_ratio`, which is recorded only when it fails."""
    limit = plan.get("maxQuarantined")
    if limit is None or not count or rejected / count <= limit["ratio"] or not (limit["always"] or table_has_rows):
        return []
    causes = [f"'{r.name}' ({r.failed_count})" for r in results if r.failed and r.severity == "quarantine"]
    message = (
        f"More than {limit['ratio']:g} of the rows would be quarantined, by {', '.join(causes)}. "
        "Mend the source or the contract, or raise extensions.aws.max_quarantined_ratio."
    )
    observed = {"failed_count": rejected, "rows": count, "ratio": rejected / count}
    return [RuleResult("max_quarantined_ratio", "abort", True, rejected, observed, message, guard=True)]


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
