"""Rejected records as they were read. A commit writes a folder of them, and its state says which folders count.

rejected/<stage>/           ref, part, record   one row for each rejected row
rejected/<stage>-settled/   ref, part           the records that a repair took care of; no part means all of it
"""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from ..engine.columns import WORKING_PREFIX, literal, quoted
from ..engine.frames import pinned
from ..engine.storage import Storage
from ..evidence.quarantine import REF
from ..plan.preparation import FAULTS
from ..plan.repair import AS_READ, PART, REJECTED_FOLDER, KeptBatch, RepairPlan
from ..plan.state import State
from ..writing.ahead import surplus
from .ledger import stage_number
from .stored import kept_in

_DIGEST = "__cf_record_text"
_COMMITS_PER_SWEEP = 20
_DAY_MILLIS = 86_400_000
# SQL for the name of the batch that a record belongs to.
BATCH = f"substring_index({REF}, '/', 1)"


class KeptRecords:
    def __init__(self, spark: SparkSession, storage: Storage, location: str, plan: RepairPlan) -> None:
        self._spark = spark
        self._storage = storage
        self._location = f"{location}/{REJECTED_FOLDER}"
        self._now = int(time.time() * 1000)
        self._oldest = self._now - plan["keepDays"] * _DAY_MILLIS

    def write(self, rows: DataFrame, folder: str) -> None:
        # Without a file here, Spark would look for a parent folder all the way up, past what the role may read.
        self._storage.write(f"{self._location}/{folder}/_started", b"")
        rows.write.parquet(self.uri(folder))

    def uri(self, folder: str) -> str:
        return f"{self._location}/{folder}/rows"

    def keep(self, rejected: DataFrame, stage: str) -> None:
        part = F.col(PART) if PART in rejected.columns else F.lit("")
        record = F.col(AS_READ).cast(_storable(rejected.schema[AS_READ].dataType))
        self.write(rejected.select(REF, part.alias(PART), record.alias(AS_READ)), stage)

    def added(self, state: State, rejected: DataFrame, stage: str, count: int, snapshot: int | None) -> State:
        layout = hashlib.sha256(rejected.schema[AS_READ].dataType.simpleString().encode()).hexdigest()[:12]
        before = None if snapshot is None else str(snapshot)
        batch = KeptBatch(folder=stage, name=stage, layout=layout, at=self._now, snapshot=before, waiting=count)
        kept = kept_in(state)
        return {**state, "rejected": {**kept, "batches": [*kept["batches"], batch]}}

    def unexpired(self, state: State) -> State:
        if "rejected" not in state:
            return state
        batches = [each for each in state["rejected"]["batches"] if each["at"] > self._oldest]
        settled = [each for each in state["rejected"]["settled"] if each["at"] > self._oldest]
        return {**state, "rejected": {"batches": batches, "settled": settled}}

    def next_expiry(self, state: State) -> int | None:
        """When the oldest of the records that have not expired will, in milliseconds since the epoch."""
        times = [each["at"] for each in kept_in(self.unexpired(state))["batches"]]
        return int(min(times) + self._now - self._oldest) if times else None

    def read(self, batches: Iterable[KeptBatch]) -> Iterator[DataFrame]:
        """A frame for each layout, since a source's columns may have changed between batches."""
        folders = defaultdict(list)
        # S3 may have removed what has expired.
        for batch in (each for each in batches if each["at"] > self._oldest):
            folders[batch["layout"]].append(self.uri(batch["folder"]))
        return (self._spark.read.parquet(*uris) for uris in folders.values())

    def unknown(self, rejected: DataFrame, state: State) -> DataFrame:
        """Without the records that are kept already, since a backfill and regular loading both read them."""
        known = [_digested(records).select(_DIGEST) for records in self.read(kept_in(state)["batches"])]
        if not known or AS_READ not in rejected.columns:
            return rejected
        return pinned(surplus(_digested(rejected), reduce(DataFrame.union, known), [_DIGEST]).drop(_DIGEST))

    def waiting(self, state: State) -> Iterator[DataFrame]:
        """The records that await replay. Some items of one may be loaded already, as `settled` says."""
        settled = self.settled(state)
        for records in self.read(batch for batch in kept_in(state)["batches"] if batch["waiting"]):
            yield records if settled is None else records.join(settled.where(f"{PART} IS NULL"), REF, "left_anti")

    def settled(self, state: State) -> DataFrame | None:
        uris = [self.uri(each["folder"]) for each in kept_in(self.unexpired(state))["settled"]]
        return self._spark.read.schema(f"{REF} STRING, {PART} STRING").parquet(*uris) if uris else None

    def settle(self, state: State, parts: DataFrame, counts: Mapping[str, int], stage: str) -> State:
        """The state in which these records, or parts of records, no longer await replay. `counts` are by batch."""
        folder = f"{stage}-settled"
        self.write(parts.select(REF, PART), folder)
        kept = kept_in(state)
        batches: Sequence[KeptBatch] = [
            {**batch, "waiting": max(0, batch["waiting"] - counts.get(batch["name"], 0))} for batch in kept["batches"]
        ]
        return {
            **state,
            "rejected": {"batches": batches, "settled": [*kept["settled"], {"folder": folder, "at": self._now}]},
        }

    def tidy(self, before: State, state: State, stage: str) -> None:
        """Delete what a run has let go of. There may be thousands of folders, so they are listed only now and then."""
        if stage_number(stage) % _COMMITS_PER_SWEEP == 0:
            self.sweep(state, stage)
        for folder in _folders(before) - _folders(state):
            self._storage.delete(f"{self._location}/{folder}")

    def sweep(self, state: State, stage: str) -> None:
        """Delete what has expired or been erased, and what runs that never committed left."""
        named = _folders(state)
        for name in self._storage.children(self._location):
            if name not in named and not name.startswith(stage) and stage_number(name) <= stage_number(stage):
                self._storage.delete(f"{self._location}/{name}")


def _folders(state: State) -> set[str]:
    kept = kept_in(state)
    return {each["folder"] for each in kept["batches"]} | {each["folder"] for each in kept["settled"]}


def numbered(rejected: DataFrame, stage: str) -> DataFrame:
    """Adds the `record_ref` that ties a quarantine row to its record. The rows are held, so it is stable."""
    return rejected.selectExpr("*", f"concat({literal(stage + '/')}, monotonically_increasing_id()) AS {REF}")


def _digested(rows: DataFrame) -> DataFrame:
    """Adds a text of each record that is the same whichever other columns and types its batch had."""
    record = rows.schema[AS_READ].dataType
    assert isinstance(record, T.StructType)
    names = sorted((n for n in record.names if n == FAULTS or not n.startswith(WORKING_PREFIX)), key=str.lower)
    values = [f"concat({literal(n.lower())}, hex(CAST({AS_READ}.{quoted(n)} AS STRING)))" for n in names]
    part = PART if PART in rows.columns else "''"
    return rows.selectExpr("*", f"concat_ws(',', {', '.join(values)}, {part}) AS {_DIGEST}")


def _storable(kind: T.DataType) -> T.DataType:
    """Parquet has no type for a value that is always NULL or a struct without fields, so they are kept as text."""
    if isinstance(kind, T.StructType) and kind.fields:
        return T.StructType([T.StructField(field.name, _storable(field.dataType)) for field in kind])
    if isinstance(kind, T.ArrayType):
        return T.ArrayType(_storable(kind.elementType))
    if isinstance(kind, T.MapType):
        return T.MapType(_storable(kind.keyType), _storable(kind.valueType))
    unstorable = isinstance(kind, T.StructType | T.NullType) or kind.simpleString() == "interval"
    return T.StringType() if unstorable else kind
