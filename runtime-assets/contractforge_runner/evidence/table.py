"""One control table, appended to without a Spark job."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from typing import Any
from uuid import uuid4

from pyspark.sql.types import StructField, StructType, _parse_datatype_json_value

from ..engine.columns import literal, quoted
from ..engine.data_path import restate_data_path
from ..engine.documents import Json
from ..engine.iceberg import Catalog, Metadata
from ..engine.jvm import java_class
from ..engine.layout import lay_out
from ..plan.evidence import EvidenceTablePlan
from ..plan.tables import CATALOG

_PUBLICATION = "contractforge.publication"
# The rows are the history here. Few snapshots keep every job's commit small; upkeep removes the files.
_KEPT_SNAPSHOTS = 20

_JAVA_TIME = {"date": "LocalDate", "timestamp": "LocalDateTime", "timestamptz": "OffsetDateTime"}


class EvidenceTable:
    """Times are ISO text in UTC, without an offset. A row's keys that are no column of the table are left out."""

    def __init__(self, catalog: Catalog, database: str, name: str, location: str, plan: EvidenceTablePlan) -> None:
        self._catalog = catalog
        self.name = f"{CATALOG}.{quoted(database)}.{name}"
        self.table = catalog.load(database, name)
        if self.table is None:
            self.table = catalog.create(database, name, location, _schema(plan), lambda t: self._lay_out(t, plan))
        self.metadata = catalog.metadata(self.table)
        if plan.get("isolated") and not plan["properties"].items() <= self.metadata.properties.items():
            # Made by Athena or another adapter, perhaps without the partitions that keep jobs' rows apart.
            catalog.commit(self.table, lambda transaction, _: self._lay_out(transaction, plan))
            self.metadata = catalog.metadata(self.table)
        restate_data_path(self.table, self.metadata.properties)

    def _lay_out(self, transaction: Any, plan: EvidenceTablePlan) -> Any:
        return lay_out(self._catalog, transaction, plan)

    def holds(self, column: str, value: str) -> bool:
        """Ask the rows themselves, since the snapshot that added them may have expired."""
        return not self._catalog.spark.table(self.name).where(f"{column} = {literal(value)}").isEmpty()

    def spans(self, values: Json) -> bool:
        """Whether any file's bounds admit these values. It opens no data file."""
        scan, expressions = self.table.newScan(), self._catalog.java("expressions.Expressions")
        for column in self.metadata.columns:
            if column["name"] in values:
                scan = scan.filter(expressions.equal(column["name"], _spelled(column, values[column["name"]])))
        with closing(scan.planFiles()) as files:
            return bool(files.iterator().hasNext())

    def place(self, row: Json) -> tuple[Any, str]:
        """The partition of a row, and a new file's location in it."""
        return self._place(self._partition(self._record(row)))

    def _place(self, partition: Any) -> tuple[Any, str]:
        name, locations = f"{uuid4().hex}.parquet", self.table.locationProvider()
        if partition is None:
            return None, locations.newDataLocation(name)
        return partition, locations.newDataLocation(self.table.spec(), partition, name)

    def _partition(self, record: Any) -> Any:
        if not self.metadata.partitioning:
            return None
        key = self._catalog.java("PartitionKey")(self.table.spec(), self.table.schema())
        key.partition(self._catalog.java("data.InternalRecordWrapper")(record.struct()).wrap(record))
        return key

    def _record(self, row: Json) -> Any:
        """Built from JSON, which takes one call and, unlike Py4J, tells a long from an int."""
        given = [(each, row[each["name"]]) for each in self.metadata.columns if row.get(each["name"]) is not None]
        plain = {
            str(c["id"]): float(v) if c["type"] == "double" else v for c, v in given if c["type"] not in _JAVA_TIME
        }
        record = self._catalog.java("SingleValueParser").fromJson(self.table.schema().asStruct(), json.dumps(plain))
        for column, value in given:
            if java_type := _JAVA_TIME.get(column["type"]):
                moment = java_class(self._catalog.spark, f"java.time.{java_type}").parse(_spelled(column, value))
                record.setField(column["name"], moment)
        return record

    def write(self, rows: Sequence[Json]) -> list[Any]:
        """Write data files, which belong to the table only once they are appended."""
        by_partition = defaultdict(list)
        for record in map(self._record, rows):
            partition = self._partition(record)
            by_partition[partition and partition.toPath()].append((partition, record))
        factory = self._catalog.java("data.GenericAppenderFactory")(self.table.schema(), self.table.spec())
        factory.setAll(self.table.properties())
        files = []
        for group in by_partition.values():
            partition, location = self._place(group[0][0])
            output = self.table.encryption().encrypt(self.table.io().newOutputFile(location))
            writer = factory.newDataWriter(output, self._catalog.java("FileFormat").PARQUET, partition)
            for _, record in group:
                writer.write(record)
            writer.close()
            files.append(writer.toDataFile())
        return files

    def append(self, files: Sequence[Any], publication: str) -> None:
        """Commit the files, unless a run that took this one for dead has just published the same."""

        def change(transaction: Any, current: Metadata) -> bool:
            if any(each["summary"].get(_PUBLICATION) == publication for each in current.snapshots.values()):
                return False
            append = transaction.newAppend()
            for file in files:
                append.appendFile(file)
            append.set(_PUBLICATION, publication)
            append.commit()
            if len(current.snapshots) >= 2 * _KEPT_SNAPSHOTS and current.properties.get("gc.enabled") != "false":
                expiry = transaction.expireSnapshots().expireOlderThan(int(time.time() * 1000))
                expiry.retainLast(_KEPT_SNAPSHOTS).cleanExpiredFiles(False).commit()
            return True

        self._catalog.commit(self.table, change)


def _spelled(column: Json, text: str) -> str:
    return f"{text}Z" if column["type"] == "timestamptz" else text


def _schema(plan: EvidenceTablePlan) -> StructType:
    """From `name:type` words, with `!` after a required column."""
    fields = []
    for word in plan["columns"].split():
        name, _, kind = word.rstrip("!").partition(":")
        spark_type = _parse_datatype_json_value({"": "string", "bigint": "long"}.get(kind, kind))
        fields.append(StructField(name, spark_type, nullable=not word.endswith("!")))
    return StructType(fields)
