"""What follows a repair's commit: changes to quarantine rows, and the deletion of files that hold erased values.

The commit's pending evidence names this work, so the next run does it if this one dies.
"""

import time
from typing import Any

from pyspark.sql import DataFrame

from ..engine.columns import literal
from ..engine.iceberg import Metadata
from ..engine.jvm import java_class
from ..evidence.quarantine import REF
from ..maintenance.orphans import delete_orphans
from ..plan.incremental import CHANGED_ROWS_FOLDER, UNREAD_TAG
from ..plan.repair import RESOLVED, Aftermath
from ..writing import sizes
from ..writing.merge import Strategy, merge
from .job import Job

# How the `record_ref` of a row starts if its record was never kept.
EARLIER = "earlier/"
# SQL for the reference of the quarantine row `t`. Rows that the first release wrote have none of their own.
ROW_REF = (
    f"IF(t.record_ref RLIKE '^([0-9]{{10}}-[0-9a-f]{{32}}/|{EARLIER})', t.record_ref, "
    f"concat('{EARLIER}', sha2(concat_ws('|', t.run_id, t.record_payload), 256)))"
)
UNRESOLVED = f"NOT startswith(coalesce(t.reason, ''), '{RESOLVED}')"


def _ours(job: Job) -> str:
    return f"t.target_table = {literal(job.target.label)}"


def quarantined(job: Job) -> DataFrame:
    """The step's rows of the quarantine table, as `t`."""
    return job.spark.table(job.evidence.table("quarantine").name).alias("t").where(_ours(job))


def resolved(run_id: str, how: str) -> str:
    """SQL for the `reason` of a row that no longer awaits replay. Its `error_reason` still says why it was rejected."""
    return literal(f"{RESOLVED}{run_id}: {how}.")


def stage_amendments(job: Job, amendments: DataFrame, stage: str) -> str:
    """`amendments` has a reference, and `reason`, `rule_name`, `error_reason` and `record_payload` or NULL for each."""
    folder = f"{stage}-amendments"
    job.kept.write(amendments.dropDuplicates([REF]), folder)
    return job.kept.uri(folder)


def finish(job: Job, aftermath: Aftermath) -> None:
    table = job.evidence.table("quarantine")
    update = f"UPDATE {table.name} t SET reason = {{}} WHERE {_ours(job)} AND {{}}"
    if "amendments" in aftermath:
        _amend(job, aftermath["amendments"])
    if undone := aftermath.get("undone"):
        runs = f"array({', '.join(map(literal, undone))})"
        by_undone = f"exists({runs}, run -> startswith(t.reason, concat('{RESOLVED}', run, ': ')))"
        reason = (
            f"IF(array_contains({runs}, t.run_id), {resolved(aftermath['run'], 'its load was undone')}, t.error_reason)"
        )
        job.spark.sql(update.format(reason, f"(array_contains({runs}, t.run_id) OR {by_undone})"))
    if aftermath.get("rebuilt"):
        others = f"t.run_id <> {literal(aftermath['run'])} AND {UNRESOLVED}"
        job.spark.sql(update.format(resolved(aftermath["run"], "the table was rebuilt"), others))
    if aftermath.get("purge"):
        _purge_quarantine(job, update.format("t.reason", "true"))
        _purge_target(job)
        job.ledger.sweep(job.target.stage or "")
        job.kept.sweep(job.ledger.state, job.target.stage or "")


def _amend(job: Job, uri: str) -> None:
    table, names = job.evidence.table("quarantine"), ("reason", "rule_name", "error_reason", "record_payload")
    rows = job.spark.read.schema(", ".join(f"{name} STRING" for name in (REF, *names))).parquet(uri)
    values = ", ".join([f"t.record_ref = s.{REF}", *(f"t.{n} = coalesce(s.{n}, t.{n})" for n in names)])
    clauses = f"ON {_ours(job)} AND {ROW_REF} = s.{REF} WHEN MATCHED THEN UPDATE SET {values}"
    # Few rows are written again sooner than their files are searched.
    merge(rows, table.name, clauses, Strategy(most=(table.metadata.row_count or 0) <= sizes.SMALL_BATCH), {})


def _purge_quarantine(job: Job, rewrite_all: str) -> None:
    """Every file of the step's partition is written anew, so a compaction that read one of them can't commit."""
    table = job.evidence.table("quarantine")
    folder = table.place({"target_table": job.target.label})[1].rpartition("/")[0]
    # Of an empty folder, Hadoop would ask whether it is a file, which the role may not.
    job.storage.write(f"{folder}/_started", b"")
    before = job.storage.children(folder)
    job.spark.sql(rewrite_all)
    files = job.spark.table(f"{table.name}.files").selectExpr("substring_index(file_path, '/', -1)")
    for name in set(before) - {name for (name,) in files.collect()}:
        job.storage.delete(f"{folder}/{name}")


def _purge_target(job: Job) -> None:
    """Leaves the current snapshot and its files. A compaction of any earlier snapshot then fails to commit."""
    catalog, plan = job.catalog, job.plan["target"]
    table = catalog.load(plan["database"], plan["table"])

    def drop_refs(transaction: Any, current: Metadata) -> bool:
        refs = transaction.manageSnapshots()
        for name in current.refs.keys() - {"main"}:
            (refs.removeTag if name.startswith(UNREAD_TAG) else refs.removeBranch)(name)
        refs.commit()
        return len(current.refs) > 1

    catalog.commit(table, drop_refs)
    table.refresh()
    if table.currentSnapshot() is not None:
        # A manifest goes on listing a deleted file, with the least and greatest value of each of its columns.
        table.rewriteManifests().clusterBy(_constant_function(job)).commit()
        expiry = table.expireSnapshots().cleanExpiredFiles(False)
        metadata = catalog.metadata(table)
        for snapshot in metadata.snapshots.keys() - {metadata.snapshot_id}:
            expiry.expireSnapshotId(snapshot)
        expiry.commit()
    actions = catalog.java("spark.actions.SparkActions").get(job.spark._jsparkSession)
    delete_orphans(catalog, actions, table, table.location(), int(time.time() * 1000))
    # Without these copies of rows, an incremental reader of the table reads it whole.
    job.storage.delete(f"{table.location()}/{CHANGED_ROWS_FOLDER}")
    job.target.refresh()


def _constant_function(job: Job) -> Any:
    """A Java function that puts every file in one cluster, without a call back into Python for each."""
    handles, classes = java_class(job.spark, "java.lang.invoke.MethodHandles"), java_class(job.spark, "java.lang.Class")
    anything = classes.forName("java.lang.Object")
    constant = handles.dropArguments(handles.constant(anything, "all"), 0, [anything])
    proxies = java_class(job.spark, "java.lang.invoke.MethodHandleProxies")
    return proxies.asInterfaceInstance(classes.forName("java.util.function.Function"), constant)
