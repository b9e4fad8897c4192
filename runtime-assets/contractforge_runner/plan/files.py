"""Generated from lib/job-plan/files.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .formats import FileFormatPlan


@final
class FileLocation(TypedDict):
    path: str
    root: str
    glob: NotRequired[str]


@final
class FileFiltersPatterns(TypedDict):
    regex: str
    on: Literal["name", "path"]


@final
class FileFilters(TypedDict):
    patterns: Sequence[FileFiltersPatterns]
    recursive: bool
    modifiedAfter: NotRequired[int]
    modifiedBefore: NotRequired[int]
    maxListed: NotRequired[int]


@final
class FileSourcePlanPatterns(TypedDict):
    regex: str
    on: Literal["name", "path"]


@final
class FileSourcePlan(TypedDict):
    path: str
    root: str
    glob: NotRequired[str]
    patterns: Sequence[FileSourcePlanPatterns]
    recursive: bool
    modifiedAfter: NotRequired[int]
    modifiedBefore: NotRequired[int]
    maxListed: NotRequired[int]
    kind: Literal["files"]
    partitionsBelow: NotRequired[str]
    partitionsWhereNamed: bool
    incremental: bool
    maxFiles: NotRequired[int]
    onRewrite: NotRequired[Literal["fail", "skip", "reload"]]
    format: FileFormatPlan
