"""The schema with which JSON records are parsed: declared, or inferred and then brought into line with the table."""

from collections.abc import Mapping, Set

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import (
    ArrayType,
    AtomicType,
    DataType,
    DoubleType,
    LongType,
    StringType,
    StructField,
    StructType,
)

from ...engine.jvm import java_class
from ...engine.session_settings import configured
from ...plan.formats import FileFormatPlan
from .failures import CORRUPT
from .names import Names


def declared_schema(spark: SparkSession, plan: FileFormatPlan) -> StructType:
    columns = plan["columns"]
    typed = spark.range(0).selectExpr(*(f"CAST(NULL AS {each['type']})" for each in columns)).schema
    return StructType([StructField(each["name"], field.dataType) for each, field in zip(columns, typed, strict=True)])


def record_schema(records: DataFrame, plan: FileFormatPlan, names: Names, spellings: Set[str]) -> StructType:
    if "columns" in plan:
        schema = declared_schema(records.sparkSession, plan)
        for spelling in sorted(spellings):
            schema.add(spelling, schema[names.spelling(spelling)].dataType)
        return schema
    inferred = _infer(records, plan["options"])
    # Backwards, so that of `ID` and `id` the lower-case spelling is met first.
    stored = {name: names.stored_type(names.spelling(name)) for name in reversed(inferred.names)}
    # A key that is always null is inferred as text. Telling it from real text takes a second pass, so only on a clash.
    valued = inferred
    if any(
        _fitted(each.dataType, each.dataType, stored[each.name]) != _fitted(each.dataType, None, stored[each.name])
        for each in inferred
    ):
        valued = _infer(records, {**plan["options"], "dropFieldIfAllNull": "true"})
    valued_types = _types(valued)
    return StructType(
        [
            StructField(
                field.name,
                StringType()
                if names.stays_text(field.name) and isinstance(field.dataType, AtomicType)
                else _fitted(field.dataType, valued_types.get(field.name), stored[field.name]),
            )
            for field in inferred
        ]
    )


def _infer(records: DataFrame, options: Mapping[str, str]) -> StructType:
    spark = records.sparkSession
    # PySpark takes only an RDD here, which would pass every record through Python.
    strings = getattr(records._jdf, "as")(java_class(spark, "org.apache.spark.sql.Encoders").STRING())
    reader = spark.read.options(**options, columnNameOfCorruptRecord=CORRUPT)
    # Otherwise Spark takes records whose keys differ in case for one shape, and then reads only one spelling.
    with configured(spark, {"spark.sql.caseSensitive": "true"}):
        schema = DataFrame(reader._jreader.json(strings), spark).schema
    return StructType([field for field in schema if field.name != CORRUPT])


def _fitted(inferred: DataType, valued: DataType | None, stored: DataType | None) -> DataType:
    """The table's type wherever the values fit it. `valued` is `inferred` less what only ever held null."""
    if stored is None:
        return inferred
    if valued is None and not isinstance(inferred, StructType | ArrayType):
        return stored
    if isinstance(inferred, ArrayType) and isinstance(stored, ArrayType):
        element = valued.elementType if isinstance(valued, ArrayType) else None
        return ArrayType(_fitted(inferred.elementType, element, stored.elementType))
    if isinstance(inferred, StructType) and isinstance(stored, StructType):
        found, with_values, kept = _types(inferred), _types(valued), _types(stored)
        fitted = {name: _fitted(kind, with_values.get(name), kept.get(name)) for name, kind in found.items()}
        # An object's keys are optional, so one that this batch lacks is no change of type.
        lowered = {name.lower() for name in found}
        absent = {name: kind for name, kind in kept.items() if name in found or name.lower() not in lowered}
        return StructType([StructField(name, kind) for name, kind in {**absent, **fitted}.items()])
    if isinstance(inferred, AtomicType) and stored == StringType():
        return stored
    return stored if inferred == LongType() and stored == DoubleType() else inferred


def _types(struct: DataType | None) -> dict[str, DataType]:
    return {field.name: field.dataType for field in struct} if isinstance(struct, StructType) else {}
