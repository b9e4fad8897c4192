"""XML files as rows, through Spark 4's own reader or the spark-xml package."""

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from ...engine.columns import column
from ...errors import SourceError
from ...plan.formats import FileFormatPlan
from ..reader import ReadContext
from .data_file import DataFile
from .failures import CORRUPT, faults
from .inference import with_inferred_types
from .json_schema import declared_schema
from .names import Names
from .scan import scan
from .text import TEXT, lines


def xml_rows(plan: FileFormatPlan, files: Sequence[DataFile], context: ReadContext) -> DataFrame:
    spark = context.spark
    # One reader hides bad bytes, and the other doesn't say which file holds them. Decoding every line does.
    lines(spark, files, plan["encoding"], {}).select(F.sum(F.octet_length(TEXT))).collect()
    # The readers' own inference drops leading zeros.
    options = {**plan["options"], "inferSchema": "false", "charset": plan["encoding"]}
    options.update(mode="PERMISSIVE", columnNameOfCorruptRecord=CORRUPT)
    schema = declared_schema(spark, plan) if "columns" in plan else _load(spark, files, options, None).schema
    fields = [field for field in schema if field.name != CORRUPT]
    if not fields:
        raise SourceError(f"{files[0].name} holds no <{options['rowtag']}> record. Check source.options.rowTag.")
    names = Names(plan, context.target_types)
    values = [column(field.name).alias(names.spelling(field.name)) for field in fields]
    records = _load(spark, files, options, StructType(fields).add(CORRUPT, "string"))
    malformed = (F.col(CORRUPT).isNotNull(), "is not well-formed XML of the columns' types")
    rows = records.select(*values, faults(plan, F.col(CORRUPT), malformed))
    return with_inferred_types(rows, plan, names)


def _load(
    spark: SparkSession, files: Sequence[DataFile], options: Mapping[str, str], schema: StructType | None
) -> DataFrame:
    if not spark.version.startswith("3."):
        return scan(spark, "xml", files, options, schema)
    reader = spark.read.format("xml").options(**options)
    # spark-xml takes one path, which Hadoop splits at commas and expands as a glob.
    pattern = {ord(character): f"\\{character}" for character in "\\*?[]{}"} | {ord(","): "?"}
    return (reader.schema(schema) if schema else reader).load(",".join(file.uri.translate(pattern) for file in files))
