"""The Parquet types that Spark refuses. Each is read as the plain value under it, and then given its meaning."""

import json
import re
from collections.abc import Callable
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql.types import DataType, DecimalType, StructType

from ...engine.jvm import java_class
from .data_file import DataFile
from .failures import unreadable_type
from .nested import Change, leaves, with_leaves

_SPECIAL = re.compile(
    r"logicalType:<LogicalType (?:(?P<kind>TIME(?:STAMP(?=[^>]*NANOS))?|UUID|UNKNOWN|FLOAT16):|>)"
    r"|converted_type:(?:TIME_|(?P<interval>INTERVAL))"
    r"|(?P<bytes>\(type:BYTE_ARRAY,[^(]*converted_type:DECIMAL)"
)
_DIGITS = {"MILLIS": 3, "MICROS": 6, "NANOS": 9}
_WIDEST = 38


def spark_schema(
    spark: SparkSession, footer: Any, file: DataFile, is_wanted: Callable[[str], bool]
) -> tuple[StructType, list[Change | None]]:
    """The schema to read a file with, and what each of its leaves needs afterwards."""
    footer.unsetRow_groups()
    elements = footer.getSchema()
    described = []
    for element in elements if _SPECIAL.search(elements.toString()) else ():
        if element.isSetType():
            described.append(text := element.toString())
            _make_plain(element, text, file)
    parquet = java_class(spark, "org.apache.parquet.format.converter.ParquetMetadataConverter")()
    converter = java_class(spark, "org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter")
    message = parquet.fromParquetMetadata(footer).getFileMetaData().getSchema()
    converted = converter(spark._jsparkSession.sessionState().conf()).convert(message)

    schema, changes, remaining = StructType(), list[Change | None](), iter(described)
    for field in StructType.fromJson(json.loads(converted.json())):
        # Spark reads only the columns that are selected later.
        wanted = is_wanted(field.name)
        texts = [(leaf, next(remaining, "")) for leaf in leaves(field.dataType)]
        read = [_reading(leaf, text, file, field.name) if wanted else (leaf, None) for leaf, text in texts]
        schema.add(field.name, with_leaves(field.dataType, (kind for kind, _ in read)))
        changes += [change for _, change in read]
    return schema, changes


def _make_plain(element: Any, text: str, file: DataFile) -> None:
    special = _SPECIAL.search(text)
    if special is None or special["bytes"]:
        return
    if special[0].endswith(" >"):
        # Parquet's own library fails on the footer of such a file, whichever columns are read.
        called = "a 16-bit float" if "type_length:2," in text else "of a type that is newer than Spark"
        raise unreadable_type(file, element.getName(), called, "as a 32-bit float or as text")
    element.unsetLogicalType()
    element.unsetConverted_type()


def _reading(plain: DataType, text: str, file: DataFile, column: str) -> tuple[DataType, Change | None]:
    special = _SPECIAL.search(text)
    if special is None:
        return plain, None
    if special["bytes"] and isinstance(plain, DecimalType):
        # Spark takes a decimal from a byte array only into a wide type.
        return DecimalType(_WIDEST, plain.scale), lambda value: f"CAST({value} AS {plain.simpleString()})"
    if special["interval"] or special["kind"] == "FLOAT16":
        called = "an interval" if special["interval"] else "a 16-bit float"
        raise unreadable_type(file, column, called, "as a number or as text", may_leave_out=True)
    if special["kind"] == "UNKNOWN":
        return plain, lambda _: "NULL"
    if special["kind"] == "UUID":
        return (
            plain,
            lambda value: f"regexp_replace(lower(hex({value})), '^(.{{8}})(....)(....)(....)', '$1-$2-$3-$4-')",
        )
    if special["kind"] == "TIMESTAMP":
        kind = "TIMESTAMP" if "isAdjustedToUTC:true" in text else "TIMESTAMP_NTZ"
        return plain, lambda value: f"CAST(timestamp_micros(({value} - pmod({value}, 1000)) div 1000) AS {kind})"
    digits = next(digits for unit, digits in _DIGITS.items() if re.search(f"(?:TIME_|TimeUnit ){unit}", text))
    return plain, lambda value: _time_of_day(value, digits)


def _time_of_day(value: str, digits: int) -> str:
    """As text, since neither Spark nor Athena's Iceberg tables have such a type."""
    seconds = f"{value} div {10**digits}"
    clock = f"format_string('%02d:%02d:%02d', {seconds} div 3600, {seconds} div 60 % 60, {seconds} % 60)"
    fraction = f"trim(TRAILING '.0' FROM concat('.', lpad(CAST({value} % {10**digits} AS STRING), {digits}, '0')))"
    return f"concat({clock}, {fraction})"
