"""Generated from lib/job-plan/sources.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .files import FileSourcePlan
from .http import HttpFilePlan
from .http import RestPlan
from .incremental import IncrementalPlan
from .jdbc import JdbcPlan
from .kafka import KafkaPlan


@final
class QueryPlan(TypedDict):
    kind: Literal["query"]
    sql: str
    incremental: NotRequired[IncrementalPlan]


@final
class PassThroughPlan(TypedDict):
    kind: Literal["pass_through"]
    format: str
    path: str
    options: Mapping[str, str]


SourcePlan = FileSourcePlan | QueryPlan | JdbcPlan | RestPlan | HttpFilePlan | KafkaPlan | PassThroughPlan
