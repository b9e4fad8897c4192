"""CSV files as rows, matched by the names in each file's own header."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...engine.projection import select
from ...plan.preparation import FAULTS
from .combine import Part, combine
from .csv_layout import CsvLayout, CsvLayouts
from .csv_parser import PARSERS_LINE_END, CsvParser
from .failures import CORRUPT, faults
from .heads import by_layout
from .inference import with_inferred_types
from .reading import Reading
from .text import TEXT


def csv_rows(reading: Reading) -> DataFrame | None:
    parts = []
    for layout, files in by_layout(reading, CsvLayouts(reading).of):
        parser = CsvParser(reading.spark, reading.plan, layout, reading.hasty)
        rows = _checked(reading, layout, parser, parser.parse(files))
        parts.append(Part(files[0], rows.toDF(*reading.columns.names_of(layout.names), FAULTS)))
    return with_inferred_types(combine(parts, reading), reading) if parts else None


def _checked(reading: Reading, layout: CsvLayout, parser: CsvParser, fields: DataFrame) -> DataFrame:
    named, unnamed = parser.positions[: len(layout.names)], parser.positions[len(layout.names) :]
    problems = [
        (parser.badly_quoted, "has a quote that is not closed, or text or spaces outside its quotes"),
        (F.col(TEXT).contains(PARSERS_LINE_END), "holds U+FFFF, which is no character"),
        (F.col(CORRUPT).isNotNull(), f"doesn't have {layout.width} fields"),
    ]
    if unnamed:
        problems.append((F.coalesce(*unnamed).isNotNull(), "has a value in a column without a name"))
    return select(fields.withColumn(FAULTS, faults(reading, F.col(TEXT), *problems)), [*named, FAULTS])
