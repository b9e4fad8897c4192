"""What a format's parser is given."""

from dataclasses import dataclass

from pyspark.sql import SparkSession

from ...plan.formats import FileFormatPlan
from ..reader import ReadContext
from .columns import SourceColumns
from .data_file import DataFile


@dataclass(frozen=True)
class Reading:
    plan: FileFormatPlan
    # Oldest first. A file that Spark can't read where it lies is replaced here by its copy.
    files: list[DataFile]
    columns: SourceColumns
    context: ReadContext
    # As in `ReadContext`, for files that can be read again without asking anyone for them.
    hasty: bool

    @property
    def spark(self) -> SparkSession:
        return self.context.spark
