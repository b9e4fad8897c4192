"""Generated from lib/job-plan/tables.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


CATALOG: Final = "glue_catalog"


@final
class TableName(TypedDict):
    database: str
    table: str


@final
class LocatedTable(TypedDict):
    database: str
    table: str
    location: str


@final
class LayoutPlanPartitionBy(TypedDict):
    column: str
    transform: str


@final
class LayoutPlanSortOrder(TypedDict):
    column: str
    direction: Literal["asc", "desc"]
    nulls: Literal["first", "last"]


@final
class LayoutPlan(TypedDict):
    partitionBy: NotRequired[Sequence[LayoutPlanPartitionBy]]
    sortOrder: NotRequired[Sequence[LayoutPlanSortOrder]]
    properties: Mapping[str, str]


@final
class TargetPlanPartitionBy(TypedDict):
    column: str
    transform: str


@final
class TargetPlanSortOrder(TypedDict):
    column: str
    direction: Literal["asc", "desc"]
    nulls: Literal["first", "last"]


@final
class TargetPlan(TypedDict):
    database: str
    table: str
    location: str
    partitionBy: NotRequired[Sequence[TargetPlanPartitionBy]]
    sortOrder: NotRequired[Sequence[TargetPlanSortOrder]]
    properties: Mapping[str, str]
    comments: Mapping[str, str]
