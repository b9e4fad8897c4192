"""Generated from lib/job-plan/formats.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


@final
class CsvPlanPatterns(TypedDict):
    record: str
    wellFormed: str
    wellFormedPadded: str
    field: str
    ignored: str
    notQuote: str


@final
class CsvPlan(TypedDict):
    header: bool
    skipRows: int
    quote: str
    escape: str
    separator: str
    padded: NotRequired[bool]
    patterns: CsvPlanPatterns


@final
class FileColumn(TypedDict):
    name: str
    type: str


@final
class FileColumnsPlan(TypedDict):
    columns: NotRequired[Sequence[FileColumn]]
    names: Sequence[str]
    text: Sequence[str]
    exact: Sequence[str]
    storedAs: Mapping[str, str | None]
    schemaPolicy: Literal["permissive", "additive_only", "strict"]


@final
class FormatSettings(TypedDict):
    options: Mapping[str, str]
    encoding: NotRequired[str]
    multiLine: NotRequired[bool]
    failFast: NotRequired[bool]
    infer: NotRequired[bool]
    csv: NotRequired[CsvPlan]


@final
class FileFormatPlan(TypedDict):
    options: Mapping[str, str]
    encoding: NotRequired[str]
    multiLine: NotRequired[bool]
    failFast: NotRequired[bool]
    infer: NotRequired[bool]
    csv: NotRequired[CsvPlan]
    columns: NotRequired[Sequence[FileColumn]]
    names: Sequence[str]
    text: Sequence[str]
    exact: Sequence[str]
    storedAs: Mapping[str, str | None]
    schemaPolicy: Literal["permissive", "additive_only", "strict"]
    name: str
