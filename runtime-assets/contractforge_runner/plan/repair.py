"""Generated from lib/job-plan/repair.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .backfill import BackfillPlan


AS_READ: Final = "__cf_read"


PART: Final = "__cf_part"


MASKED: Final = "***MASKED***"


RESOLVED: Final = "Resolved by "


REPAIR_ARGUMENT: Final = "--CONTRACTFORGE_REPAIR"


REJECTED_FOLDER: Final = "rejected"


REQUESTS_FOLDER: Final = "requests"


@final
class PrivacyPlan(TypedDict):
    masked: Sequence[str]


@final
class RepairPlan(TypedDict):
    location: str
    keepDays: float
    columns: NotRequired[Sequence[str]]
    payloadSuffices: bool


@final
class Asked(TypedDict):
    execute: bool
    requestedBy: str


@final
class ReplayRequest(TypedDict):
    execute: bool
    requestedBy: str
    kind: Literal["replay"]


@final
class BackfillRequest(TypedDict):
    execute: bool
    requestedBy: str
    kind: Literal["backfill"]
    range: BackfillPlan
    allowLoss: bool


@final
class UndoRequest(TypedDict):
    execute: bool
    requestedBy: str
    kind: Literal["undo"]
    run: NotRequired[str]


@final
class RebuildRequest(TypedDict):
    execute: bool
    requestedBy: str
    kind: Literal["rebuild"]
    allowLoss: bool


@final
class EraseRequest(TypedDict):
    execute: bool
    requestedBy: str
    kind: Literal["erase"]
    where: str
    values: Sequence[str]


RepairRequest = ReplayRequest | BackfillRequest | UndoRequest | RebuildRequest | EraseRequest


@final
class KeptBatch(TypedDict):
    folder: str
    name: str
    layout: str
    at: int
    snapshot: str | None
    waiting: int


@final
class SettledList(TypedDict):
    folder: str
    at: int


@final
class KeptState(TypedDict):
    batches: Sequence[KeptBatch]
    settled: Sequence[SettledList]


@final
class UndoPoint(TypedDict):
    run: str
    stage: str | None
    snapshot: str | None
    schema: int | None
    properties: Mapping[str, str]
    folders: Sequence[str]


@final
class Aftermath(TypedDict):
    run: str
    amendments: NotRequired[str]
    undone: NotRequired[Sequence[str]]
    rebuilt: NotRequired[bool]
    purge: NotRequired[bool]
