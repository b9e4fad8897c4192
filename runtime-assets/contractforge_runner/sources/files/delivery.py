"""The order in which rows were delivered: by file, and then as the file has them."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...plan.preparation import DELIVERY
from .data_file import DataFile
from .scan import current_path

_PATH, _RANK, _PLACE = "__cf_path", "__cf_file", "__cf_place"


def with_delivery(rows: DataFrame, files: Sequence[DataFile]) -> DataFrame:
    """`files` are those that were read, oldest first."""
    place = F.struct(F.input_file_block_start().alias("block"), F.monotonically_increasing_id().alias("row"))
    if len(files) == 1:
        return rows.withColumn(DELIVERY, place)
    # This is a join, because Spark would search a map from its start for every row.
    paths = F.split(F.lit("\0".join(file.uri.partition(":")[2].lstrip("/") for file in files)), r"\x00")
    ranks = rows.sparkSession.range(0, 1, 1, 1).select(F.posexplode(paths).alias(_RANK, _PATH))
    placed = rows.withColumns({_PATH: current_path(), _PLACE: place})
    placed = placed.withColumn(_PATH, F.expr(f"trim(LEADING '/' FROM substr({_PATH}, instr({_PATH}, ':') + 1))"))
    ranked = placed.join(F.broadcast(ranks), _PATH, "left")
    return ranked.withColumn(DELIVERY, F.struct(_RANK, _PLACE)).drop(_PATH, _RANK, _PLACE)
