"""Generated from lib/job-plan/jdbc.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


@final
class RdsLogin(TypedDict):
    host: str
    port: int
    region: str
    username: str


@final
class TimeLookback(TypedDict):
    seconds: float


@final
class NumberLookback(TypedDict):
    amount: str


Lookback = TimeLookback | NumberLookback


@final
class Ordered(TypedDict):
    column: str
    descending: bool


@final
class BoundPlan(TypedDict):
    column: str
    descending: bool
    value: str


@final
class WatermarkPlan(TypedDict):
    column: str
    descending: bool
    lookback: NotRequired[Lookback]
    replaySafe: bool


@final
class JdbcPlan(TypedDict):
    kind: Literal["jdbc"]
    address: str
    options: Mapping[str, str]
    rdsIam: NotRequired[RdsLogin]
    declared: Sequence[str]
    readAsIs: Sequence[str]
    bound: NotRequired[BoundPlan]
    watermark: NotRequired[WatermarkPlan]
