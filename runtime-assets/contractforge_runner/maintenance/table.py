"""Upkeep of one table. Each part is safe beside a running job, and safe to interrupt."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from pyspark.sql import SparkSession

from ..engine.data_path import restate_data_path
from ..engine.iceberg import Catalog, Metadata, tally
from ..engine.jvm import JAVA_ERRORS, reason
from .history import draft_branches, drop_stale_branches, expire_snapshots
from .orphans import SharedFolderError, delete_orphans
from .policy import Policy, millis

_CONFLICTS = ("iceberg.exceptions.ValidationException", "iceberg.exceptions.CommitFailedException")


@dataclass
class TableReport:
    table: str
    branches_dropped: int = 0
    data_files_rewritten: int = 0
    delete_files_rewritten: int = 0
    manifests_rewritten: int = 0
    snapshots_expired: int = 0
    orphans_deleted: int = 0
    # What was not done this time, and why.
    skipped: dict[str, str] = field(default_factory=dict)


def maintain_table(
    spark: SparkSession,
    database: str,
    table: str,
    policy: Policy = Policy(),  # noqa: B008 (frozen)
    *,
    location: str | None = None,
    now: datetime | None = None,
) -> TableReport:
    """`location` is where the table is meant to be. No orphans are deleted from a table that is anywhere else."""
    report = TableReport(f"{database}.{table}")
    catalog = Catalog(spark)
    loaded = catalog.load(database, table)
    if loaded is None:
        report.skipped["all"] = "the table doesn't exist yet"
        return report
    now = now or datetime.now(UTC)
    cutoff = millis(now - policy.leftover_age)
    actions = catalog.java("spark.actions.SparkActions").get(spark._jsparkSession)

    def current() -> Metadata:
        loaded.refresh()
        return catalog.metadata(loaded)

    with _yielding(report, "branches"):
        report.branches_dropped = drop_stale_branches(loaded, current(), cutoff)
    metadata = current()
    if draft_branches(metadata):
        report.skipped["compaction"] = "a run is writing to the table"
    elif metadata.snapshot_id is not None:
        with _yielding(report, "compaction"):
            restate_data_path(loaded, metadata.properties)
            report.data_files_rewritten = _compact_data(actions, loaded, metadata, policy)
            report.delete_files_rewritten = _compact_deletes(actions, loaded, current())
            report.manifests_rewritten = _compact_manifests(actions, loaded, policy)
    if metadata.properties.get("gc.enabled", "true").lower() != "true":
        report.skipped["deletion"] = "the table has gc.enabled=false"
        return report
    with _yielding(report, "expiry"):
        report.snapshots_expired = expire_snapshots(loaded, current(), policy, now)
    try:
        report.orphans_deleted = delete_orphans(catalog, actions, loaded, location or loaded.location(), cutoff)
    except SharedFolderError as error:
        report.skipped["orphans"] = str(error)
    return report


def _compact_data(actions: Any, table: Any, metadata: Metadata, policy: Policy) -> int:
    rewrite = actions.rewriteDataFiles(table)
    if metadata.sort_order:
        rewrite.sort()
    hides_much = tally(metadata.current, "total-position-deletes") > (metadata.row_count or 0) * policy.hidden_share
    rewrite.option("min-input-files", str(policy.min_files))
    rewrite.option("delete-file-threshold", str(1 if hides_much else policy.min_files))
    return int(rewrite.execute().rewrittenDataFilesCount())


def _compact_deletes(actions: Any, table: Any, metadata: Metadata) -> int:
    """This also drops the deletes of data files that are gone."""
    last = metadata.current
    is_done = last is not None and last["summary"]["operation"] == "replace" and tally(last, "added-delete-files")
    if is_done or not tally(last, "total-position-deletes"):
        return 0
    rewrite = actions.rewritePositionDeletes(table).option("rewrite-all", "true")
    return int(rewrite.execute().rewrittenDeleteFilesCount())


def _compact_manifests(actions: Any, table: Any, policy: Policy) -> int:
    table.refresh()
    if table.currentSnapshot().allManifests(table.io()).size() < policy.min_files:
        return 0
    return int(actions.rewriteManifests(table).execute().rewrittenManifests().size())


@contextmanager
def _yielding(report: TableReport, part: str) -> Iterator[None]:
    """Losing a commit to a job is no failure: the next upkeep does the work."""
    try:
        yield
    except JAVA_ERRORS as error:
        if not any(name in str(error) for name in _CONFLICTS):
            raise
        report.skipped[part] = f"another commit came first ({reason(error)})"
