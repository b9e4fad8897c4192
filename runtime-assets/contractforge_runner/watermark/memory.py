"""The rows from a watermark's floor on that have been dealt with: a line for each, with its fingerprint and mark."""

from collections.abc import Sequence
from uuid import uuid4

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from ..commit.ledger import Ledger
from ..engine.storage import Storage
from ..plan.state import WatermarkState

# More lines than this go to files of their own, so that neither the driver nor the state grows with them.
MOST_INLINE = 10_000

REPEAT = "__cf_repeat"
_PRINT, _COPIES = "__cf_remembered", "__cf_copies"


def lines(rows: DataFrame, fingerprint: str, mark: Sequence[str]) -> DataFrame:
    """The rows as they are remembered."""
    return rows.selectExpr(f"{fingerprint} AS print", f"array({', '.join(f'string({p})' for p in mark)}) AS mark")


def with_repeats(rows: DataFrame, fingerprint: str, remembered: DataFrame) -> DataFrame:
    """Adds `REPEAT`. A source without a key can hold equal rows, so only as many repeat as are remembered."""
    copies = remembered.groupBy(F.col("print").alias(_PRINT)).agg(F.count("*").alias(_COPIES))
    matches = F.expr(fingerprint) == F.col(_PRINT)
    place = F.row_number().over(Window.partitionBy(_PRINT).orderBy(_PRINT))
    known = rows.join(copies, matches).withColumn(REPEAT, place <= F.col(_COPIES)).drop(_PRINT, _COPIES)
    return rows.join(copies, matches, "left_anti").withColumn(REPEAT, F.lit(False)).union(known)


class Memory:
    def __init__(self, spark: SparkSession, ledger: Ledger, dry_run: bool) -> None:
        self._spark = spark
        self._ledger = ledger
        self._dry_run = dry_run

    def recall(self, stored: WatermarkState) -> DataFrame | None:
        if stored["folder"]:
            uri = self._ledger.uri(stored["folder"])
        elif stored["remembered"]:
            uri = f"{self._ledger.scratch_uri}/remembered-{uuid4().hex}.txt"
            Storage(self._spark).write(uri, stored["remembered"].encode())
        else:
            return None
        return self._spark.read.text(uri).selectExpr(
            "CAST(substring_index(value, ' ', 1) AS BIGINT) AS print",
            "from_json(substr(value, instr(value, ' ') + 1), 'ARRAY<STRING>') AS mark",
        )

    def keep(self, remembered: DataFrame, stored: WatermarkState) -> WatermarkState:
        text = remembered.selectExpr("concat_ws(' ', print, to_json(mark))")
        few = [line for (line,) in text.limit(MOST_INLINE + 1).collect()]
        if len(few) <= MOST_INLINE or self._dry_run:
            return {**stored, "remembered": "\n".join(sorted(few)), "folder": None}
        folder = self._ledger.open_folder()
        text.write.text(self._ledger.uri(folder), compression="gzip")
        return {**stored, "remembered": "", "folder": folder}
