"""Parses CSV files of one layout.

Spark's own reader hides bad bytes, lets an unclosed quote swallow the records after it, and can't both split a file
between tasks and allow quoted line breaks. So files are cut into records first: large ones at each line's end, as long
as no line leaves a quote open.
"""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StringType, StructField, StructType

from ...engine.haste import SURPRISE
from ...errors import SourceError
from ...plan.formats import FileFormatPlan
from .csv_layout import CsvLayout
from .data_file import DataFile
from .failures import CORRUPT
from .scan import scan, union
from .store import Store
from .text import TEXT, documents, is_wide, lines

# Up to here, cutting a file into records costs less than opening it twice.
SMALL_BYTES = 1 << 20
# Past this, a file with quoted line breaks is streamed instead of being held in memory.
WHOLE_BYTES = 64 << 20
# `from_csv` would end a record here, and take the rest of it for the next one.
PARSERS_LINE_END = "\uffff"


class CsvParser:
    def __init__(self, spark: SparkSession, plan: FileFormatPlan, layout: CsvLayout, hasty: bool) -> None:
        self._hasty = hasty
        self._spark = spark
        self._plan = plan
        self._csv = plan["csv"]
        self._layout = layout
        dialect = self._csv["dialects"][layout.dialect]
        self._separator, self._patterns = dialect["separator"], dialect["patterns"]
        self.positions = [f"_{index}" for index in range(layout.width)]
        self._schema = StructType([StructField(name, StringType()) for name in [*self.positions, CORRUPT]])
        self._options = {
            **plan["options"],
            "sep": self._separator.replace("\\", "\\\\"),
            "ignoreLeadingWhiteSpace": str(layout.padded),
            "mode": "PERMISSIVE",
            "columnNameOfCorruptRecord": CORRUPT,
        }

    @property
    def badly_quoted(self) -> Column:
        pattern = self._patterns["wellFormedPadded" if self._layout.padded else "wellFormed"]
        return F.col(TEXT).contains(self._csv["quote"]) & ~F.col(TEXT).rlike(pattern)

    def parse(self, files: Sequence[DataFile]) -> DataFrame:
        """Each record's fields by position, CORRUPT if it has too many or too few, and its TEXT if it may be bad."""
        if self._plan.get("multiLine") is False or "linesep" in self._options:
            return self._from_records(self._lines(files))
        if is_wide(self._layout.encoding):
            return self._whole(files)
        small = [file for file in files if file.text_size <= SMALL_BYTES]
        large = [file for file in files if file.text_size > SMALL_BYTES]
        return union([*([self._whole(small)] if small else []), *(self._large(large) if large else [])])

    def _large(self, files: Sequence[DataFile]) -> list[DataFrame]:
        found = self._lines(files)
        if self._hasty:
            return [self._from_records(found, F.when(self.badly_quoted, F.expr(SURPRISE)).otherwise(F.col(TEXT)))]
        if found.where(self.badly_quoted).isEmpty():
            return [self._from_records(found)]
        streamed = Store(self._spark).larger_than(files, WHOLE_BYTES)
        held = [file for file in files if file not in streamed]
        return [*([self._whole(held)] if held else []), *([self._streamed(streamed)] if streamed else [])]

    def _whole(self, files: Sequence[DataFile]) -> DataFrame:
        whole = documents(self._spark, files, self._layout.encoding, self._plan["options"])
        records = F.regexp_extract_all(TEXT, F.lit(self._patterns["record"]), 0)
        return self._from_records(whole.select(F.explode(records).alias(TEXT)))

    def _streamed(self, files: Sequence[DataFile]) -> DataFrame:
        large = f"{', '.join(file.name for file in files[:3])}: over {WHOLE_BYTES >> 20} MB with quoted line breaks"
        if self._layout.skipped:
            raise SourceError(
                f"{large}, so no line above its header can be skipped. Remove the title, or split the file."
            )
        quotes = F.sum(F.length(F.regexp_replace(TEXT, self._patterns["notQuote"], ""))).alias("quotes")
        if not self._lines(files).groupBy(F.input_file_name()).agg(quotes).where("quotes % 2 = 1").isEmpty():
            raise SourceError(
                f"{large}, and a quote is never closed. Repair the file, or set source.options.multiLine to false to "
                "quarantine each line that leaves a quote open."
            )
        options = {**self._options, "header": str(self._csv["header"]), "encoding": self._layout.encoding}
        options |= {"multiLine": "true", "unescapedQuoteHandling": "RAISE_ERROR"}
        fields = scan(self._spark, "csv", files, options, self._schema)
        return fields.withColumn(TEXT, F.regexp_replace(CORRUPT, r"\A[\r\n]+|[\r\n]+\z", ""))

    def _from_records(self, records: DataFrame, text: Column | str = TEXT) -> DataFrame:
        fields = F.from_csv(F.replace(text, F.lit(PARSERS_LINE_END)), self._schema.simpleString(), self._options)
        # Behind a generator, a later filter can't make Spark parse each record twice.
        return records.where(~self._no_data()).select(TEXT, F.inline(F.array(fields)))

    def _lines(self, files: Sequence[DataFile]) -> DataFrame:
        return lines(self._spark, files, self._layout.encoding, self._plan["options"])

    def _no_data(self) -> Column:
        text, first = F.col(TEXT), F.ascii(TEXT)
        marks = [ord(mark[0]) for mark in (self._separator, self._options.get("comment")) if mark]
        # The first character spares nearly every record the regular expression.
        ignored = ((first <= ord(" ")) | first.isin(marks)) & text.rlike(self._patterns["ignored"])
        return ignored | text.isin(*self._layout.leading)
