"""Generated from lib/job-plan/watermark.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .preparation import PreparationStep
from .tables import TableName


LOAD_TIME_COLUMNS: Final = "contractforge.load-time-columns"


@final
class TimeLookback(TypedDict):
    seconds: float
    isDefault: NotRequired[Literal[True]]


@final
class NumberLookback(TypedDict):
    amount: str


Lookback = TimeLookback | NumberLookback


@final
class BoundColumn(TypedDict):
    name: str
    converted: bool


@final
class WatermarkPlan(TypedDict):
    field: str
    columns: Sequence[str]
    text: Sequence[str]
    conversion: NotRequired[Sequence[PreparationStep]]
    descending: bool
    lookback: NotRequired[Lookback]
    startAfter: NotRequired[Sequence[str]]
    bound: NotRequired[BoundColumn]
    rereads: bool
    remembers: Literal["read", "every", "rejected"]
    only: NotRequired[Sequence[str]]
    ignored: Sequence[str]
    tables: Sequence[TableName]
