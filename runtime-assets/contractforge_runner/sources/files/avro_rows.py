"""Avro files as rows. Spark would read every file with the schema of one, and so drop the others' columns."""

from pyspark.sql import DataFrame

from ...errors import SourceError
from .combine import combine, named_part
from .heads import Head, HeadTooShortError, by_layout
from .reading import Reading
from .scan import scan

_SCHEMA_KEY = b"avro.schema"


def avro_rows(reading: Reading) -> DataFrame:
    parts = []
    for _, files in by_layout(reading, _schema):
        rows = scan(reading.spark, "avro", files, reading.plan["options"])
        parts.append(named_part(files[0], rows, reading.columns))
    return combine(parts, reading)


def _schema(head: Head) -> bytes:
    if not head.data.startswith(b"Obj\x01"):
        raise SourceError(f"{head.file.name} is not an Avro file. Leave it out with source.options.pathGlobFilter.")
    after_key = head.data.partition(_SCHEMA_KEY)[2]
    # The schema follows its length, which is a zigzag varint.
    digits = next((index + 1 for index, byte in enumerate(after_key) if byte < 0x80), 0)
    length = sum((byte & 0x7F) << (7 * index) for index, byte in enumerate(after_key[:digits])) >> 1
    if not digits or len(after_key) < digits + length:
        raise HeadTooShortError(f"{head.file.name} has no whole Avro schema in its first {len(head.data)} bytes.")
    return after_key[digits : digits + length]
