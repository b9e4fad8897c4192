"""Has Spark read exactly the given files."""

from collections.abc import Mapping, Sequence
from functools import reduce

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from ...engine.jvm import java_class
from ...engine.session_settings import configured
from .data_file import DataFile

_DISCOVERY = "spark.sql.sources.parallelPartitionDiscovery"
_FILES_PER_TASK = 500
_BYTES_PER_TASK = 32 << 20


def scan(
    spark: SparkSession,
    format_name: str,
    files: Sequence[DataFile],
    options: Mapping[str, str],
    schema: StructType | None = None,
) -> DataFrame:
    # A name may hold `[` or `{`, and `name=value` folders are our concern.
    reader = spark.read.format(format_name).options(**options, __globPaths__="false", recursiveFileLookup="true")
    if schema is not None:
        reader = reader.schema(schema)
    # Spark looks each path up again, by default in a task of its own.
    cores = spark.sparkContext.defaultParallelism
    lookup = {f"{_DISCOVERY}.parallelism": str(cores)}
    if files[0].local_path is not None:
        lookup[f"{_DISCOVERY}.threshold"] = str(len(files))
    # py4j would send a list one item at a time.
    paths = java_class(spark, "java.util.regex.Pattern").compile("\0").split("\0".join(file.uri for file in files))
    with configured(spark, lookup):
        rows = DataFrame(reader._jreader.load(paths), spark)
    if len(files) <= _FILES_PER_TASK:
        return rows
    # Spark puts at most 32 files in a task, however small they are, and each task writes a file of the table.
    by_size = sum(file.text_size for file in files) // _BYTES_PER_TASK
    return rows.coalesce(max(cores, by_size, len(files) // _FILES_PER_TASK))


def current_path() -> Column:
    """The path of the file that a row comes from. Spark gives it as a URI."""
    uri = F.input_file_name()
    return F.when(uri.contains("%"), unescaped(uri)).otherwise(uri)


def unescaped(text: Column) -> Column:
    """Undoes percent escapes. A plus sign is no space here, and a percent sign may stand alone."""
    return F.url_decode(F.regexp_replace(F.regexp_replace(text, r"%(?!\p{XDigit}{2})", "%25"), r"\+", "%2B"))


def union(frames: Sequence[DataFrame]) -> DataFrame:
    return reduce(lambda left, right: left.unionByName(right), frames)
