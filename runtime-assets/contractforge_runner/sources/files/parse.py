"""Turns files of one format into rows."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pyspark.sql import DataFrame

from ...plan.formats import FileFormatPlan
from ..reader import Batch, ReadContext
from .csv_rows import csv_rows
from .data_file import DataFile
from .failures import explain
from .json_rows import json_rows
from .text import text_rows
from .typed_rows import avro_rows, columnar_rows
from .xml_rows import xml_rows

_Parser = Callable[[FileFormatPlan, Sequence[DataFile], ReadContext], DataFrame | None]

_PARSERS: Mapping[str, _Parser] = {
    "csv": csv_rows,
    "json": json_rows,
    "text": text_rows,
    "parquet": columnar_rows,
    "orc": columnar_rows,
    "avro": avro_rows,
    "xml": xml_rows,
}


def parse_files(plan: FileFormatPlan, files: Sequence[DataFile], context: ReadContext) -> Batch:
    """The batch is `empty` when no file offers a column."""
    files = [file for file in files if file.size]
    options = {name: context.secrets.resolve(value) for name, value in plan["options"].items()}
    explained = partial(explain, plan["name"], files)
    try:
        rows = _PARSERS[plan["name"]]({**plan, "options": options}, files, context) if files else None
    except Exception as error:
        if cause := explained(error):
            raise cause from error
        raise
    metrics = {"files_read": len(files), "bytes_read": sum(file.size for file in files)}
    return Batch(rows, metrics=metrics, empty=rows is None, explain=explained)
