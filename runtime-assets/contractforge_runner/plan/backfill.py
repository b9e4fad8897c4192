"""Generated from lib/job-plan/backfill.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


@final
class BackfillWindow(TypedDict):
    name: str
    sql: str
    position: NotRequired[str]
    bounds: str
    inside: str


@final
class BackfillPlan(TypedDict):
    field: str
    column: str
    span: str
    beyond: str
    windows: Sequence[BackfillWindow]
    stopOnFailure: bool
