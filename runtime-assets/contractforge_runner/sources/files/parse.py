"""Turns files of one format into rows."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pyspark.sql import DataFrame

from ...engine.explaining import explaining
from ...plan.formats import FileFormatPlan
from ..reader import Batch, ReadContext
from .avro_rows import avro_rows
from .columns import SourceColumns
from .csv_rows import csv_rows
from .data_file import DataFile
from .delivery import with_delivery
from .failures import explain
from .json_rows import json_rows
from .orc_rows import orc_rows
from .parquet_rows import parquet_rows
from .reading import Reading
from .text import text_rows
from .xml_rows import xml_rows

_PARSERS: Mapping[str, Callable[[Reading], DataFrame | None]] = {
    "csv": csv_rows,
    "json": json_rows,
    "text": text_rows,
    "parquet": parquet_rows,
    "orc": orc_rows,
    "avro": avro_rows,
    "xml": xml_rows,
}


def parse_files(plan: FileFormatPlan, files: Sequence[DataFile], context: ReadContext, hasty: bool = False) -> Batch:
    """`files` are in the order of their delivery. The batch is `empty` when none of them offers a column."""
    options = {name: context.secrets.resolve(value) for name, value in plan["options"].items()}
    columns = SourceColumns(plan, context)
    reading = Reading({**plan, "options": options}, [file for file in files if file.size], columns, context, hasty)
    explained = partial(explain, plan["name"], reading.files)
    with explaining(explained):
        rows = _PARSERS[plan["name"]](reading) if reading.files else None
    if rows is not None and context.ordered:
        rows = with_delivery(rows, reading.files)
    metrics = {"files_read": len(reading.files), "bytes_read": sum(file.size for file in reading.files)}
    fields = None if rows is None else columns.stored()
    return Batch(rows, metrics=metrics, empty=rows is None, explain=explained, fields=fields)
