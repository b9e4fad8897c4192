"""Finds the keys of JSON records and their types, in one pass.

Spark takes a NULL or an empty array for text, and rounds a large integer that stands beside a fraction. So it is shown
records that are rewritten to make both plain in the schema that it returns.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, NullType, NumericType, StructField, StructType

from ...engine.jvm import java_class
from ...engine.session_settings import configured
from .failures import CORRUPT
from .records import BLANK, Path
from .text import TEXT

# A key whose value tells no type gets a NUL and the value's first character after its name. The quote that this starts
# with closes a string, since one that opens a string follows punctuation or space.
_UNTYPED = r'"(?<=[^\\:,\[{\s]")\s*+:\s*+(?:(n)ull|(\[)(?:\s*+null\s*+,?)*+\s*+\]|(\{)\s*+\}|"")'
_AS_FLAG = r'\\u0000$1$2$3":true'
_FLAGGED: Mapping[str, DataType] = {"n": NullType(), "[": ArrayType(NullType()), "{": StructType(), "": BLANK}
# A record with such a number is shown again under this key, with `true` in the number's place.
_AGAIN = "\1"
_LARGE = r"([:,\[]\s*+)-?+\d(?:\d{15,}+|[\d.]*+[eE][-+]?+\d{3,}+)(?=\s*+[,\]}])"


@dataclass(frozen=True)
class Inferred:
    # A key comes once for each spelling, and again for each kind of empty value.
    fields: list[StructField]
    # Where a number may be one that a double would change.
    large: set[Path]


def infer(records: DataFrame, options: Mapping[str, str]) -> Inferred:
    spark = records.sparkSession
    flagged = records.select(F.regexp_replace(TEXT, _UNTYPED, _AS_FLAG).alias(TEXT))
    again = F.concat(F.lit("["), TEXT, F.lit(',{"\\u0001":'), F.regexp_replace(TEXT, _LARGE, "$1true"), F.lit("}]"))
    shown = flagged.select(F.when(F.col(TEXT).rlike(_LARGE), again).otherwise(F.col(TEXT)))
    # PySpark takes only an RDD here, which would pass every record through Python.
    strings = getattr(shown._jdf, "as")(java_class(spark, "org.apache.spark.sql.Encoders").STRING())
    reader = spark.read.options(**{**options, "mode": "PERMISSIVE"}, columnNameOfCorruptRecord=CORRUPT)
    # Otherwise Spark takes records whose keys differ in case for one shape, and then reads only one spelling.
    with configured(spark, {"spark.sql.caseSensitive": "true"}):
        schema = DataFrame(reader._jreader.json(strings), spark).schema
    large = set(_not_numbers(schema[_AGAIN].dataType, ())) if _AGAIN in schema.names else set()
    return Inferred([_unflagged(field) for field in schema if field.name not in (CORRUPT, _AGAIN)], large)


def _unflagged(field: StructField) -> StructField:
    def within(kind: DataType) -> DataType:
        if isinstance(kind, ArrayType):
            return ArrayType(within(kind.elementType))
        return StructType([_unflagged(each) for each in kind]) if isinstance(kind, StructType) else kind

    name, flagged, flag = field.name.rpartition("\0")
    if flagged and flag in _FLAGGED:
        return StructField(name, _FLAGGED[flag])
    return StructField(field.name, within(field.dataType))


def _not_numbers(kind: DataType, path: Path) -> Iterator[Path]:
    if isinstance(kind, StructType):
        for field in kind:
            if "\0" not in field.name:
                yield from _not_numbers(field.dataType, (*path, field.name.lower()))
    elif isinstance(kind, ArrayType):
        yield from _not_numbers(kind.elementType, path)
    elif not isinstance(kind, NumericType):
        yield path
