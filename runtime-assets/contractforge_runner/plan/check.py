"""Generated from lib/job-plan/check.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .job import JobPlan
from .tables import TableName


CHECK_ARGUMENT: Final = "--CONTRACTFORGE_CHECK"


TICKETS_ARGUMENT: Final = "--CONTRACTFORGE_TICKETS"


STEPS_ARGUMENT: Final = "--CONTRACTFORGE_STEPS"


STEP_ARGUMENT: Final = "--CONTRACTFORGE_STEP"


RECEIPT_FILE: Final = "_receipt.json"


OUTCOME_FILE: Final = "_outcome.json"


FRESH_FILE: Final = "_fresh"


RECEIPT_FORMAT: Final = 1


@final
class StepInputs(TypedDict):
    files: NotRequired[str]
    tables: Sequence[TableName]


@final
class StepCheck(TypedDict):
    step: str
    id: str
    state: str
    target: TableName
    evidence: str
    inputs: NotRequired[StepInputs]
    atMostEverySeconds: NotRequired[float]
    watched: NotRequired[Literal[True]]


SkipReason = Literal["no_new_input", "at_most_every"]


@final
class Listing(TypedDict):
    digest: str
    count: int
    cuts: Sequence[str]


@final
class Ticket(TypedDict):
    plan: str
    at: int
    files: NotRequired[Listing]
    tables: Sequence[TableName]
    skip: NotRequired[SkipReason]


@final
class TableMark(TypedDict):
    uuid: str
    snapshot: str | None
    sequence: int
    schema: int
    stage: str | None


@final
class Receipt(TypedDict):
    format: Literal[1]
    ticket: Ticket
    complete: bool
    tables: Sequence[TableMark | None]
    target: TableMark | None
    runId: str
    until: int | None
    row: Mapping[str, str | int | bool | None]


@final
class SharedStep(TypedDict):
    name: str
    dependsOn: Sequence[str]
    plan: JobPlan


@final
class SharedPlan(TypedDict):
    format: Literal[1]
    kind: Literal["shared"]
    steps: Sequence[SharedStep]


@final
class SharedOutcome(TypedDict):
    run: str
    status: Literal["SUCCESS", "SKIPPED", "FAILED", "DRY_RUN", "UPSTREAM_FAILED"]
    skipped: NotRequired[SkipReason]
    error: NotRequired[str]
