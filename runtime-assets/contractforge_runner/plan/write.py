"""Generated from lib/job-plan/write.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .ordering import OrderColumn


@final
class ListedHash(TypedDict):
    columns: Sequence[str]


@final
class OpenHash(TypedDict):
    exclude: Sequence[str]
    excludeDerived: bool
    include: Sequence[str]


HashPlan = ListedHash | OpenHash


@final
class HistoryPlan(TypedDict):
    sequence: NotRequired[OrderColumn]
    effective: NotRequired[str]
    late: Literal["apply", "ignore", "reject"]


@final
class SequencePlan(TypedDict):
    field: str
    keys: Sequence[str]
    order: Sequence[OrderColumn]
    timesOnly: bool


@final
class SchemaPolicyPlan(TypedDict):
    policy: str
    allowNew: bool
    allowAbsent: bool
    allowWidening: bool
    mayBeAbsent: Sequence[str]


WriteAction = Literal["add", "replace", "merge", "version", "reconcile"]


@final
class WritePlan(TypedDict):
    mode: str
    action: WriteAction
    keys: Sequence[str]
    control: Mapping[str, str]
    loadTime: Sequence[str]
    hash: NotRequired[HashPlan]
    history: NotRequired[HistoryPlan]
    sequence: NotRequired[SequencePlan]
    deletes: bool
    restates: NotRequired[bool]
    deduplicatesKeys: bool
    keyInDoubt: NotRequired[str]
    blind: bool
    replacesAll: bool
    unchangedReason: NotRequired[str]
    allowEmpty: bool
    schema: SchemaPolicyPlan
