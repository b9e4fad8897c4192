"""Reading a table or query, whole or from its watermark."""

from collections.abc import Iterator, Mapping
from functools import partial

from pyspark.sql import DataFrame, SparkSession

from ...engine.explaining import explaining
from ...engine.jvm import java_class
from ...plan.jdbc import JdbcPlan
from ..reader import Batch, ReadContext
from .bound import beyond
from .column_types import select_columns
from .failures import explain
from .numerics import as_text_schema, checked, wide_decimals
from .rds import rds_token


def read(plan: JdbcPlan, context: ReadContext) -> Iterator[Batch]:
    explained = partial(explain, plan["address"])
    _use_utc(context.spark)
    with explaining(explained):
        selection = select_columns(context.spark, _options(plan, context), plan, context.target_types)
        rows = context.narrow(_load(context.spark, plan, selection.options))
        if "bound" in plan:
            rows = beyond(rows, plan["bound"], context.secrets.resolve(plan["bound"]["value"]))
    # Only a large table is worth reading in parts.
    tasks = int(selection.options["numPartitions"]) if "partitionColumn" in selection.options else 0
    yield Batch(selection.exact(rows), explain=explained, tasks=tasks)


def _options(plan: JdbcPlan, context: ReadContext) -> dict[str, str]:
    options = {name: context.secrets.resolve(value) for name, value in plan["options"].items()}
    if "rdsIam" in plan:
        options["password"] = context.secrets.hide(rds_token(plan["rdsIam"]))
    return options


def _load(spark: SparkSession, plan: JdbcPlan, options: Mapping[str, str]) -> DataFrame:
    reader = spark.read.format("jdbc").options(**options)
    rows = reader.load()
    wide = wide_decimals(rows.schema, [*plan["readAsIs"], *plan["types"]["custom"]])
    if not wide:
        return rows
    schema = ", ".join(filter(None, [options.get("customSchema"), as_text_schema(wide)]))
    return checked(reader.option("customSchema", schema).load(), wide, plan["types"]["declared"])


def _use_utc(spark: SparkSession) -> None:
    """Drivers read a timestamp without a zone in the JVM's own. Glue's is UTC, and a local run must store the same."""
    zones = java_class(spark, "java.util.TimeZone")
    zones.setDefault(zones.getTimeZone("UTC"))
