"""Generated from lib/job-plan/state.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


STATE_FORMAT: Final = 2


@final
class FilesProgress(TypedDict):
    files_format: int
    folders: Mapping[str, Mapping[str, str]]


@final
class JdbcProgress(TypedDict):
    column: str
    descending: bool
    value: str | None
    floor: str | None
    after: str | None
    columns: Sequence[str]
    loaded: str


@final
class RestProgress(TypedDict):
    value: str
    atValue: Sequence[str]
    withoutValue: Sequence[str]


@final
class KafkaProgress(TypedDict):
    batch: int
    offsets: Mapping[str, Mapping[str, int]]
    topicIds: NotRequired[Mapping[str, str]]


SourceProgress = FilesProgress | JdbcProgress | RestProgress | KafkaProgress


@final
class WatermarkState(TypedDict):
    columns: Sequence[str]
    types: Sequence[str]
    loaded: Sequence[str] | None
    rejected: Sequence[Sequence[str]]


@final
class State(TypedDict):
    sources: Mapping[str, SourceProgress]
    watermark: WatermarkState | None
    windows: Sequence[str]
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
