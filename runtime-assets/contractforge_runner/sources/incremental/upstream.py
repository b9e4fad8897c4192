"""The table that a step follows, and the rows that its commits added and removed."""

import json
import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from pyspark.sql import DataFrame, SparkSession

from ...engine.columns import as_json, quoted
from ...engine.documents import Json
from ...engine.frames import pinned
from ...engine.iceberg import Catalog
from ...engine.jvm import JAVA_ERRORS, reason
from ...engine.storage import Storage
from ...errors import SourceError
from ...plan.incremental import CHANGED_ROWS_FOLDER, READERS_FOLDER, ReaderNote
from ...plan.tables import CATALOG, TableName
from .commits import UnknownChangesError

_SIGN, _ROW = "__cf_sign", "__cf_row"
_log = logging.getLogger(__name__)


class Changes(NamedTuple):
    added: DataFrame
    # None if every commit was an append.
    removed: DataFrame | None


class Upstream:
    def __init__(self, spark: SparkSession, name: TableName) -> None:
        catalog = Catalog(spark)
        self.label = f"{name['database']}.{name['table']}"
        self._table = catalog.load(name["database"], name["table"])
        if self._table is None:
            raise SourceError(
                f"extensions.aws.incremental: there is no Iceberg table {self.label}. Run the step that writes it "
                "first. Only an Iceberg table keeps the history that this setting reads."
            )
        self.metadata = catalog.metadata(self._table)
        self._spark = spark
        self._name = f"{CATALOG}.{quoted(name['database'])}.{quoted(name['table'])}"
        self._location = self.metadata.location
        self._schema = catalog.spark_schema(self._table)
        self.current = self.metadata.current
        self.uuid = self.metadata.uuid
        self.schema_id = self.metadata.schema_id
        # Other tools know nothing of notes, and their tables' folders are not ours to write in.
        self._is_ours = any(name.startswith("contractforge.") for name in self.metadata.properties)

    def announce(self, reader: str, sequence: int, needs_snapshots: bool) -> None:
        """Ask the table's own job to keep what this reader has yet to read."""
        if not self._is_ours:
            return
        note = ReaderNote(sequence=sequence, at=int(time.time()), needsSnapshots=needs_snapshots)
        try:
            stream = self._table.io().newOutputFile(f"{self._location}/{READERS_FOLDER}/{reader}").createOrOverwrite()
            stream.write(json.dumps(note).encode())
            stream.close()
        except JAVA_ERRORS as error:
            _log.warning("%s won't keep its changes for this step: %s", self.label, reason(error))

    def whole(self) -> DataFrame:
        if self.current is None:
            return self._spark.table(self._name).where("false")
        return self._conformed(
            self._spark.sql(f"SELECT * FROM {self._name} VERSION AS OF {self.current['snapshot-id']}")
        )

    def changes(self, commits: Sequence[Json]) -> Changes | None:
        """What the commits come to, or None if they changed no row."""
        # Each span of appends is one scan, from the parent of its first to its last.
        spans: list[list[int]] = []
        merges: dict[int, list[str]] = defaultdict(list)
        previous, kept = None, None
        for commit in commits:
            operation, parent = commit["summary"]["operation"], commit["parent-snapshot-id"]
            if operation == "append" and previous == parent:
                spans[-1][1] = commit["snapshot-id"]
            elif operation == "append":
                spans.append([parent, commit["snapshot-id"]])
            elif operation != "replace":
                kept = self._kept() if kept is None else kept
                folder = f"{commit.get('sequence-number', 0)}_{commit['snapshot-id']}"
                if folder not in kept:
                    raise UnknownChangesError("had rows replaced or deleted")
                merges[commit["schema-id"]].append(f"{self._location}/{CHANGED_ROWS_FOLDER}/{folder}")
            continues = operation == "append" or (operation == "replace" and previous == parent)
            previous = commit["snapshot-id"] if continues else None
        added = [self._appended(start, end) for start, end in spans]
        if not merges:
            return Changes(_union(added), None) if added else None
        added += [self._logged(folders, "added") for folders in merges.values()]
        return _net(_union(added), _union([self._logged(folders, "removed") for folders in merges.values()]))

    def _kept(self) -> list[str]:
        return Storage(self._spark).children(f"{self._location}/{CHANGED_ROWS_FOLDER}") if self._is_ours else []

    def _appended(self, start: int, end: int) -> DataFrame:
        reader = self._spark.read.option("start-snapshot-id", start).option("end-snapshot-id", end)
        return self._conformed(reader.table(self._name))

    def _logged(self, folders: Sequence[str], side: str) -> DataFrame:
        return self._conformed(self._spark.read.parquet(*(f"{folder}/{side}" for folder in folders)))

    def _conformed(self, rows: DataFrame) -> DataFrame:
        same = rows.schema.simpleString() == self._schema.simpleString()
        return rows if same else rows.to(self._schema)


def _union(frames: Sequence[DataFrame]) -> DataFrame:
    return reduce(DataFrame.union, frames)


def _net(added: DataFrame, removed: DataFrame) -> Changes:
    """A row that was added and removed again is neither. Rows are compared as JSON, since Spark can't compare maps."""
    row = f"{as_json('struct(*)')} AS {_ROW}"
    signed = added.selectExpr("*", row, f"1 AS {_SIGN}").union(removed.selectExpr("*", row, f"-1 AS {_SIGN}"))
    place = f"row_number() OVER (PARTITION BY {_ROW}, {_SIGN} ORDER BY {_SIGN})"
    counted = signed.selectExpr("*", f"{_SIGN} * sum({_SIGN}) OVER (PARTITION BY {_ROW}) >= {place} AS __cf_counts")
    net = pinned(counted.where("__cf_counts").drop(_ROW, "__cf_counts"))
    return Changes(net.where(f"{_SIGN} = 1").drop(_SIGN), net.where(f"{_SIGN} = -1").drop(_SIGN))
