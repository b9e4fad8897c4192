"""Generated from lib/job-plan/database-types.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


TypeFamily = Literal["text", "number", "float", "boolean", "time", "binary", "nested"]


@final
class ColumnRuleFault(TypedDict):
    when: str
    text: str
    reason: str


@final
class ColumnRule(TypedDict):
    type: str
    declared: NotRequired[Sequence[TypeFamily]]
    stored: NotRequired[TypeFamily]
    sql: str
    inSpark: NotRequired[str]
    fault: NotRequired[ColumnRuleFault]


@final
class DatabaseTypesConcat(TypedDict):
    sql: str
    separator: str
    backslash: str


@final
class DatabaseTypes(TypedDict):
    url: str
    options: Mapping[str, str]
    nameQuote: str
    concat: DatabaseTypesConcat
    rules: Sequence[ColumnRule]


@final
class ColumnTypesPlan(TypedDict):
    databases: Sequence[DatabaseTypes]
    declared: Mapping[str, TypeFamily]
    storedAs: Mapping[str, str]
    custom: Sequence[str]
