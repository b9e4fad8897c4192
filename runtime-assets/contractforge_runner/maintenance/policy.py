"""How much history upkeep leaves, and how long it leaves things alone."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from ..plan.upkeep import LEFTOVER_DAYS, MIN_FILES, SNAPSHOT_DAYS, SNAPSHOTS_KEPT


@dataclass(frozen=True)
class Policy:
    # A table's own `history.expire.*` properties beat these four.
    snapshot_age: timedelta = timedelta(days=SNAPSHOT_DAYS)
    snapshots_kept: int = SNAPSHOTS_KEPT
    # Every run reads the whole list of snapshots, so a busy table keeps fewer days of them, down to `reader_grace`.
    most_snapshots: int = 100
    reader_grace: timedelta = timedelta(days=1)
    leftover_age: timedelta = timedelta(days=LEFTOVER_DAYS)
    min_files: int = MIN_FILES
    # Once delete files hide this share of the stored rows, the data files that have any are rewritten.
    hidden_share: float = 0.05


def millis(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)
