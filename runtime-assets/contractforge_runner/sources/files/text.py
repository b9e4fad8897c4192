"""Files as text. Spark's own CSV reader turns a bad byte into U+FFFD, so bytes are decoded and checked here."""

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from ...errors import SourceError
from ...plan.formats import FileFormatPlan
from ..reader import ReadContext
from .data_file import DataFile
from .failures import not_encoded_as, refuse
from .heads import by_layout
from .scan import scan, union

TEXT = "__cf_text"

_MAX_DOCUMENT_MB = 256


def text_rows(plan: FileFormatPlan, files: Sequence[DataFile], context: ReadContext) -> DataFrame | None:
    spark = context.spark
    groups = by_layout(spark, files, lambda head: head.decode(plan["encoding"])[1])
    frames = [
        documents(spark, group, encoding, plan["options"])
        if plan.get("multiLine")
        else lines(spark, group, encoding, plan["options"])
        for encoding, group in groups.items()
    ]
    return union(frames).toDF(plan["columns"][0]["name"] if "columns" in plan else "value")


def is_wide(encoding: str) -> bool:
    """In these, a byte that looks like a line break may be half of another character."""
    return encoding.startswith(("UTF-16", "UTF-32"))


def lines(spark: SparkSession, files: Sequence[DataFile], encoding: str, options: Mapping[str, str]) -> DataFrame:
    """A row for each line. Large files are split between tasks."""
    if is_wide(encoding):
        whole = documents(spark, files, encoding, options)
        ending = rf"\Q{options['linesep']}\E" if "linesep" in options else r"\r\n|[\r\n]"
        return whole.select(F.explode(F.split(F.regexp_replace(TEXT, rf"(?:{ending})\z", ""), ending)).alias(TEXT))
    return _decoded(scan(spark, "text", files, options), encoding)


def documents(spark: SparkSession, files: Sequence[DataFile], encoding: str, options: Mapping[str, str]) -> DataFrame:
    """A row for each file."""
    for file in files:
        if file.size > _MAX_DOCUMENT_MB << 20:
            raise SourceError(
                f"{file.name} has to be read in one piece, and is over {_MAX_DOCUMENT_MB} MB. "
                "Split it, or save it as UTF-8 with one record on each line."
            )
    return _decoded(scan(spark, "text", files, {**options, "wholetext": "true"}), encoding)


def _decoded(raw: DataFrame, encoding: str) -> DataFrame:
    data, text = F.col("value").cast("binary"), F.col(TEXT)
    # A file may really hold U+FFFD, and then it encodes back to the same bytes.
    damaged = text.contains("\ufffd") & (F.encode(text, encoding) != data)
    return raw.select("value", F.decode(data, encoding).alias(TEXT)).select(
        F.when(damaged, refuse(not_encoded_as(encoding)))
        .when(text.startswith("\ufeff"), F.substr(text, F.lit(2)))
        .otherwise(text)
        .alias(TEXT)
    )
