"""What a source's reader is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import DataType

from ..host import Host
from ..plan.state import SourceProgress
from ..secrets import Secrets

# A working column in which a reader gives its watermark each row's fingerprint (`print`), and its value as `text` and
# as it is to be sent back (`spelled`). The watermark takes these from the row's own columns otherwise.
SUPPLIED = "__cf_supplied"
# A metric that tells a batch from any other, which spares a hash of its rows.
FILES_DIGEST = "files_digest"


@dataclass(frozen=True)
class ReadContext:
    spark: SparkSession
    host: Host
    secrets: Secrets
    # False for a backfill and when bookmarks are off: read everything, and spend nothing on progress.
    tracks_progress: bool
    # What the last committed batch gave as its progress, or None. Each reader knows its own kind.
    progress: Any
    # The contract's starting point, which counts only while `progress` is None.
    start_after: str | None
    # The target's columns; empty before its first load.
    target_types: Mapping[str, DataType]
    # A folder for this run's temporary files, which the runner removes.
    scratch_uri: str
    # For a reader that adopts others' progress to call when it finds none. Raises if rows could then load twice.
    confirm_fresh_start: Callable[[], None] = lambda: None
    # Whether the rows should have the `DELIVERY` column.
    ordered: bool = False
    # The `fields` of the last committed batch.
    fields: str | None = None
    dry_run: bool = False
    # Whether the rows may raise `SURPRISE`, if that spares a pass over the source.
    hasty: bool = False
    # For a source that can apply a filter itself: leaves out the rows before the contract's watermark.
    narrow: Callable[[DataFrame], DataFrame] = lambda rows: rows


@dataclass(frozen=True)
class Retraction:
    """What the source gave before and no longer holds. Without `removed`, that is whatever the batch lacks."""

    removed: DataFrame | None = None
    # Reads all that the source holds now.
    whole: Callable[[], DataFrame] | None = None


@dataclass(frozen=True)
class Batch:
    """Rows that are committed together, and with them the progress that says they were read.

    The runner evaluates `rows` once. They may hold `FAULTS` and `ABSENT`. `rows` is None when nothing is new but the
    progress has moved; a reader with nothing new at all yields no batch.
    """

    rows: DataFrame | None
    progress: SourceProgress | None = None
    # Recorded in `source_metrics_json`. `watermark_previous` and `watermark_current` also fill those columns.
    metrics: Mapping[str, Any] = field(default_factory=dict)
    # Set for a stream's micro-batch, which gets a row in `ctrl_ingestion_streams`.
    stream_batch_id: int | None = None
    # True when the source had no columns to offer, as an API with no records hasn't. Then `rows` is None, and an
    # overwrite or snapshot treats the source as empty instead of as having nothing new.
    empty: bool = False
    # The fields that the source has had so far, as a Spark schema in JSON.
    fields: str | None = None
    retraction: Retraction | None = None
    # About how many tasks read the batch, if it is known to be large and can be read again.
    tasks: int = 0
    # Turns a failure raised while `rows` is evaluated into an error that names the cause, or returns None.
    explain: Callable[[Exception], Exception | None] | None = None
