"""Runs a step's query over the rows that changed, or over the whole table where those can't be known."""

from collections.abc import Iterator
from uuid import uuid4

from pyspark.sql import DataFrame, SparkSession

from ...engine.iceberg import Catalog, Metadata
from ...errors import StateError
from ...plan.incremental import IncrementalPlan, IncrementalProgress
from ..reader import Batch, ReadContext, Retraction
from .commits import UnknownChangesError, commits_since, has_changed, records
from .upstream import Changes, Upstream


def read(plan: IncrementalPlan, context: ReadContext) -> Iterator[Batch]:
    upstream, others = Upstream(context.spark, plan["table"]), _others(context.spark, plan)
    reached = _progress(plan, upstream, upstream.metadata.snapshot_id, others)
    stored: IncrementalProgress | None = context.progress or _start(plan, upstream, context.start_after)
    reconciles = plan["onRemoval"] in ("delete", "reconcile")
    if not context.dry_run:
        same_table = stored if stored and stored["uuid"] == upstream.uuid else reached
        upstream.announce(plan["reader"], same_table["sequence"], not reconciles)

    def query(rows: DataFrame) -> DataFrame:
        view = f"__cf_{uuid4().hex}"
        rows.createTempView(view)
        try:
            return context.spark.sql(context.secrets.resolve(f"{plan['before']}{view}{plan['after']}"))
        finally:
            context.spark.catalog.dropTempView(view)

    def whole(why: str) -> Batch:
        metrics = {"incremental": "whole", "incremental_reason": f"{upstream.label} {why}"}
        return Batch(query(upstream.whole()), reached, metrics, retraction=Retraction() if reconciles else None)

    if stored is None or stored["snapshot"] is None:
        yield whole("has not been read before")
        return
    try:
        changes = _changes(plan, upstream, stored, others)
    except UnknownChangesError as unknown:
        if not reconciles:
            raise stopped(f"{upstream.label} {unknown}") from None
        yield whole(str(unknown))
        return
    if changes is None:
        yield Batch(None, reached)
        return
    retraction = Retraction(query(changes.removed), lambda: query(upstream.whole())) if changes.removed else None
    yield Batch(query(changes.added), reached, {"incremental": "changes"}, retraction=retraction)


def stopped(why: str) -> StateError:
    return StateError(
        f"Nothing was written. {why}, and this step's mode can't take back what it has loaded. Load its table again "
        "with `repair rebuild`, or use mode upsert, which follows updates and deletes."
    )


def _changes(
    plan: IncrementalPlan, upstream: Upstream, stored: IncrementalProgress, others: dict[str, Metadata | None]
) -> Changes | None:
    on_removal = plan["onRemoval"]
    reconciles = on_removal in ("delete", "reconcile")
    if stored["uuid"] != upstream.uuid:
        raise UnknownChangesError("is not the table that was read before")
    if reconciles and (stored["logic"], stored["schema"]) != (plan["logic"], upstream.schema_id):
        raise UnknownChangesError("has other columns, or is read by other rules")
    for name, metadata in others.items():
        if metadata is None or has_changed(metadata, stored["others"].get(name)):
            raise UnknownChangesError(f"is read beside {name}, which has changed")
    changes = upstream.changes(commits_since(upstream.metadata, stored, across_gaps=not reconciles))
    if changes and changes.removed and on_removal in ("reconcile", "stop"):
        if not changes.removed.isEmpty():
            raise UnknownChangesError("had rows updated or deleted")
        return Changes(changes.added, None)
    return changes


def _others(spark: SparkSession, plan: IncrementalPlan) -> dict[str, Metadata | None]:
    """Looked at before the query runs, so that a commit in between counts as a change next time."""
    catalog = Catalog(spark)
    tables = {
        f"{each['database']}.{each['table']}": catalog.load(each["database"], each["table"]) for each in plan["others"]
    }
    return {name: None if table is None else catalog.metadata(table) for name, table in tables.items()}


def _progress(
    plan: IncrementalPlan, upstream: Upstream, snapshot_id: int | None, others: dict[str, Metadata | None]
) -> IncrementalProgress:
    snapshot = upstream.metadata.snapshots.get(snapshot_id or 0)
    return {
        "uuid": upstream.uuid,
        "snapshot": str(snapshot_id) if snapshot else None,
        "sequence": snapshot.get("sequence-number", 0) if snapshot else 0,
        "records": records(snapshot),
        "schema": upstream.schema_id,
        "others": {name: str(each.snapshot_id) if each and each.snapshot_id else None for name, each in others.items()},
        "logic": plan["logic"],
    }


def _start(plan: IncrementalPlan, upstream: Upstream, start_after: str | None) -> IncrementalProgress | None:
    if start_after is None:
        return None
    if not start_after.isdigit() or int(start_after) not in upstream.metadata.snapshots:
        raise StateError(
            f"extensions.aws.progress.start_after: {upstream.label} has no snapshot '{start_after}'. "
            "Give a table_version_after from the runs of the step that writes it."
        )
    return _progress(plan, upstream, int(start_after), {})
