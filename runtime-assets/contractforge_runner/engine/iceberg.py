"""Iceberg's Java API, which loads, creates and commits without starting a Spark job."""

import json
import random
import time
from collections.abc import Callable, Iterator
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession
from pyspark.sql.types import StructType

from ..plan.tables import CATALOG
from .documents import Json
from .jvm import is_java, java_class

_COMMIT_ATTEMPTS = 60


def tally(snapshot: Json | None, name: str) -> int:
    """A figure of a snapshot's summary."""
    return int(snapshot["summary"].get(name, 0)) if snapshot else 0


class Metadata:
    """One version of a table's metadata, fetched in a single call."""

    def __init__(self, document: Json) -> None:
        self._document = document
        self.uuid: str = document.get("table-uuid", "")
        self.location: str = document["location"].rstrip("/")
        self.properties: Json = document.get("properties", {})
        self.snapshots: dict[int, Json] = {each["snapshot-id"]: each for each in document.get("snapshots", [])}
        self.refs = {name: ref["snapshot-id"] for name, ref in document.get("refs", {}).items()}
        self.snapshot_id: int | None = self.refs.get("main")
        self.current: Json | None = self.snapshots.get(self.snapshot_id or 0)
        self.format_version: int = document["format-version"]
        self.schema_id: int = document["current-schema-id"]
        self.columns = self._current("schemas", "schema-id", "current-schema-id")
        self.partitioning = self._current("partition-specs", "spec-id", "default-spec-id")
        self.sort_order = self._current("sort-orders", "order-id", "default-sort-order-id")

    def _current(self, versions: str, key: str, pointer: str) -> list[Json]:
        return next(list(each["fields"]) for each in self._document[versions] if each[key] == self._document[pointer])

    def history(self) -> Iterator[Json]:
        """The current snapshot and its ancestors that have not expired, newest first."""
        snapshot = self.current
        while snapshot:
            yield snapshot
            snapshot = self.snapshots.get(snapshot.get("parent-snapshot-id", 0))

    @property
    def row_count(self) -> int | None:
        """By the last commit's own tally, if it kept one. It includes rows that a delete file hides."""
        count = self.current["summary"].get("total-records") if self.current else 0
        return None if count is None else int(count)


class Catalog:
    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark
        # Spark looks the catalog's settings up in the calling thread's session.
        java_class(spark, "org.apache.spark.sql.SparkSession").setActiveSession(spark._jsparkSession)
        self._catalog = spark._jsparkSession.sessionState().catalogManager().catalog(CATALOG).icebergCatalog()

    def java(self, name: str) -> Any:
        """A class under `org.apache.iceberg`."""
        return java_class(self.spark, f"org.apache.iceberg.{name}")

    def _identifier(self, database: str, table: str) -> Any:
        return self.java("catalog.TableIdentifier").parse(f"{database}.{table}")

    def load(self, database: str, table: str) -> Any:
        """The Java Table, or None."""
        try:
            return self._catalog.loadTable(self._identifier(database, table))
        except Py4JJavaError as error:
            if is_java(error, "NoSuchTableException"):
                return None
            raise

    def create(
        self, database: str, table: str, location: str, schema: StructType, lay_out: Callable[[Any], None]
    ) -> Any:
        """Create a table once `lay_out` has worked on the transaction, or load the one that another job just made."""
        builder = self._catalog.buildTable(self._identifier(database, table), self.schema(schema))
        try:
            transaction = builder.withLocation(location).withProperty("format-version", "2").createTransaction()
            lay_out(transaction)
            transaction.commitTransaction()
        except Py4JJavaError:
            if self.load(database, table) is None:
                raise
        return self.load(database, table)

    def schema(self, schema: StructType) -> Any:
        spark_type = java_class(self.spark, "org.apache.spark.sql.types.DataType").fromJson(schema.json())
        return self.java("spark.SparkSchemaUtil").convert(spark_type)

    def spark_schema(self, table: Any) -> StructType:
        return StructType.fromJson(json.loads(self.java("spark.SparkSchemaUtil").convert(table.schema()).json()))

    def metadata(self, table: Any) -> Metadata:
        return self.parse(table.operations().current())

    def parse(self, table_metadata: Any) -> Metadata:
        return Metadata(json.loads(self.java("TableMetadataParser").toJson(table_metadata)))

    def commit(self, table: Any, change: Callable[[Any, Metadata], bool]) -> bool:
        """Let `change` fill a transaction, and commit it only over the very metadata that `change` saw.

        Iceberg's own retry replays a change on newer metadata unseen. Here `change` is asked again, so it can check a
        condition; it returns False to commit nothing.
        """
        attempt = 0
        while True:
            transaction = table.newTransaction()
            if not change(transaction, self.parse(transaction.startMetadata())):
                return False
            try:
                transaction.underlyingOps().commit(transaction.startMetadata(), transaction.currentMetadata())
                return True
            except Py4JJavaError as error:
                attempt += 1
                if not is_java(error, "CommitFailedException") or attempt == _COMMIT_ATTEMPTS:
                    raise
            time.sleep(random.uniform(0, min(5.0, 0.05 * 2**attempt)))
