"""Branches that dead runs left, and snapshots that nobody needs."""

from datetime import datetime
from typing import Any

from ..engine.iceberg import Metadata
from ..writing.target import BRANCH_PREFIX
from .policy import Policy, millis

MAX_AGE = "history.expire.max-snapshot-age-ms"
MIN_KEPT = "history.expire.min-snapshots-to-keep"


def draft_branches(metadata: Metadata) -> list[str]:
    return [name for name in metadata.refs if name.startswith(BRANCH_PREFIX)]


def drop_stale_branches(table: Any, metadata: Metadata, cutoff: int) -> int:
    def last_touched(branch: str) -> int:
        head = metadata.refs[branch]
        # A branch has no time of its own. Until it is written to, it shares main's snapshot, however old that is.
        if head == metadata.snapshot_id:
            return int(table.operations().current().lastUpdatedMillis())
        return int(metadata.snapshots[head]["timestamp-ms"])

    stale = [branch for branch in draft_branches(metadata) if last_touched(branch) < cutoff]
    for branch in stale:
        table.manageSnapshots().removeBranch(branch).commit()
    return len(stale)


def expire_snapshots(table: Any, metadata: Metadata, policy: Policy, now: datetime) -> int:
    """Iceberg itself keeps whatever a tag or a branch holds, and deletes the files that only expired snapshots used."""
    expiry = table.expireSnapshots().expireOlderThan(_cutoff(metadata, policy, now))
    if MIN_KEPT not in metadata.properties:
        expiry.retainLast(policy.snapshots_kept)
    expired = int(expiry.apply().size())
    if expired:
        expiry.commit()
    return expired


def _cutoff(metadata: Metadata, policy: Policy, now: datetime) -> int:
    if MAX_AGE in metadata.properties:
        return millis(now) - int(metadata.properties[MAX_AGE])
    by_age = millis(now - policy.snapshot_age)
    times: list[int] = sorted(snapshot["timestamp-ms"] for snapshot in metadata.snapshots.values())
    if len(times) <= policy.most_snapshots:
        return by_age
    return max(by_age, min(times[-policy.most_snapshots], millis(now - policy.reader_grace)))
