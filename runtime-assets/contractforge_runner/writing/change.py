"""What a write mode is given, and the change to the table that it works out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from ..engine.columns import quoted
from ..engine.frames import release
from ..plan.write import WritePlan
from .merge import Reach, merge

# A working column on both sides of a join: `row_hash` as bytes, which are half as much to shuffle and sort.
HASH = "__cf_hash"


@dataclass(frozen=True)
class Incoming:
    # The rows that passed quality, in the table's types, with `row_hash` if the mode has one.
    rows: DataFrame
    count: int
    # The contract's own columns among them.
    fields: Sequence[StructField]
    rejected: DataFrame | None
    # The table's rows, or None if it has none.
    existing: DataFrame | None
    # What is true of every row of the table `t` that these rows can match.
    bounds: Sequence[str]
    schema: StructType
    plan: WritePlan
    # SQL for the time of this load.
    now: str

    @property
    def keys(self) -> list[str]:
        return [quoted(name) for name in self.plan["keys"]]

    @property
    def names(self) -> list[str]:
        return [quoted(field.name) for field in self.fields]

    @property
    def same_key(self) -> str:
        return " AND ".join([*(f"t.{key} = s.{key}" for key in self.keys), *self.bounds])

    def join(self, existing: DataFrame, how: str = "left") -> DataFrame:
        """The rows as `s` beside the table's as `t`, where `t.__cf_found` says that there is a match."""
        hashed = [f"unhex(row_hash) AS {HASH}"] if "hash" in self.plan else []
        table = existing.selectExpr("*", *hashed, "true AS __cf_found").alias("t")
        return self.rows.selectExpr("*", *hashed).alias("s").join(table, F.expr(self.same_key), how)


@dataclass(frozen=True)
class Counts:
    """Logical rows, whatever files Iceberg rewrites."""

    inserted: int = 0
    updated: int = 0
    deleted: int = 0
    expired: int = 0
    unchanged: int = 0


@dataclass(frozen=True)
class Change:
    """`rows` are appended, or replace the table's, or are the source `s` of a MERGE into `t` with these clauses."""

    counts: Counts
    rows: DataFrame | None = None
    replace: bool = False
    merge: str | None = None
    held: DataFrame | None = None
    reach: Reach = Reach.SOME

    def apply(self, table: str, properties: Mapping[str, str], schema: StructType) -> None:
        assert self.rows is not None
        if self.merge:
            merge(self.rows, table, self.merge, self.reach, properties)
            return
        writer = self.rows.to(schema).writeTo(table)
        for name, value in properties.items():
            writer = writer.option(f"snapshot-property.{name}", value)
        if self.replace:
            writer.overwrite(F.lit(True))
        else:
            writer.append()

    def release(self) -> None:
        if self.held is not None:
            release(self.held)


def assign(names: Sequence[str]) -> str:
    return "UPDATE SET " + ", ".join(f"t.{name} = s.{name}" for name in names)


def insert(names: Sequence[str], schema: StructType) -> str:
    """Spark wants a value for every column of the table, so those that the rows lack get NULL."""
    given = {name.lower() for name in names}
    columns = [quoted(name) for name in schema.names]
    values = [f"s.{name}" if name.lower() in given else "NULL" for name in columns]
    return f"INSERT ({', '.join(columns)}) VALUES ({', '.join(values)})"
