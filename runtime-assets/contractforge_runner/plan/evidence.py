"""Generated from lib/job-plan/evidence.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


@final
class EvidenceTablePlanPartitionBy(TypedDict):
    column: str
    transform: str


@final
class EvidenceTablePlanSortOrder(TypedDict):
    column: str
    direction: Literal["asc", "desc"]
    nulls: Literal["first", "last"]


@final
class EvidenceTablePlan(TypedDict):
    partitionBy: NotRequired[Sequence[EvidenceTablePlanPartitionBy]]
    sortOrder: NotRequired[Sequence[EvidenceTablePlanSortOrder]]
    properties: Mapping[str, str]
    columns: str
    isolated: NotRequired[Literal[True]]


@final
class LineageName(TypedDict):
    namespace: str
    name: str


@final
class ColumnOrigin(TypedDict):
    namespace: str
    name: str
    field: str
    copied: bool


@final
class ColumnLineage(TypedDict):
    name: str
    origins: Sequence[ColumnOrigin]


@final
class LineagePlan(TypedDict):
    job: LineageName
    inputs: Sequence[LineageName]
    output: LineageName
    columns: NotRequired[Sequence[ColumnLineage]]


@final
class EvidencePlan(TypedDict):
    database: str
    location: str
    tables: Mapping[str, EvidenceTablePlan]
    labels: Mapping[str, str | int | bool]
    lineage: LineagePlan
