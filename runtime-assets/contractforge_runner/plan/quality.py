"""Generated from lib/job-plan/quality.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .preparation import NeededColumns


Severity = Literal["warn", "quarantine", "abort"]


@final
class Rule(TypedDict):
    name: str
    severity: Severity
    message: NotRequired[str]


@final
class ColumnsRule(TypedDict):
    name: str
    severity: Severity
    message: NotRequired[str]
    check: Literal["columns"]
    columns: Sequence[str]


@final
class RowRule(TypedDict):
    name: str
    severity: Severity
    message: NotRequired[str]
    check: Literal["rows"]
    sql: str
    maxRatio: NotRequired[float]


@final
class UniqueRule(TypedDict):
    name: str
    severity: Severity
    message: NotRequired[str]
    check: Literal["unique"]
    columns: Sequence[str]


@final
class CountRule(TypedDict):
    name: str
    severity: Severity
    message: NotRequired[str]
    check: Literal["count"]
    minRows: int


QualityRule = ColumnsRule | RowRule | UniqueRule | CountRule


@final
class QuarantineLimit(TypedDict):
    ratio: float
    always: bool


@final
class QualityPlan(TypedDict):
    rules: Sequence[QualityRule]
    guards: Sequence[QualityRule]
    needs: Sequence[NeededColumns]
    faults: Literal["quarantine", "abort"]
    maxQuarantined: NotRequired[QuarantineLimit]
    continueAfterAbort: bool
    quarantinedStatus: Literal["QUARANTINED", "FAILED"]
