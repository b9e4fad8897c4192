"""What a write mode is given, and the change to the table that it works out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from ..engine.columns import quoted
from ..engine.frames import conformed, no_rows, planning, release
from ..plan.write import WritePlan
from .key_scope import narrow
from .merge import Strategy, merge
from .row_hash import row_hash
from .sequences import MARKS, Entries, Memory, latest
from .target import Draft


@dataclass(frozen=True)
class Incoming:
    # The rows that passed quality, in the table's columns and types.
    rows: DataFrame
    count: int
    # The table's columns, less the mode's own.
    fields: Sequence[StructField]
    # For each column that some row lacks, SQL for whether a row does.
    lacks: Mapping[str, str]
    rejected: DataFrame | None
    # The table's rows, or None if it has none, and how many its files hold.
    existing: DataFrame | None
    table_count: int
    # What is true of every row of the table `t` that these rows can match.
    bounds: Sequence[str]
    schema: StructType
    plan: WritePlan
    # SQL for the time of this load.
    now: str
    # What `row_hash` covers, if the mode has one.
    hashed: Sequence[StructField] | None
    # The columns that order a key's rows across runs, each with whether its type is undeclared.
    sequence: Sequence[tuple[StructField, bool]]
    memory: Memory

    @property
    def keys(self) -> list[str]:
        return [quoted(name) for name in self.plan["keys"]]

    @property
    def names(self) -> list[str]:
        return [quoted(field.name) for field in self.fields]

    @property
    def same_key(self) -> str:
        return " AND ".join([*(f"t.{key} = s.{key}" for key in self.keys), *self.bounds])

    @property
    def stored(self) -> DataFrame:
        """The table's rows, even if it has none."""
        return no_rows(self.rows.sparkSession, self.schema) if self.existing is None else self.existing

    @property
    def is_first_load(self) -> bool:
        """Whether every row is an insert, with nothing to compare it to."""
        return self.existing is None and not self.memory.count and not self.plan["deletes"]

    @property
    def row_hash(self) -> str:
        return row_hash(self.hashed or [])

    def complete(self, rows: DataFrame) -> DataFrame:
        """Rows whose lacking columns are filled in, with their `row_hash`."""
        return rows if self.hashed is None else rows.selectExpr("*", f"{self.row_hash} AS row_hash")

    def remembered(self, marks: str, exactly: bool = False) -> DataFrame | None:
        """The keys and `MARKS` that may match these rows, or `exactly` those that do. `marks` is SQL of their type."""
        if not self.memory.count:
            return None
        keys = self.rows.selectExpr(*self.keys)
        entries = self.memory.read(self.rows.selectExpr(*self.keys, f"{marks} AS {MARKS}").schema)
        entries, _ = narrow(entries, self.memory.count, keys, self.count, self.plan["keys"])
        if exactly:
            entries = entries.join(keys, list(self.plan["keys"]), "left_semi")
        return latest(entries) if len(self.memory.segments) > 1 else entries.drop("__cf_age")


@dataclass(frozen=True)
class Counts:
    """Logical rows, whatever files Iceberg rewrites."""

    inserted: int = 0
    updated: int = 0
    deleted: int = 0
    expired: int = 0
    unchanged: int = 0
    late: int = 0

    @classmethod
    def of(cls, found: Mapping[str, int], sent: int, expired: int = 0) -> "Counts":
        """From the number of rows with each action. The rest of those that were sent change nothing."""
        inserted, updated, deleted, late = (found[action] for action in ("insert", "update", "delete", "late"))
        return cls(inserted, updated, deleted, expired, sent - inserted - updated - deleted - late, late)


@dataclass(frozen=True)
class Change:
    """`rows` are appended, or replace the table's, or are the source `s` of a MERGE into `t` with these clauses."""

    counts: Counts
    rows: DataFrame | None = None
    replace: bool = False
    merge: str | None = None
    held: DataFrame | None = None
    remembered: Entries | None = None
    strategy: Strategy = field(default_factory=Strategy)
    # All of the table's rows, if writing them costs less than the MERGE.
    whole: DataFrame | None = None
    # Set if the rows were written while they were checked.
    draft: Draft | None = None

    def apply(self, table: str, properties: Mapping[str, str], schema: StructType) -> None:
        assert self.rows is not None
        if self.merge and self.whole is None:
            merge(self.rows, table, self.merge, self.strategy, properties)
            return
        writer = conformed(self.whole or self.rows, schema).writeTo(table)
        for name, value in properties.items():
            writer = writer.option(f"snapshot-property.{name}", value)
        with planning(self.rows):
            if self.replace or self.whole:
                writer.overwrite(F.lit(True))
            else:
                writer.append()

    def release(self) -> None:
        if self.held is not None:
            release(self.held)


@dataclass(frozen=True)
class Deletion(Change):
    """Deletes the table's rows `where` this holds, and appends `rows` if any are counted as inserted."""

    where: str = "false"

    def apply(self, table: str, properties: Mapping[str, str], schema: StructType) -> None:
        assert self.rows is not None
        self.rows.sparkSession.sql(f"DELETE FROM {table} WHERE {self.where}")
        if self.counts.inserted:
            super().apply(table, properties, schema)
