"""Loading each row once, although rows commit late.

A row can commit after a run with a watermark equal to the last one, or a little under it. So each run reads again from
a floor, the last watermark less the lookback, and progress keeps a fingerprint of every loaded row from the floor on.
"""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType

from ...engine.columns import WORKING_PREFIX, column
from ...engine.frames import pinned
from ...engine.storage import Storage
from ...errors import SourceError, StateError
from ...plan.jdbc import WatermarkPlan
from ...plan.state import JdbcProgress
from ..reader import Batch, ReadContext
from .watermark import Watermark

MAX_FINGERPRINTS = 5_000_000

_FINGERPRINT, _LOADED, _COPY = (f"{WORKING_PREFIX}{name}" for name in ("fingerprint", "loaded", "copy"))
_RESET = "Set extensions.aws.progress.generation to a new value, and start_after to where loading should resume."


def new_rows(source: DataFrame, plan: WatermarkPlan, context: ReadContext) -> Batch | None:
    watermark = Watermark(source, plan)
    fresh_start: JdbcProgress = {
        "column": watermark.name,
        "descending": plan["descending"],
        "value": None,
        "floor": None,
        "after": context.start_after,
        "columns": [],
        "loaded": "",
    }
    stored: JdbcProgress = context.progress or fresh_start
    if stored["column"].lower() != watermark.name.lower() or stored["descending"] != plan["descending"]:
        raise StateError(f"The stored watermark is for another column or order, '{stored['column']}'. {_RESET}")
    after = stored["after"]
    if after is not None:
        source = source.where(watermark.beyond(watermark.checked(after)))

    rows = pinned(source.where(watermark.within(stored["floor"])))
    value, floor = watermark.advance(rows, stored["value"], stored["floor"])
    fresh = _not_loaded(rows, watermark, stored, plan["replaySafe"], context) if stored["loaded"] else rows
    # A first load goes ahead even without rows, so that the table exists for those that read it.
    if value == stored["value"] and context.target_types and fresh.isEmpty():
        return None

    progress: JdbcProgress = {
        "column": watermark.name,
        "descending": plan["descending"],
        "value": value,
        "floor": floor,
        "after": after,
        "columns": rows.columns,
        "loaded": _fingerprints(rows.where(watermark.within(floor)), watermark.name),
    }
    return Batch(fresh, progress, {"watermark_previous": stored["value"], "watermark_current": value})


def _not_loaded(
    rows: DataFrame, watermark: Watermark, stored: JdbcProgress, replay_safe: bool, context: ReadContext
) -> DataFrame:
    lost = [name for name in stored["columns"] if name not in rows.columns]
    if lost and replay_safe:
        return rows
    if lost:
        raise StateError(
            f"The source no longer has {', '.join(lost)}, so rows at the watermark ({stored['value']}) can't be told "
            f"from those already appended. {_RESET}"
        )
    uri = f"{context.scratch_uri}/loaded-rows.txt"
    Storage(context.spark).write(uri, stored["loaded"].encode())
    loaded = context.spark.read.text(uri).groupBy(F.col("value").alias(_FINGERPRINT)).agg(F.count("*").alias(_LOADED))

    is_new = F.lit(False) if stored["value"] is None else watermark.beyond(stored["value"]).eqNullSafe(True)
    # A table without a key can hold equal rows, so copies are counted.
    late = (
        rows.where(~is_new)
        .withColumn(_FINGERPRINT, _fingerprint(rows, stored["columns"]))
        .withColumn(_COPY, F.row_number().over(Window.partitionBy(_FINGERPRINT).orderBy(_FINGERPRINT)))
        .join(loaded, _FINGERPRINT, "left")
        .where(F.col(_COPY) > F.coalesce(_LOADED, F.lit(0)))
    )
    return rows.where(is_new).union(late.select(*map(column, rows.columns)))


def _fingerprints(rows: DataFrame, watermark: str) -> str:
    """One on each line."""
    capped = rows.select(_fingerprint(rows, rows.columns).alias(_FINGERPRINT)).limit(MAX_FINGERPRINTS + 1)
    [(count, lines)] = capped.select(F.count("*"), F.concat_ws("\n", F.collect_list(_FINGERPRINT))).collect()
    if count > MAX_FINGERPRINTS:
        raise SourceError(
            f"More than {MAX_FINGERPRINTS:,} rows have the latest '{watermark}', none, or one within the lookback. "
            "Choose a finer watermark_column or a shorter extensions.aws.jdbc.lookback."
        )
    return str(lines)


def _fingerprint(rows: DataFrame, names: Sequence[str]) -> Column:
    """Of the values as text, so that widening a column changes nothing. The hash skips NULL, hence the flags."""
    types = {field.name: field.dataType for field in rows.schema}
    parts = []
    for name in names:
        value = column(name)
        parts += [value.isNull(), value.cast("string") if isinstance(types[name], AtomicType) else F.to_json(value)]
    return F.hex(F.xxhash64(*parts))
