"""Keeps a table's changes for the steps that follow it. A table that none follows pays for one listing.

Iceberg can give the rows of an append, but not those of a MERGE, which may rewrite whole files. So a MERGE leaves the
rows of the keys that it touches, as they were and as they are.
"""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from ..engine.columns import quoted
from ..engine.documents import Json
from ..engine.iceberg import Catalog, Metadata, tally
from ..engine.jvm import JAVA_ERRORS
from ..engine.session_settings import configured
from ..engine.storage import Storage
from ..plan.incremental import CHANGED_ROWS_FOLDER, READERS_FOLDER, UNREAD_TAG, ReaderNote
from ..plan.tables import CATALOG, TableName
from ..writing import sizes
from ..writing.change import Change
from ..writing.key_scope import narrow

# A reader that hasn't run for so long is taken to be gone, and nothing more is kept for it.
_PATIENCE_SECONDS = 60 * 86_400
_ANY_YEAR = {"spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED"}


class ChangeFeed:
    """For one commit: `record` before it takes effect, and `retain` after."""

    def __init__(self, spark: SparkSession, table: TableName, metadata: Metadata | None) -> None:
        assert metadata is not None
        location = metadata.location
        self._spark = spark
        self._table = table
        self._storage = Storage(spark)
        self._rows = f"{location}/{CHANGED_ROWS_FOLDER}"
        folder = f"{location}/{READERS_FOLDER}"
        stored = [self._storage.read(f"{folder}/{name}") for name in self._storage.children(folder)]
        # On a local disk, a note that is being written is empty for a moment.
        self._notes: list[ReaderNote] = [json.loads(each) for each in stored if each]
        self._readers = [note for note in self._notes if note["at"] > time.time() - _PATIENCE_SECONDS]

    def record(self, change: Change, keys: Sequence[str], snapshot: Json) -> None:
        if not (self._readers and change.merge and change.rows is not None):
            return
        folder = f"{self._rows}/{snapshot.get('sequence-number', 0)}_{snapshot['snapshot-id']}"
        # Without a file here, Spark would look for a parent folder all the way up, past what the role may read.
        self._storage.write(f"{folder}/_started", b"")
        touched = change.rows.selectExpr(*map(quoted, keys))
        count = change.counts.inserted + change.counts.updated + change.counts.deleted
        name = f"{CATALOG}.{quoted(self._table['database'])}.{quoted(self._table['table'])}"
        # Two writes, since Spark can mistake one snapshot of a table for another within a query.
        for side, version in (("removed", snapshot["parent-snapshot-id"]), ("added", snapshot["snapshot-id"])):
            rows = self._spark.sql(f"SELECT * FROM {name} VERSION AS OF {version}")
            if side == "removed":
                # A column that this commit adds is NULL in the earlier rows.
                rows = rows.to(self._spark.table(name).schema)
            rows, _ = narrow(rows, tally(snapshot, "total-records"), touched, count, keys)
            rows = rows.join(F.broadcast(touched) if count <= sizes.FEW_KEYS else touched, list(keys), "left_semi")
            with configured(self._spark, _ANY_YEAR):
                rows.write.parquet(f"{folder}/{side}")

    def retain(self) -> None:
        """Tag the commits that a reader can't do without, and let go of what all have read. The next commit makes up
        for a failure here."""
        if not self._notes:
            return
        with suppress(*JAVA_ERRORS):
            read = min((note["sequence"] for note in self._readers), default=None)
            for folder in self._storage.children(self._rows):
                if read is None or int(folder.partition("_")[0]) <= read:
                    self._storage.delete(f"{self._rows}/{folder}")
            catalog = Catalog(self._spark)
            catalog.commit(catalog.load(self._table["database"], self._table["table"]), self._tag)

    def _tag(self, transaction: Any, current: Metadata) -> bool:
        read = min((note["sequence"] for note in self._readers if note["needsSnapshots"]), default=None)

        def is_needed(snapshot: Json) -> bool:
            unread = read is not None and snapshot.get("sequence-number", 0) > read
            return unread and snapshot["summary"]["operation"] != "replace"

        tags = {name: current.snapshots[id] for name, id in current.refs.items() if name.startswith(UNREAD_TAG)}
        spent = [name for name, snapshot in tags.items() if not is_needed(snapshot)]
        new = [each["snapshot-id"] for each in current.history() if is_needed(each) and each not in tags.values()]
        if not (spent or new):
            return False
        refs = transaction.manageSnapshots()
        for name in spent:
            refs.removeTag(name)
        for snapshot_id in new:
            refs.createTag(f"{UNREAD_TAG}{snapshot_id}", snapshot_id)
            refs.setMaxRefAgeMs(f"{UNREAD_TAG}{snapshot_id}", _PATIENCE_SECONDS * 1000)
        refs.commit()
        return True
