"""Parquet, ORC and Avro files, which carry their own types."""

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame

from ...errors import SourceError
from ...plan.formats import FileFormatPlan
from ..reader import ReadContext
from .data_file import DataFile
from .heads import Head, HeadTooShortError, by_layout
from .names import Names, declared_only
from .scan import scan, union

_AVRO_SCHEMA_KEY = b"avro.schema"


def columnar_rows(plan: FileFormatPlan, files: Sequence[DataFile], context: ReadContext) -> DataFrame:
    return _named(plan, {files[0].name: scan(context.spark, plan["name"], files, plan["options"])}, context)


def avro_rows(plan: FileFormatPlan, files: Sequence[DataFile], context: ReadContext) -> DataFrame:
    """Spark would read every file with the schema of one, and so drop the others' columns."""
    groups = by_layout(context.spark, files, _avro_schema).values()
    return _named(
        plan, {group[0].name: scan(context.spark, "avro", group, plan["options"]) for group in groups}, context
    )


def _named(plan: FileFormatPlan, frames: Mapping[str, DataFrame], context: ReadContext) -> DataFrame:
    names = Names(plan, context.target_types)
    spelled = {file: [names.spelling(name) for name in frame.columns] for file, frame in frames.items()}
    names.check_files_agree(spelled)
    rows = union([frame.toDF(*spelled[file]) for file, frame in frames.items()])
    return declared_only(rows, plan)


def _avro_schema(head: Head) -> bytes:
    if not head.data.startswith(b"Obj\x01"):
        raise SourceError(f"{head.file.name} is not an Avro file. Leave it out with source.options.pathGlobFilter.")
    after_key = head.data.partition(_AVRO_SCHEMA_KEY)[2]
    # The schema follows its length, which is a zigzag varint.
    digits = next((index + 1 for index, byte in enumerate(after_key) if byte < 0x80), 0)
    length = sum((byte & 0x7F) << (7 * index) for index, byte in enumerate(after_key[:digits])) >> 1
    if not digits or len(after_key) < digits + length:
        raise HeadTooShortError(f"{head.file.name} has no whole Avro schema in its first {len(head.data)} bytes.")
    return after_key[digits : digits + length]
