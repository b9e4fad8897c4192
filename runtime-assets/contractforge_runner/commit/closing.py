"""What a repair or a change of contract adds to a commit, and how a run's commits can be undone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..engine.documents import Json
from ..plan.changes import WRITTEN_BY
from ..plan.repair import Aftermath, UndoPoint
from ..plan.state import State
from ..writing.target import GENERATION, Target
from .stored import folders_of

# As many as upkeep leaves snapshots.
_UNDOABLE_RUNS = 100


@dataclass(frozen=True)
class Closing:
    # Further work on the commit's Iceberg transaction.
    finish: Callable[[Any], None] | None = None
    # Whether the table already has the columns that the proposal writes. `schema_changes` then says what changed.
    shaped: bool = False
    schema_changes: Sequence[Json] = ()
    aftermath: Aftermath | None = None
    undoable: bool = True
    # The snapshot that `finish` makes the current one, if it does.
    snapshot: Json | None = None


def undo_point(target: Target, state: State, run_id: str) -> UndoPoint:
    """The table and its state as they are now. Ids are text, as JSON readers may round large numbers."""
    return {
        "run": run_id,
        "stage": target.stage,
        "snapshot": None if target.snapshot_id is None else str(target.snapshot_id),
        "schema": target.metadata.schema_id if target.metadata else None,
        "properties": {name: target.properties[name] for name in (WRITTEN_BY, GENERATION) if name in target.properties},
        "folders": sorted(folders_of(state)),
    }


def with_undo_point(state: State, point: UndoPoint) -> State:
    points = state.get("undo", [])
    if any(each["run"] == point["run"] for each in points):
        return state
    return {**state, "undo": [*points, point][-_UNDOABLE_RUNS:]}
