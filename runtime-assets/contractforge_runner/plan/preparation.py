"""Generated from lib/job-plan/preparation.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .conversion import ConvertStep


FAULTS: Final = "__cf_faults"


FAULTY: Final = "__cf_faults <> ''"


ABSENT: Final = "__cf_absent"


DELIVERY: Final = "__cf_delivery"


DELETES: Final = "__cf_deletes"


EFFECTIVE: Final = "__cf_effective"


@final
class NamedSql(TypedDict):
    name: str
    sql: str
    position: NotRequired[str]


@final
class NeededColumns(TypedDict):
    field: str
    columns: Sequence[str]


@final
class ColumnCheckStep(TypedDict):
    field: str
    columns: Sequence[str]
    op: Literal["require", "forbid"]


@final
class ProjectionStep(TypedDict):
    op: Literal["select", "set"]
    field: str
    columns: Sequence[NamedSql]
    derives: NotRequired[Literal[True]]


@final
class RenameStepColumns(TypedDict):
    name: str
    to: str


@final
class RenameStep(TypedDict):
    op: Literal["rename"]
    field: str
    columns: Sequence[RenameStepColumns]


@final
class DropStep(TypedDict):
    op: Literal["drop"]
    field: str
    columns: Sequence[str]


@final
class FilterStep(TypedDict):
    op: Literal["filter"]
    field: str
    sql: str
    counted: NotRequired[Literal[True]]


@final
class DeleteStep(TypedDict):
    op: Literal["deletes"]
    field: str
    sql: str
    tentative: bool


@final
class FlattenStep(TypedDict):
    op: Literal["flatten"]
    field: str
    separator: str
    maxDepth: int
    include: Sequence[str]
    exclude: Sequence[str]


PreparationStep = ColumnCheckStep | ProjectionStep | ConvertStep | RenameStep | DropStep | FilterStep | DeleteStep | FlattenStep
