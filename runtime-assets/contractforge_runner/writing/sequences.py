"""Remembers the sequences that the table can't show: those of deletes, and of repeats that changed no row.

A commit adds at most one segment, a folder of Parquet, and the state names the segments that count. A key's entry in a
later segment replaces its earlier ones. A new segment takes in those that are not much larger than itself, so there are
few of them, and an entry is rewritten only a logarithmic number of times.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from ..engine.columns import column
from ..plan.state import SequenceSegment, State

# A working column: what is remembered of a key. Its type is up to the write mode.
MARKS = "__cf_marks"

# Gives the address of a folder in the contract's state folder.
Locator = Callable[[str], str]

# Rewriting so many entries costs less than opening another folder in every run.
_SMALL_SEGMENT = 50_000
_ROWS_PER_FILE = 5_000_000


@dataclass(frozen=True)
class Entries:
    """A row for each key: the merge keys, and then `MARKS`."""

    rows: DataFrame
    count: int


@dataclass(frozen=True)
class Memory:
    spark: SparkSession
    uri: Locator
    # What the entries are about. Those stored under other keys or another sequence mean nothing.
    ordering: str
    segments: Sequence[SequenceSegment]

    @classmethod
    def of(cls, spark: SparkSession, uri: Locator, state: State, ordering: str) -> "Memory":
        stored = state.get("sequences")
        return cls(spark, uri, ordering, stored["segments"] if stored and stored["ordering"] == ordering else [])

    @property
    def count(self) -> int:
        return sum(segment["rows"] for segment in self.segments)

    def read(self, schema: StructType) -> DataFrame:
        """Every stored entry in these names and types, with its `__cf_age`. `latest` picks those that count."""
        return _union([self._segment(segment) for segment in self.segments], schema)

    def _segment(self, segment: SequenceSegment) -> DataFrame:
        schema = StructType.fromJson(json.loads(segment["schema"]))
        return self.spark.read.schema(schema).parquet(self.uri(segment["folder"]))

    def store(self, entries: Entries | None, state: State, open_folder: Callable[[], str]) -> State:
        """Write the entries, and return the state that makes them count."""
        segments = list(self.segments)
        if entries is not None and entries.count:
            frames, count = [entries.rows], entries.count
            while segments and segments[-1]["rows"] <= max(2 * count, _SMALL_SEGMENT):
                count += segments[-1]["rows"]
                frames.insert(0, self._segment(segments.pop()))
            if len(frames) == 1:
                segments.append(self._write(entries.rows, count, open_folder(), exact=True))
            else:
                segments.append(
                    self._write(latest(_union(frames, entries.rows.schema)), count, open_folder(), exact=False)
                )
        return self._named(state, segments)

    def without(self, keys: DataFrame, state: State, folder: str) -> State:
        """Rewrite all entries as one segment, less those of these keys. `keys` has the merge keys in their order."""
        if not self.segments:
            return state
        schema = self._segment(self.segments[-1]).schema
        names = schema.names[:-1]
        rows = latest(self.read(schema)).join(keys.toDF(*names), names, "left_anti")
        return self._named(state, [self._write(rows, self.count, folder, exact=False)])

    def _write(self, rows: DataFrame, count: int, folder: str, exact: bool) -> SequenceSegment:
        keys = [f"k{index}" for index in range(len(rows.columns) - 1)]
        rows = rows.toDF(*keys, "marks")
        files = count // _ROWS_PER_FILE + 1
        spread = rows.coalesce(1) if files == 1 else rows.repartitionByRange(files, *keys)
        spread.sortWithinPartitions(*keys).write.parquet(self.uri(folder))
        segment: SequenceSegment = {"folder": folder, "rows": count, "schema": rows.schema.json()}
        # Keys that were merged are counted twice, which matters only once the segment seems large.
        return segment if exact or count <= _SMALL_SEGMENT else {**segment, "rows": self._segment(segment).count()}

    def _named(self, state: State, segments: Sequence[SequenceSegment]) -> State:
        state = state.copy()
        state.pop("sequences", None)
        return {**state, "sequences": {"ordering": self.ordering, "segments": segments}} if segments else state


def _union(frames: Sequence[DataFrame], schema: StructType) -> DataFrame:
    def aged(frame: DataFrame, age: int) -> DataFrame:
        values = [_cast(stored, wanted).alias(wanted.name) for stored, wanted in zip(frame.schema, schema, strict=True)]
        return frame.select(*values, F.lit(age).alias("__cf_age"))

    return reduce(DataFrame.union, (aged(frame, age) for age, frame in enumerate(reversed(frames))))


def _cast(stored: StructField, wanted: StructField) -> Column:
    """Spelled as text, a type has no member that is NOT NULL, which a stored value couldn't be cast to."""
    kind = wanted.dataType.simpleString()
    return column(stored.name) if stored.dataType.simpleString() == kind else column(stored.name).cast(kind)


def latest(entries: DataFrame) -> DataFrame:
    *keys, marks, age = map(column, entries.columns)
    return entries.groupBy(*keys).agg(F.min_by(marks, age).alias(MARKS))


def forget(spark: SparkSession, uri: Locator, state: State, keys: DataFrame, folder: str) -> State:
    """A state that names no file with these keys. What is left is written to `folder`."""
    ordering = state["sequences"]["ordering"] if "sequences" in state else ""
    return Memory.of(spark, uri, state, ordering).without(keys, state, folder)
