"""Taking over from a Structured Streaming checkpoint, which is read and never changed."""

import json

from ...engine.storage import Storage
from ...errors import SourceError, StateError
from ...plan.state import KafkaProgress
from ..reader import ReadContext
from .offsets import by_partition, by_topic

# Spark's logs hold a version line and, for offsets, a metadata line, before one line for each source.
_OFFSETS_HEADER_LINES = 2
_INITIAL_HEADER_LINES = 1


def adopted_progress(location: str, replay_safe: bool, context: ReadContext) -> KafkaProgress | None:
    """The checkpoint's last committed batch, in the layout of our progress."""
    storage, folder = Storage(context.spark), _folder(location, context)
    planned, committed = (_last_batch(storage, f"{folder}/{log}") for log in ("offsets", "commits"))
    if planned > committed and not replay_safe:
        raise StateError(
            f"The Spark checkpoint at {location} began batch {planned} and didn't finish it, so its rows may or may "
            f"not be in the table. Let the old job finish it, or delete offsets/{planned} if it wrote nothing."
        )
    if committed >= 0:
        file, header = f"offsets/{committed}", _OFFSETS_HEADER_LINES
    else:
        file, header = "sources/0/0", _INITIAL_HEADER_LINES
    content = storage.read(f"{folder}/{file}")
    if content is None and planned < 0 and committed < 0:
        return None
    try:
        [line] = (content or b"").decode().splitlines()[header:]
        offsets = {partition: int(offset) for partition, offset in by_partition(json.loads(line)).items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise StateError(
            f"{location}/{file} doesn't hold the offsets of one Kafka source. "
            "Give this contract a checkpoint_location of its own."
        ) from error
    return {"batch": committed, "offsets": by_topic(offsets)}


def _folder(location: str, context: ReadContext) -> str:
    """A local run may map the checkpoint like a source, and otherwise has it among its own folders."""
    try:
        return context.host.source_uri(location)
    except SourceError:
        return context.host.storage_uri(location)


def _last_batch(storage: Storage, log: str) -> int:
    return max((int(name) for name in storage.children(log) if name.isdecimal()), default=-1)
