"""Finds the keys of JSON records and their types, in one pass.

Spark takes a NULL or an empty array for text, and rounds a large integer that stands beside a fraction. So it is shown
records that are rewritten to make both plain in the schema that it returns.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, NullType, StructField, StructType

from ...engine.jvm import java_class
from ...engine.session_settings import configured
from .failures import CORRUPT
from .json_numbers import STURDY
from .records import BLANK, Path
from .text import TEXT

_UNTYPED = r'(n)ull|(\[)(?:\s*+null\s*+,?)*+\s*+\]|""'
# A number that a double may change, alone or in an array of numbers.
_LARGE = r"(?:\[[-+.,\[\]\s\deEnul]*?(?<=[,\[\s]))?-?+(\d)(?:\d{15,}+(?![.eE])|[\d.]*+[eE][-+]?+\d{3})"
# A fraction gets a key of its own too, so that it shows when other records have text in its place.
_FRACTION = rf"-?+(?!{STURDY})\d++([.eE])"
# A quote that opens a string follows punctuation, and one within a string follows a backslash.
_CLOSING = r'(?:(?<=\w")|(?<!(?:[\\,\[{]|"\s{0,4}:)\s{0,80}"))'
# The key of such a value gets a NUL and a telling character of the value after its name.
_END_OF_KEY = rf'"(?=\s*+:\s*+(?:{_UNTYPED}|{_LARGE}|{_FRACTION})){_CLOSING}'
_WITH_FLAG = r'\\u0000$1$2$3$4"'
_FLAGGED: Mapping[str, DataType] = {"n": NullType(), "[": ArrayType(NullType()), "": BLANK}


@dataclass(frozen=True)
class Inferred:
    # A key comes once for each spelling, and again for each kind of empty value.
    fields: list[StructField]
    # Where a number may be one that a double would change.
    large: set[Path]


def infer(records: DataFrame, options: Mapping[str, str]) -> Inferred:
    spark = records.sparkSession
    shown = records.select(F.regexp_replace(TEXT, _END_OF_KEY, _WITH_FLAG))
    # PySpark takes only an RDD here, which would pass every record through Python.
    strings = getattr(shown._jdf, "as")(java_class(spark, "org.apache.spark.sql.Encoders").STRING())
    reader = spark.read.options(**{**options, "mode": "PERMISSIVE"}, columnNameOfCorruptRecord=CORRUPT)
    # Otherwise Spark takes records whose keys differ in case for one shape, and then reads only one spelling.
    with configured(spark, {"spark.sql.caseSensitive": "true"}):
        schema = DataFrame(reader._jreader.json(strings), spark).schema
    large: set[Path] = set()

    def unflagged(kind: DataType, path: Path) -> DataType:
        if isinstance(kind, ArrayType):
            return ArrayType(unflagged(kind.elementType, path))
        return StructType([field_of(each, path) for each in kind]) if isinstance(kind, StructType) else kind

    def field_of(field: StructField, parent: Path) -> StructField:
        name, flagged, flag = field.name.rpartition("\0")
        if flagged and flag in _FLAGGED:
            return StructField(name, _FLAGGED[flag])
        if flagged and flag.isdigit():
            large.add((*parent, name.lower()))
        elif not (flagged and flag in ".eE"):
            name = field.name
        return StructField(name, unflagged(field.dataType, (*parent, name.lower())))

    return Inferred([field_of(field, ()) for field in schema if field.name != CORRUPT], large)
