"""Generated from lib/job-plan/kafka.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


@final
class Selection(TypedDict):
    topics: NotRequired[Sequence[str]]
    assign: NotRequired[Mapping[str, Sequence[int]]]
    pattern: NotRequired[str]


@final
class OffsetPosition(TypedDict):
    offset: int


@final
class TimePosition(TypedDict):
    time: int


Position = Literal["earliest", "latest"] | OffsetPosition | TimePosition


@final
class Bound(TypedDict):
    others: Position
    partitions: NotRequired[Mapping[str, Mapping[str, Position]]]


@final
class Subscription(TypedDict):
    options: Mapping[str, str]
    connectionString: NotRequired[str]
    selection: Selection
    start: Bound
    end: Bound


@final
class KafkaPlan(TypedDict):
    options: Mapping[str, str]
    connectionString: NotRequired[str]
    selection: Selection
    start: Bound
    end: Bound
    kind: Literal["kafka"]
    availableNow: bool
    maxOffsets: NotRequired[int]
    failOnDataLoss: bool
    sparkCheckpoint: NotRequired[str]
    replaySafe: bool
