"""Kafka as batch reads of exact offset ranges. The offsets are our progress, so they commit with the rows."""

import json
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

from pyspark.sql import DataFrame

from ...engine.explaining import explaining, is_a, java_causes
from ...errors import SourceError, SourceUnavailableError
from ...plan.kafka import KafkaPlan
from ...plan.preparation import DELIVERY
from ...plan.state import KafkaProgress
from ..reader import Batch, ReadContext
from .cluster import Cluster
from .connection import connected
from .offsets import Offsets, by_partition, by_topic, micro_batches
from .ranges import unread_ranges
from .spark_checkpoint import adopted_progress

_ERRORS = "org.apache.kafka.common.errors"
_LARGE_RECORDS = 100_000


def read(plan: KafkaPlan, context: ReadContext) -> Iterator[Batch]:
    plan = connected(plan, context.secrets)
    explain = partial(_explain, plan["options"]["kafka.bootstrap.servers"])
    resumes = plan["availableNow"] and context.tracks_progress
    progress: KafkaProgress | None = context.progress if resumes else None
    if resumes and progress is None and "sparkCheckpoint" in plan:
        progress = adopted_progress(plan["sparkCheckpoint"], plan["replaySafe"], context)
    if resumes and progress is None:
        context.confirm_fresh_start()
    stored = by_partition(progress["offsets"]) if progress else None
    known_ids = progress.get("topicIds", {}) if progress else {}
    with explaining(explain), closing(Cluster(context.spark, plan["options"])) as cluster:
        ranges = unread_ranges(cluster, plan, stored, known_ids)
    lost = {"offsets_lost": ranges.lost} if ranges.lost else {}

    if not plan["availableNow"]:
        rows = _records(context, plan, ranges.start, ranges.end) if ranges.start else None
        yield Batch(rows, metrics=_described(ranges.start, ranges.end) | lost, empty=rows is None, explain=explain)
        return

    batch_id = last_id = progress["batch"] if progress else -1

    def reached(offsets: Offsets) -> KafkaProgress:
        # Partitions that the contract no longer reads keep their place, in case it reads them again.
        merged = by_topic({**(stored or {}), **offsets})
        return {"batch": batch_id, "offsets": merged, "topicIds": {**known_ids, **ranges.topic_ids}}

    # A first run creates the table even without records, since progress can only be committed to a table.
    creates_empty_table = ranges.start and ranges.start == ranges.end and not context.target_types
    batches = micro_batches(ranges.start, ranges.end, plan.get("maxOffsets"))
    for start, end in [(ranges.start, ranges.end)] if creates_empty_table else batches:
        batch_id += 1
        rows = _records(context, plan, start, end)
        tasks = len(end) if sum(end.values()) - sum(start.values()) >= _LARGE_RECORDS else 0
        metrics = _described(start, end) | lost
        yield Batch(rows, reached(end), metrics, stream_batch_id=batch_id, explain=explain, tasks=tasks)
        lost = {}
    # A new starting point is kept, or `latest` would be found anew next time and skip all that arrives until then.
    if resumes and batch_id == last_id and reached(ranges.start) != context.progress:
        yield Batch(None, reached(ranges.start), lost)


def _records(context: ReadContext, plan: KafkaPlan, start: Offsets, end: Offsets) -> DataFrame:
    first = by_topic(start)
    rows = (
        context.spark.read.format("kafka")
        .options(**plan["options"])
        .option("assign", json.dumps({topic: list(map(int, numbers)) for topic, numbers in first.items()}))
        .option("startingOffsets", json.dumps(first))
        .option("endingOffsets", json.dumps(by_topic(end)))
        .option("failOnDataLoss", plan["failOnDataLoss"])
        .load()
    )
    # A key stays in one partition, where the offset is its order.
    return rows.selectExpr("*", f"struct(offset, partition) AS {DELIVERY}") if context.ordered else rows


def _described(start: Offsets, end: Offsets) -> dict[str, Any]:
    return {"starting_offsets": by_topic(start), "ending_offsets": by_topic(end)}


def _explain(servers: str, error: Exception) -> Exception | None:
    causes = java_causes(error)
    if not any(is_a(cause, "org.apache.kafka.common.KafkaException") for cause in causes):
        return None
    said = (causes[-1].getMessage() or causes[-1].getClass().getName()).rstrip(".")
    if any(is_a(cause, f"{_ERRORS}.RetriableException") for cause in causes):
        return SourceUnavailableError(
            f"Kafka at {servers} didn't answer: {said}. Check the servers and kafka.security.protocol, "
            "and glue_job.connection_names if the cluster is in a VPC."
        )
    if any(is_a(cause, "org.apache.kafka.clients.consumer.OffsetOutOfRangeException") for cause in causes):
        return SourceError(f"Kafka at {servers} dropped offsets while they were being read: {said}. Run it again.")
    return SourceError(f"Kafka at {servers} can't be read: {said}. Check the kafka.* options and their secrets.")
