"""The target table: its creation and evolution, and the one commit that publishes data and progress together."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from pyspark.java_gateway import ensure_callback_server_started
from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from ..engine.columns import quoted
from ..engine.data_path import restate_data_path
from ..engine.documents import Json
from ..engine.iceberg import Catalog, Metadata, tally
from ..engine.jvm import JAVA_ERRORS, is_java, java_class, reason
from ..engine.layout import lay_out
from ..errors import ConcurrentRunError, StateError
from ..plan.tables import CATALOG, TargetPlan
from .schema_policy import Evolution

# Table properties outlive compaction and snapshot expiry, which a snapshot's properties don't.
STAGE = "contractforge.stage"
GENERATION = "contractforge.generation"
# Schema changes that no committed stage has recorded yet.
_UNRECORDED = "contractforge.schema-changes"
_RUN = "contractforge.run-id"
BRANCH_PREFIX = "contractforge_"
# Only a table's property chooses how a MERGE writes. This one is set beside it while a draft has borrowed it.
MERGE_MODE, _BORROWED = "write.merge.mode", "contractforge.borrowed-merge-mode"


class TableMovedError(Exception):
    """Something other than a run of ours, such as compaction, committed meanwhile. The write can be done again."""


@dataclass(frozen=True)
class Draft:
    """A write that stands on a branch, where no reader sees it."""

    branch: str
    snapshot: Json


class Target:
    def __init__(self, catalog: Catalog, plan: TargetPlan, location: str) -> None:
        self._catalog = catalog
        self._plan = plan
        self._location = location
        self.label = f"{CATALOG}.{plan['database']}.{plan['table']}"
        self.name = f"{CATALOG}.{quoted(plan['database'])}.{quoted(plan['table'])}"
        self.metadata: Metadata | None = None
        self.schema: StructType | None = None
        self._remembered: dict[str, str] = {}
        self._rehearsed: DataFrame | None = None
        self._branch: str | None = None
        self._load()
        # The last commit of ours that this run knows of.
        self.stage: str | None = self.properties.get(STAGE)

    def _load(self) -> None:
        self._table = self._catalog.load(self._plan["database"], self._plan["table"])
        if self._table is not None:
            self.metadata = self._catalog.metadata(self._table)
            self.schema = self._catalog.spark_schema(self._table)

    def refresh(self) -> None:
        """Catch up with the table. Raises if another run has committed since this one began."""
        self._load()
        self._assert_unrivalled(self.properties)

    def _assert_unrivalled(self, properties: Json) -> None:
        if properties.get(STAGE) != self.stage:
            raise ConcurrentRunError(
                f"Another run ({properties.get(_RUN)}) committed to {self.label} after this one began. This run "
                "stopped, so that nothing is loaded twice. The next run takes up whatever is left."
            )

    @property
    def properties(self) -> Json:
        return self.metadata.properties if self.metadata else {}

    @property
    def snapshot_id(self) -> int | None:
        return self.metadata.snapshot_id if self.metadata else None

    @property
    def has_rows(self) -> bool:
        return self.metadata is not None and self.metadata.row_count != 0

    @property
    def row_count(self) -> int:
        return (self.metadata and self.metadata.row_count) or 0

    def count_at(self, snapshot: Json | None) -> int:
        """Exactly. The tallies can't say which of the deleted positions are in files that are gone."""
        if not (snapshot and tally(snapshot, "total-delete-files")):
            return tally(snapshot, "total-records")
        return self._catalog.spark.sql(f"SELECT * FROM {self.name} VERSION AS OF {snapshot['snapshot-id']}").count()

    @property
    def unrecorded_changes(self) -> list[Json]:
        return list(json.loads(self.properties.get(_UNRECORDED, "[]")))

    def read(self, schema: StructType) -> DataFrame:
        """The table's rows as they will be once it has this schema."""
        rows = self._rehearsed or self._catalog.spark.table(self.name)
        return rows if rows.schema.simpleString() == schema.simpleString() else rows.to(schema)

    def rehearse(self, schema: StructType, rows: DataFrame | None) -> None:
        """Lets a dry run go on as if the table had been written anew."""
        self.schema, self._rehearsed = schema, rows and rows.to(schema)

    def remember(self, name: str, value: str) -> None:
        """A property to set with the next commit, or else by `commit_remembered`."""
        self._remembered[name] = value

    def commit_remembered(self) -> None:
        """Only for a table that lacks the property. A changed value waits for a load, which makes it true."""
        if self._table is not None and not self._remembered.keys() <= self.properties.keys():
            self.alter(self._set_remembered)

    def _set_remembered(self, transaction: Any) -> None:
        update = transaction.updateProperties()
        for name, value in self._remembered.items():
            update.set(name, value)
        update.commit()

    def alter(self, work: Callable[[Any], object]) -> None:
        """Commit a change of metadata that needs no stage, since no later run relies on it."""

        def change(transaction: Any, current: Metadata) -> bool:
            self._assert_unrivalled(current.properties)
            work(transaction)
            return True

        self._catalog.commit(self._table, change)
        self.refresh()

    def shape(self, evolution: Evolution) -> None:
        """Create or evolve the table. A table that is already right costs no commit."""
        seen = self.snapshot_id

        def note(transaction: Any) -> None:
            changes = json.dumps([*self.unrecorded_changes, *evolution.changes])
            transaction.updateProperties().set(_UNRECORDED, changes).commit()

        def first(transaction: Any) -> None:
            lay_out(self._catalog, transaction, self._plan)
            note(transaction)

        def change(transaction: Any, current: Metadata) -> bool:
            self._assert_unrivalled(current.properties)
            if evolution.changes:
                transaction.updateSchema().unionByNameWith(self._catalog.schema(evolution.schema)).commit()
                note(transaction)
            return lay_out(self._catalog, transaction, self._plan) or bool(evolution.changes)

        if self._table is None:
            self._catalog.create(self._plan["database"], self._plan["table"], self._location, evolution.schema, first)
        elif not self._catalog.commit(self._table, change):
            return
        self.refresh()
        if self.snapshot_id != seen:
            raise TableMovedError

    def draft(self, write: Callable[[str, Mapping[str, str]], None], run_id: str, on_read: bool = False) -> Draft:
        """Call `write` with the name of a fresh branch of the table, and the properties for its snapshot.

        With `on_read`, a MERGE writes delete files, unless the table says how it is to be merged.
        """
        branch = self._branch = f"{BRANCH_PREFIX}{uuid4().hex}"
        restate_data_path(self._table, self.properties)

        def create(transaction: Any, current: Metadata) -> bool:
            self._assert_unmoved(current)
            transaction.manageSnapshots().createBranch(branch).commit()
            _borrow_merge_mode(transaction, current, on_read)
            return True

        self._catalog.commit(self._table, create)
        write(f"{self.name}.branch_{branch}", {_RUN: run_id})
        self._table.refresh()
        written = self._catalog.metadata(self._table)
        self._assert_unmoved(written)
        return Draft(branch, written.snapshots[written.refs[branch]])

    def discard_draft(self) -> None:
        """Drop the last draft, unless it is committed. Upkeep takes a table with one for a table being written."""

        def drop(transaction: Any, current: Metadata) -> bool:
            if self._branch in current.refs:
                transaction.manageSnapshots().removeBranch(self._branch).commit()
            return self._branch in current.refs

        if self._branch:
            self._catalog.commit(self._table, drop)
            self._branch = None

    def _assert_unmoved(self, current: Metadata) -> None:
        self._assert_unrivalled(current.properties)
        if current.snapshot_id != self.snapshot_id:
            raise TableMovedError

    def commit(
        self, draft: Draft | None, stage: str, generation: str, run_id: str, finish: Callable[[Any], None] | None = None
    ) -> None:
        """Move `main` to the draft and point the table at the stage, atomically, unless another run came first."""

        # Taken from the transaction, so that nothing can fail once the commit has taken effect.
        committed = self.metadata

        def change(transaction: Any, current: Metadata) -> bool:
            nonlocal committed
            if current.properties.get(STAGE) == stage:
                return False
            self._assert_unrivalled(current.properties)
            if draft:
                self._assert_unmoved(current)
                refs = transaction.manageSnapshots().fastForwardBranch("main", draft.branch)
                # Any other branch of ours belongs to a run that died or has now lost.
                for name in current.refs:
                    if name.startswith(BRANCH_PREFIX):
                        refs.removeBranch(name)
                refs.commit()
                if current.snapshot_id is None and current.properties.get("gc.enabled") != "false":
                    # Branching an empty table makes an empty snapshot, which is no part of its history.
                    expiry = transaction.expireSnapshots().expireSnapshotId(draft.snapshot["parent-snapshot-id"])
                    expiry.cleanExpiredFiles(False).commit()
            update = transaction.updateProperties().set(STAGE, stage).set(GENERATION, generation).set(_RUN, run_id)
            update.remove(_UNRECORDED).commit()
            _borrow_merge_mode(transaction, current, False)
            if self._remembered:
                self._set_remembered(transaction)
            if finish:
                finish(transaction)
            committed = self._catalog.parse(transaction.currentMetadata())
            return True

        try:
            self._catalog.commit(self._table, change)
        except JAVA_ERRORS as error:
            if is_java(error, "CommitStateUnknownException"):
                raise StateError(
                    f"The catalog didn't say whether the commit to {self.label} took effect: {reason(error)}. "
                    "Run the job again: it finds out, and loads nothing twice."
                ) from error
            raise
        self.stage, self.metadata = stage, committed
        self._branch = None if draft else self._branch
        if finish:
            self._table.refresh()
            self.schema = self._catalog.spark_schema(self._table)


def _borrow_merge_mode(transaction: Any, current: Metadata, on_read: bool) -> None:
    if on_read and MERGE_MODE not in current.properties:
        transaction.updateProperties().set(MERGE_MODE, "merge-on-read").set(_BORROWED, "true").commit()
    elif not on_read and _BORROWED in current.properties:
        transaction.updateProperties().remove(MERGE_MODE).remove(_BORROWED).commit()


def with_snapshot_properties(rows: DataFrame, properties: Mapping[str, str], write: Callable[[], object]) -> None:
    """For a MERGE, which takes no write options: Iceberg reads the properties from the calling Java thread."""
    spark = rows.sparkSession
    failures: list[BaseException] = []

    class Write:
        def call(self) -> None:
            try:
                write()
            except BaseException as error:  # Py4J would hand back only its text.
                failures.append(error)

        class Java:
            implements = ("java.util.concurrent.Callable",)

    ensure_callback_server_started(spark.sparkContext._gateway)  # type: ignore[no-untyped-call]
    unchecked = java_class(spark, "java.lang.Class").forName("java.lang.RuntimeException")
    commit_metadata = java_class(spark, "org.apache.iceberg.spark.CommitMetadata")
    commit_metadata.withCommitProperties(dict(properties), Write(), unchecked)
    if failures:
        raise failures[0]
