"""Generated from lib/job-plan/column-check.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


@final
class SparkColumn(TypedDict):
    name: str
    type: str


@final
class ReadColumn(TypedDict):
    table: str
    column: str


@final
class TracedColumn(TypedDict):
    name: str
    type: str
    copies: Sequence[ReadColumn]
    computedFrom: Sequence[ReadColumn]


@final
class ColumnFault(TypedDict):
    field: str
    item: NotRequired[str]
    message: NotRequired[str]
    available: Sequence[str]


@final
class ColumnCheck(TypedDict):
    faults: Sequence[ColumnFault]
    columns: NotRequired[Sequence[TracedColumn]]
    prepared: NotRequired[Sequence[str]]
    hasPlaceholders: NotRequired[bool]
    uses: Sequence[ReadColumn]


@final
class DatabaseTable(TypedDict):
    name: str
    sqlName: str
    keys: Sequence[str]
    comment: NotRequired[str]


@final
class DatabaseSchema(TypedDict):
    name: str
    tables: Sequence[DatabaseTable]


@final
class ColumnProfile(TypedDict):
    name: str
    type: str
    nulls: int
    distinct: int
    values: NotRequired[Sequence[str]]
    notNegative: NotRequired[bool]


@final
class SampleProfile(TypedDict):
    rows: int
    columns: Sequence[ColumnProfile]
