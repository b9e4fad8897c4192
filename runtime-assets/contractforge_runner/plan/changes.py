"""Generated from lib/job-plan/changes.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


WRITTEN_BY: Final = "contractforge.written-by"


@final
class Writer(TypedDict):
    mode: str
    keys: Sequence[str]
    follows: str
    source: str
    types: Mapping[str, str]


@final
class ChangeVerdict(TypedDict):
    action: Literal["keep", "check", "convert", "refuse"]
    reason: str
    drops: NotRequired[Sequence[str]]


@final
class TypeOrigin(TypedDict):
    step: int
    column: int


@final
class ChangePlan(TypedDict):
    writer: Writer
    fromMode: Mapping[str, ChangeVerdict]
    fromKeys: NotRequired[ChangeVerdict]
    fromProgress: NotRequired[ChangeVerdict]
    goesOnFrom: Sequence[str]
    fromSource: NotRequired[ChangeVerdict]
    origins: Mapping[str, TypeOrigin]
    derived: Sequence[str]
    modeSteps: int
