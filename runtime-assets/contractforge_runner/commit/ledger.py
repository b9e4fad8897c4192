"""The contract's state folder. Each commit has a stage there, and the target table names the one that counts.

<number>-<random>/state.json.gz   progress as of that commit, kept while a run can be undone to it
<number>-<random>/pending/        evidence and quarantine rows, until they are published
<number>-<random>/files/          what is too large for the state that names it
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar
from uuid import uuid4

from ..engine.documents import Json
from ..engine.storage import Storage
from ..errors import StateError
from ..plan.job import ProgressPlan
from ..plan.state import PendingEvidence, State
from ..writing.target import GENERATION, Target
from .stored import decode_pending, decode_state, empty_state, encode, folders_of, without_progress

_Stored = TypeVar("_Stored")

_RESET = (
    "Set a new extensions.aws.progress.generation to read the source from its start, "
    "or that and start_after to go on from a point."
)


class Ledger:
    def __init__(self, storage: Storage, location: str, target: Target, plan: ProgressPlan) -> None:
        self._storage = storage
        self._location = location
        self._target = target
        self._plan = plan
        self._recovered: str | None = None
        self._scratch = self.next_stage()
        self.scratch_uri = f"{location}/{self._scratch}"
        self.state = empty_state()
        # The stored state, even if it is that of another generation.
        self.found = self.state

    def open(self) -> None:
        """Load the progress, or stop if it can't be trusted."""
        target, plan = self._target, self._plan
        if not plan["adoptsProgress"]:
            self.assert_accounted()
        if target.stage is None:
            return
        if target.properties.get(GENERATION, "") != plan["generation"]:
            with suppress(StateError, ValueError, OSError, EOFError):
                self.open_unchecked()
            self.state = without_progress(self.found, rereads="startAfter" not in plan)
            return
        stored = self.stored(target.stage)
        if stored is not None:
            self.state = self.found = stored
        if not plan["matters"]:
            return
        if stored is None:
            target.refresh()
            raise StateError(
                f"The progress of {target.label} is missing from {self._location}/{target.stage}. Restore that folder. "
                + _RESET
            )
        if self._rolled_back(stored["snapshot"]):
            raise StateError(
                f"{target.label} was rolled back to before its last load, and its progress wasn't. {_RESET}"
            )

    def open_unchecked(self) -> None:
        """For the repairs that put progress right."""
        self.state = self.found = self.stored(self._target.stage) or empty_state()

    def stored(self, stage: str | None) -> State | None:
        return self._read(f"{stage}/state.json.gz", decode_state) if stage else None

    def assert_accounted(self) -> None:
        """Refuse to append a source from its start to rows that something else loaded."""
        target = self._target
        if self._plan["guardsAdoption"] and target.stage is None and target.has_rows:
            raise StateError(
                f"{target.label} holds rows, but no record of what was loaded, so appending could load them twice. "
                + _RESET
            )

    def _rolled_back(self, ours: Sequence[int] | None) -> bool:
        if ours is None or self._target.metadata is None:
            return False
        for place in map(place_in_history, self._target.metadata.history()):
            if place <= list(ours):
                return place < list(ours)
        return False

    def _read(self, path: str, decode: Callable[[bytes, str], _Stored]) -> _Stored | None:
        uri = f"{self._location}/{path}"
        content = self._storage.read(uri)
        return None if content is None else decode(content, uri)

    def _write(self, path: str, content: State | PendingEvidence) -> None:
        self._storage.write(f"{self._location}/{path}", encode(content))

    def next_stage(self) -> str:
        return f"{stage_number(self._target.stage) + 1:010d}-{uuid4().hex}"

    def open_quarantine(self, stage: str) -> str:
        """The folder for a stage's rejected rows."""
        # Without a file here, Spark would look for a parent folder all the way up, past what the role may read.
        self._storage.write(f"{self._location}/{stage}/pending/_started", b"")
        return f"{self._location}/{stage}/pending/quarantine"

    def uri(self, folder: str) -> str:
        return f"{self._location}/{folder}"

    def open_folder(self) -> str:
        """A folder for files that the next state names. It lasts as long as the current state does so."""
        name = self.next_stage()
        self._storage.write(f"{self._location}/{name}/_started", b"")
        return f"{name}/files"

    def write_stage(self, stage: str, state: State, pending: PendingEvidence) -> None:
        self._write(f"{stage}/state.json.gz", state)
        self._write(f"{stage}/pending/evidence.json.gz", pending)

    def pending(self) -> PendingEvidence | None:
        """What the last commit staged, if the run that made it never finished."""
        stage = self._target.stage
        pending = self._read(f"{stage}/pending/evidence.json.gz", decode_pending) if stage else None
        self._recovered = stage if pending else None
        return pending

    def settle(self) -> None:
        """Forget what has been published, and every stage that can no longer count."""
        stage = self._target.stage
        if stage is None:
            return
        for published in {stage, self._recovered or stage}:
            self._storage.delete(f"{self._location}/{published}/pending")
        self.sweep(stage)

    def sweep(self, stage: str) -> None:
        undoable = [name for point in self.state.get("undo", []) for name in (point["stage"] or "", *point["folders"])]
        named = {folder.partition("/")[0] for folder in [*folders_of(self.state), *undoable]}
        for name in self._storage.children(self._location):
            if name != stage and name not in named and 0 < stage_number(name) <= stage_number(stage):
                self._storage.delete(f"{self._location}/{name}")

    def discard_scratch(self) -> None:
        self._storage.delete(self.scratch_uri)


def place_in_history(snapshot: Json) -> list[int]:
    """Tables of format version 1 have no sequence numbers, so there the time decides."""
    return [snapshot.get("sequence-number", 0), snapshot["timestamp-ms"]]


def stage_number(stage: str | None) -> int:
    digits = (stage or "").partition("-")[0]
    return int(digits) if len(digits) == 10 and digits.isdigit() else 0
