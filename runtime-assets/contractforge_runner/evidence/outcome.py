"""What happened to one batch."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ..engine.documents import Json
from ..quality.rules import RuleResult
from ..writing.change import Counts

_FEW_BYTES = 256 << 10


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


@dataclass
class Outcome:
    """Filled in as the load goes, so that a failure is recorded with all that was known by then."""

    source_metrics: Json = field(default_factory=dict)
    stream_batch_id: int | None = None
    window: str | None = None
    started: datetime = field(default_factory=utc_now)
    durations: dict[str, float] = field(default_factory=dict)
    columns: list[Json] = field(default_factory=list)
    rows_read: int = 0
    # Records that never reach the write, by why: filtered, late, superseded, or unchanged if they are loaded already.
    dropped: Counter[str] = field(default_factory=Counter)
    results: list[RuleResult] = field(default_factory=list)
    hash_columns: list[str] | None = None
    skip_reason: str | None = None
    # What a dry run would have done.
    rehearsal: Json | None = None
    # The rest is set only once the batch is committed, or found to need no commit.
    done: bool = False
    counts: Counts = field(default_factory=Counts)
    quarantined: int = 0
    snapshot: Json | None = None
    schema_changes: list[Json] = field(default_factory=list)
    watermark: str | None = None
    write_started: datetime | None = None
    finished: datetime | None = None

    @property
    def is_slight(self) -> bool:
        """Whether planning a query of the batch takes longer than running it."""
        return bool(0 < self.source_metrics.get("bytes_read", 0) <= _FEW_BYTES)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self.durations[stage] = self.durations.get(stage, 0.0) + time.monotonic() - start
