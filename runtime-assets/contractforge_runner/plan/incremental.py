"""Generated from lib/job-plan/incremental.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .tables import TableName


READERS_FOLDER: Final = "_changes/readers"


CHANGED_ROWS_FOLDER: Final = "_changes/rows"


UNREAD_TAG: Final = "contractforge-unread-"


@final
class IncrementalPlan(TypedDict):
    table: TableName
    before: str
    after: str
    others: Sequence[TableName]
    reader: str
    onRemoval: Literal["delete", "reconcile", "version", "stop"]
    logic: str


@final
class IncrementalProgress(TypedDict):
    uuid: str
    snapshot: str | None
    sequence: int
    records: int
    schema: int
    others: Mapping[str, str | None]
    logic: str


@final
class ReaderNote(TypedDict):
    sequence: int
    at: int
    needsSnapshots: bool
