"""Generated from lib/job-plan/formats.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


@final
class CsvDialectPatterns(TypedDict):
    record: str
    wellFormed: str
    wellFormedPadded: str
    field: str
    ignored: str
    notQuote: str


@final
class CsvDialect(TypedDict):
    separator: str
    patterns: CsvDialectPatterns


@final
class CsvPlan(TypedDict):
    header: bool
    skipRows: NotRequired[int]
    quote: str
    escape: str
    padded: NotRequired[bool]
    dialects: Sequence[CsvDialect]


@final
class FileColumn(TypedDict):
    name: str
    type: str


@final
class FileColumnsPlan(TypedDict):
    columns: NotRequired[Sequence[FileColumn]]
    hints: Sequence[FileColumn]
    selected: Sequence[str]
    needs: Sequence[str]
    derived: Sequence[str]
    words: Sequence[str]
    paths: Sequence[str]
    required: Sequence[str]
    text: Sequence[str]
    whole: Sequence[str]
    marked: Sequence[str]
    asText: Mapping[str, str]
    aliases: Mapping[str, str]
    storedAs: Mapping[str, str | None]
    flattenSeparator: NotRequired[str]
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
    hints: Sequence[FileColumn]
    selected: Sequence[str]
    needs: Sequence[str]
    derived: Sequence[str]
    words: Sequence[str]
    paths: Sequence[str]
    required: Sequence[str]
    text: Sequence[str]
    whole: Sequence[str]
    marked: Sequence[str]
    asText: Mapping[str, str]
    aliases: Mapping[str, str]
    storedAs: Mapping[str, str | None]
    flattenSeparator: NotRequired[str]
    schemaPolicy: Literal["permissive", "additive_only", "strict"]
    name: str
    compressedAs: NotRequired[str]
