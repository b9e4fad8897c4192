"""Generated from lib/job-plan/ordering.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


@final
class OrderColumn(TypedDict):
    name: str
    descending: bool
    nullsFirst: bool
    undeclared: bool


@final
class DeduplicationPlan(TypedDict):
    field: str
    keys: Sequence[str]
    order: Sequence[OrderColumn]
