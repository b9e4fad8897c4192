"""Finds the commits that lie between a step's progress and a table's current snapshot."""

from ...engine.documents import Json
from ...engine.iceberg import Metadata, tally
from ...plan.incremental import UNREAD_TAG, IncrementalProgress


class UnknownChangesError(Exception):
    """Says why, as the end of a sentence about the table."""


def records(snapshot: Json | None) -> int:
    stored = int(snapshot["summary"].get("total-records", -1)) if snapshot else 0
    return stored - tally(snapshot, "total-position-deletes")


def commits_since(metadata: Metadata, progress: IncrementalProgress, *, across_gaps: bool) -> list[Json]:
    """Oldest first, compactions included.

    Expiry leaves gaps between the snapshots that are tagged as unread. A gap is crossed only if the table held as many
    rows before it as after, as it does over a compaction.
    """
    read, found = int(progress["snapshot"] or 0), []
    tagged = [metadata.snapshots[id] for name, id in metadata.refs.items() if name.startswith(UNREAD_TAG)]
    snapshot = metadata.current
    while snapshot and snapshot["snapshot-id"] != read:
        sequence, parent = snapshot.get("sequence-number", 0), snapshot.get("parent-snapshot-id")
        if parent is None or 0 < sequence <= progress["sequence"]:
            break
        found.append(snapshot)
        if parent == read:
            return found[::-1]
        if parent in metadata.snapshots:
            snapshot = metadata.snapshots[parent]
            continue
        earlier = [each for each in tagged if progress["sequence"] < each.get("sequence-number", 0) < sequence]
        previous = max(earlier, key=lambda each: each["sequence-number"], default=None)
        if not across_gaps or _records_before(snapshot) != (records(previous) if previous else progress["records"]):
            raise UnknownChangesError("has commits that expired before they were read")
        if previous is None:
            return found[::-1]
        snapshot = previous
    if snapshot is None or snapshot["snapshot-id"] != read:
        raise UnknownChangesError("was rolled back")
    return found[::-1]


def has_changed(metadata: Metadata, seen: str | None) -> bool:
    """Whether anything but compaction may have happened since that snapshot."""
    snapshot_id = metadata.snapshot_id
    for snapshot in metadata.history():
        if str(snapshot_id) == seen or snapshot["summary"]["operation"] != "replace":
            break
        snapshot_id = snapshot.get("parent-snapshot-id")
    return (snapshot_id and str(snapshot_id)) != seen


def _records_before(snapshot: Json) -> int:
    added = tally(snapshot, "added-records") + tally(snapshot, "removed-position-deletes")
    return records(snapshot) - added + tally(snapshot, "deleted-records") + tally(snapshot, "added-position-deletes")
