"""Files as text. Spark's own CSV reader turns a bad byte into U+FFFD, so bytes are decoded and checked here."""

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from ...errors import SourceError
from .data_file import DataFile
from .failures import not_encoded_as, refuse
from .folders import folders_of, with_folders
from .heads import by_layout
from .reading import Reading
from .scan import scan, union
from .store import Store

TEXT = "__cf_text"

MAX_DOCUMENT_BYTES = 256 << 20


def text_rows(reading: Reading) -> DataFrame | None:
    plan = reading.plan
    read = documents if plan.get("multiLine") else lines
    name = plan["columns"][0]["name"] if "columns" in plan else "value"
    frames = [
        with_folders(read(reading.spark, files, encoding, plan["options"]).toDF(name), folders_of(reading.files))
        for encoding, files in by_layout(reading, lambda head: head.decode(plan["encoding"])[1])
    ]
    return union(frames)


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
    check_fits_memory(spark, files)
    return _decoded(scan(spark, "text", files, {**options, "wholetext": "true"}), encoding)


def check_fits_memory(spark: SparkSession, files: Sequence[DataFile]) -> None:
    if large := Store(spark).larger_than(files, MAX_DOCUMENT_BYTES):
        raise SourceError(
            f"{large[0].name} has to be read in one piece, and {'expands to' if large[0].compressed else 'is'} over "
            f"{MAX_DOCUMENT_BYTES >> 20} MB. Split it, or save it as UTF-8 with one record on each line."
        )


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
