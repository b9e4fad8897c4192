"""Writes a large append or overwrite to its draft in the pass that checks it, since holding it costs as much again.

Only the rejected rows are held. They reach the driver beside the counts, so there must be few of them.
"""

from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.columns import quoted
from ..engine.frames import conformed, filtered_in, pinned, planning
from ..engine.haste import SURPRISE, SurpriseError
from ..engine.iceberg import tally
from ..engine.jvm import java_class
from ..engine.session_settings import configured
from ..errors import SchemaPolicyError
from ..plan.job import JobPlan
from ..quality.batch import Checked, Sorting
from .modes import evolution_for
from .target import Draft, Target, with_snapshot_properties

# The most values of rejected rows that the driver takes.
REJECTED_VALUES = 4_000_000

_CAUGHT = "__cf_caught"
# Java's older types have no place for ten days of 1582.
_EVERY_DAY = {"spark.sql.datetime.java8API.enabled": "true"}


def suits(rows: DataFrame, plan: JobPlan, target: Target) -> bool:
    """A batch that then fails must leave the table's columns alone, and a sort order would read it twice."""
    if plan["write"]["action"] not in ("add", "replace") or "deduplicate" in plan or plan["run"]["dryRun"]:
        return False
    if target.metadata is None or target.metadata.sort_order or plan["target"].get("sortOrder"):
        return False
    try:
        return not evolution_for(rows, target, plan["write"]).changes
    except SchemaPolicyError:
        return False


def check_and_write(sorting: Sorting, plan: JobPlan, target: Target, tasks: int, run_id: str) -> tuple[Checked, Draft]:
    spark, replaces = sorting.rows.sparkSession, plan["write"]["action"] == "replace"
    evolution = evolution_for(sorting.rows, target, plan["write"])
    target.shape(evolution)
    rows = conformed(_observed(sorting, tasks).where(sorting.kept), evolution.schema)
    observed: list[Any] = []

    def write(table: str, properties: Mapping[str, str]) -> None:
        view = f"__cf_{uuid4().hex}"
        insert = f"INSERT INTO {table} {'REPLACE WHERE true' if replaces else ''} SELECT * FROM {view}"
        rows.createTempView(view)
        try:
            with planning(rows):
                with_snapshot_properties(rows, properties, lambda: observed.append(_metrics(spark.sql(insert))))
        finally:
            spark.catalog.dropTempView(view)

    draft = target.draft(write, run_id)
    if not observed[0].contains(_CAUGHT):
        # Spark cuts a stage that yields no row from the plan, and with it the counts.
        raise SurpriseError
    metrics = observed[0].apply(_CAUGHT)
    found = {name: metrics.get(at) for at, name in enumerate(sorting.aggregates)}
    caught, is_once = metrics.getList(len(found)), metrics.getBoolean(len(found) + 1)
    if not is_once or found["all"] - found["rejected"] != tally(draft.snapshot, "added-records"):
        # Spark counts a task twice if it had to run it twice.
        raise SurpriseError
    rejected = DataFrame(spark._jsparkSession.createDataFrame(caught, sorting.rows._jdf.schema()), spark)

    def written() -> DataFrame:
        first, last = draft.snapshot["parent-snapshot-id"], draft.snapshot["snapshot-id"]
        if replaces:
            return spark.sql(f"SELECT * FROM {target.name} VERSION AS OF {last}")
        return spark.read.option("start-snapshot-id", first).option("end-snapshot-id", last).table(target.name)

    return sorting.conclude(found, pinned(rejected.coalesce(1)), written, filtered_in(observed[0])), draft


def _observed(sorting: Sorting, tasks: int) -> DataFrame:
    """An id that is drawn only for a rejected row counts those of its task."""
    rows, place = sorting.rows, f"{_CAUGHT}_place"
    limit = REJECTED_VALUES // len(rows.columns) // tasks
    whole = f"struct({', '.join(map(quoted, rows.columns))})"
    numbered = rows.selectExpr("*", f"CASE WHEN {sorting.rejected} THEN monotonically_increasing_id() END AS {place}")
    caught = f"CASE WHEN {place} IS NULL THEN NULL WHEN {place} % {1 << 33} < {limit} THEN {whole} ELSE {SURPRISE} END"
    is_once = f"size(collect_set({place})) = count({place})"
    return numbered.observe(_CAUGHT, *map(F.expr, [*sorting.aggregates.values(), f"collect_list({caught})", is_once]))


def _metrics(command: DataFrame) -> Any:
    """Those that a finished command observed, by name."""
    spark, plan = command.sparkSession, command._jdf.queryExecution().executedPlan().commandPhysicalPlan()
    collectors = getattr(java_class(spark, "org.apache.spark.sql.execution.CollectMetricsExec$"), "MODULE$")
    with configured(spark, _EVERY_DAY):
        return collectors.collect(plan)
