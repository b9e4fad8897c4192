"""Parquet files as rows, each read with its own schema."""

from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from ...engine.columns import quoted
from ...engine.jvm import java_class
from ...engine.projection import select
from ...engine.session_settings import configured
from .combine import Part, combine, named_part
from .data_file import DataFile
from .failures import check_distinct, damaged, reading_footer
from .nested import change_leaves
from .parquet_types import spark_schema
from .reading import Reading
from .scan import scan
from .store import Store, for_each, grouped

# A file ends with its footer's length and four letters.
_TAIL_BYTES = 8


@dataclass(frozen=True)
class _Layout:
    schema: str
    # Whether it has an encoding that Spark's quicker reader lacks.
    split: bool


def parquet_rows(reading: Reading) -> DataFrame:
    store = Store(reading.spark)
    thrift = java_class(reading.spark, "org.apache.parquet.format.Util")
    footers: dict[_Layout, Any] = {}

    def layout_of(file: DataFile) -> _Layout:
        with store.opened(file) as stream, reading_footer(file, "parquet"):
            stream.seek(max(0, file.size - _TAIL_BYTES))
            tail = stream.readLong().to_bytes(_TAIL_BYTES, "big", signed=True)
            if not tail.endswith(b"PAR1"):
                raise damaged(file, "parquet", "it doesn't end as a Parquet file does")
            stream.seek(file.size - _TAIL_BYTES - int.from_bytes(tail[:4], "little"))
            footer = thrift.readFileMetaData(store.buffered(stream))
        schema = footer.getSchema().toString()
        may_split = ("type:FLOAT" in schema or "type:DOUBLE" in schema) and footer.getRow_groupsSize()
        layout = _Layout(schema, bool(may_split) and "BYTE_STREAM_SPLIT" in footer.getRow_groups().get(0).toString())
        footers.setdefault(layout, footer)
        return layout

    groups = grouped(reading.files, for_each(reading.files, layout_of))
    return combine([_part(reading, files, layout, footers[layout]) for layout, files in groups], reading)


def _part(reading: Reading, files: list[DataFile], layout: _Layout, footer: Any) -> Part:
    columns = reading.columns
    schema, changes = spark_schema(
        reading.spark, footer, files[0], lambda name: columns.is_wanted(columns.name_of(name))
    )
    check_distinct(files[0], schema.names)
    rows = scan(reading.spark, "parquet", files, reading.plan["options"], schema)
    if layout.split:
        rows = _read_row_by_row(reading.spark, rows)
    remaining = iter(changes)
    values = [f"{change_leaves(quoted(f.name), f.dataType, remaining)} AS {quoted(f.name)}" for f in schema]
    return named_part(files[0], select(rows, values) if any(changes) else rows, columns)


def _read_row_by_row(spark: SparkSession, rows: DataFrame) -> DataFrame:
    """Spark picks its reader as it plans a query, so this one is planned now."""
    with configured(spark, {"spark.sql.parquet.enableVectorizedReader": "false"}):
        planned = rows._jdf.queryExecution().toRdd()
    return DataFrame(spark._jsparkSession.internalCreateDataFrame(planned, rows._jdf.schema(), False), spark)
