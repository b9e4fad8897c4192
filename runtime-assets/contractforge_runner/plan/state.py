"""Generated from lib/job-plan/state.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .incremental import IncrementalProgress
from .repair import Aftermath
from .repair import KeptState
from .repair import UndoPoint


STATE_FORMAT: Final = 2


@final
class FilesProgress(TypedDict):
    files_format: int
    folders: Mapping[str, Mapping[str, str]]


@final
class KafkaProgress(TypedDict):
    batch: int
    offsets: Mapping[str, Mapping[str, int]]
    topicIds: NotRequired[Mapping[str, str]]


@final
class WatermarkState(TypedDict):
    columns: Sequence[str]
    descending: bool
    types: Sequence[str]
    orders: Sequence[str | None]
    value: Sequence[str] | None
    floor: Sequence[str] | None
    ahead: Sequence[str] | None
    after: Sequence[str] | None
    hashed: Mapping[str, str]
    remembered: str
    folder: str | None
    inheritedMarks: NotRequired[Sequence[Sequence[str]]]
    inheritedColumns: NotRequired[Sequence[str]]


SourceProgress = FilesProgress | IncrementalProgress | WatermarkState | KafkaProgress


@final
class SequenceSegment(TypedDict):
    folder: str
    rows: int
    schema: str


@final
class SequenceState(TypedDict):
    ordering: str
    segments: Sequence[SequenceSegment]


@final
class State(TypedDict):
    sources: Mapping[str, SourceProgress]
    watermark: WatermarkState | None
    fields: NotRequired[str]
    sequences: NotRequired[SequenceState]
    windows: Sequence[str]
    ahead: NotRequired[Sequence[str]]
    reloaded: NotRequired[Sequence[str]]
    rejected: NotRequired[KeptState]
    undo: NotRequired[Sequence[UndoPoint]]
    keys: Mapping[str, str]
    groups: Mapping[str, str]
    snapshot: Sequence[int] | None


@final
class StagedQuarantine(TypedDict):
    uri: str
    labels: Mapping[str, str]


@final
class PendingEvidence(TypedDict):
    rows: Mapping[str, Sequence[Mapping[str, Any]]]
    rejected: StagedQuarantine | None
    fingerprint: str | None
    aftermath: NotRequired[Aftermath]
