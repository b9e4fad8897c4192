"""Generated from lib/job-plan/jdbc.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .database_types import ColumnTypesPlan


@final
class RdsLogin(TypedDict):
    host: str
    port: int
    region: str
    username: str


@final
class BoundPlan(TypedDict):
    column: str
    descending: bool
    value: str


@final
class JdbcPlan(TypedDict):
    kind: Literal["jdbc"]
    address: str
    options: Mapping[str, str]
    rdsIam: NotRequired[RdsLogin]
    types: ColumnTypesPlan
    readAsIs: Sequence[str]
    bound: NotRequired[BoundPlan]
