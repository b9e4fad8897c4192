"""CSV files as rows, matched by the names in each file's own header."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ...plan.formats import FileFormatPlan
from ...plan.preparation import FAULTS
from ..reader import ReadContext
from .csv_layout import CsvLayout, CsvLayouts
from .csv_parser import CsvParser
from .data_file import DataFile
from .failures import CORRUPT, faults
from .heads import by_layout
from .inference import with_inferred_types
from .names import Names, declared_only
from .scan import union
from .text import TEXT


def csv_rows(plan: FileFormatPlan, files: Sequence[DataFile], context: ReadContext) -> DataFrame | None:
    groups = by_layout(context.spark, files, CsvLayouts(plan).of)
    if not groups:
        return None
    names = Names(plan, context.target_types)
    spelled = {layout: [names.spelling(name) for name in layout.names] for layout in groups}
    names.check_files_agree({group[0].name: spelled[layout] for layout, group in groups.items()})
    frames = []
    for layout, group in groups.items():
        parser = CsvParser(context.spark, plan, layout)
        frames.append(_checked(plan, layout, parser, parser.parse(group)).toDF(*spelled[layout], FAULTS))
    return with_inferred_types(declared_only(union(frames), plan, FAULTS), plan, names)


def _checked(plan: FileFormatPlan, layout: CsvLayout, parser: CsvParser, fields: DataFrame) -> DataFrame:
    named, unnamed = parser.positions[: len(layout.names)], parser.positions[len(layout.names) :]
    problems = [
        (parser.badly_quoted, "has a quote that is not closed, or text or spaces outside its quotes"),
        (F.col(CORRUPT).isNotNull(), f"doesn't have {layout.width} fields"),
    ]
    if unnamed:
        problems.append((F.coalesce(*unnamed).isNotNull(), "has a value in a column without a name"))
    return fields.select(*named, faults(plan, F.col(TEXT), *problems))
