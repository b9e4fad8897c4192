"""XML files as rows, through Spark 4's own reader or the spark-xml package."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StringType, StructField, StructType

from ...engine.session_settings import configured
from ...errors import SourceError
from .data_file import DataFile
from .failures import CORRUPT, faults
from .heads import by_layout
from .inference import with_inferred_types
from .nested import leaves, with_leaves
from .reading import Reading
from .records import RecordTypes, values_of
from .scan import scan
from .text import TEXT, lines


def xml_rows(reading: Reading) -> DataFrame:
    spark, plan, files = reading.spark, reading.plan, reading.files
    # This also finds the files that are compressed without saying so.
    by_layout(reading, lambda _: None)
    # One reader hides bad bytes, and the other doesn't say which file holds them. Decoding every line does.
    lines(spark, files, plan["encoding"], {}).select(F.sum(F.octet_length(TEXT))).collect()
    # The readers' own inference drops leading zeros.
    options = {**plan["options"], "inferSchema": "false", "charset": plan["encoding"]}
    options.update(mode="PERMISSIVE", columnNameOfCorruptRecord=CORRUPT)
    with configured(spark, {"spark.sql.caseSensitive": "true"}):
        inferred = _load(spark, files, options, None).schema
        found = [field for field in inferred if field.name != CORRUPT]
        if not (found or "columns" in plan or (inferred.fields and reading.columns.expected(every_stored=True))):
            raise SourceError(f"{files[0].name} holds no <{options['rowtag']}> record. Check source.options.rowTag.")
        if found:
            reading.columns.check_belongs(files[0].name, [field.name for field in found])
        columns = [
            replace(column, kind=_as_text(column.kind), parsed=_as_text(column.parsed))
            for column in RecordTypes(reading, declared=_declared_shapes(reading)).columns(found)
        ]
        keys = [StructField(key, column.parsed) for column in columns for key in column.keys]
        parsed = {field.name: f"_{index}" for index, field in enumerate(keys)}
        records = _load(spark, files, options, StructType(keys).add(CORRUPT, "string")).toDF(*parsed.values(), CORRUPT)
    values, problems = values_of(reading, columns, parsed)
    malformed = (F.col(CORRUPT).isNotNull(), "is not well-formed XML of the columns' types")
    text = F.coalesce(CORRUPT, F.to_json(F.struct(*values)))
    return with_inferred_types(records.select(*values, faults(reading, text, malformed, *problems)), reading)


def _declared_shapes(reading: Reading) -> dict[str, DataType]:
    declared = [*reading.plan.get("columns", []), *reading.plan["hints"]]
    typed = reading.spark.range(0).selectExpr(*(f"CAST(NULL AS {each['type']})" for each in declared)).schema
    return {each["name"]: _as_text(field.dataType) for each, field in zip(declared, typed, strict=True)}


def _as_text(kind: DataType) -> DataType:
    return with_leaves(kind, (StringType() for _ in leaves(kind)))


def _load(
    spark: SparkSession, files: Sequence[DataFile], options: Mapping[str, str], schema: StructType | None
) -> DataFrame:
    if not spark.version.startswith("3."):
        return scan(spark, "xml", files, options, schema)
    reader = spark.read.format("xml").options(**options)
    # spark-xml takes one path, which Hadoop splits at commas and expands as a glob.
    pattern = {ord(character): f"\\{character}" for character in "\\*?[]{}"} | {ord(","): "?"}
    return (reader.schema(schema) if schema else reader).load(",".join(file.uri.translate(pattern) for file in files))
