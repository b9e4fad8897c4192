"""Records that can't be parsed, and files that can't be read at all."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from pyspark.sql import Column
from pyspark.sql import functions as F

from ...engine.jvm import reason
from ...errors import SourceError
from ...plan.formats import FileFormatPlan
from ...plan.preparation import FAULTS
from .data_file import DataFile
from .scan import current_path

# Where Spark's parsers put a record that they reject.
CORRUPT = "__cf_corrupt"

_REFUSAL = re.compile(r"<<(\w+:/[^<>\s]*)>>(.*?)<</>>")
_DAMAGED = re.compile(
    r"is not a Parquet file|CANNOT_READ_FILE_FOOTER|Could not read footer|Malformed ORC|Not an Avro data file"
    r"|TextParsingException|FAILED_READ_FILE|Encountered error while reading file"
)


def refuse(complaint: str) -> Column:
    """Fails the job from inside a task. `explain` puts the file's name before the complaint."""
    return F.raise_error(F.concat(F.lit("<<"), F.input_file_name(), F.lit(f">>{complaint}<</>>")))


def not_encoded_as(encoding: str) -> str:
    return (
        f"holds bytes that are not {encoding}. Set source.options.encoding to the file's encoding, "
        "such as windows-1252 or ISO-8859-1, or save it as UTF-8."
    )


def faults(plan: FileFormatPlan, text: Column, *problems: tuple[Column, str]) -> Column:
    """The FAULTS column of records, given conditions and what each says is wrong. The first that holds is reported."""
    result = F.lit("")
    for condition, wrong in reversed(problems):
        if plan["failFast"]:
            fault = refuse(f"holds a record that {wrong}, and source.options.mode is FAILFAST.")
        else:
            file = F.substring_index(current_path(), "/", -1)
            told = F.concat(F.lit("This record of "), file, F.lit(f" {wrong}."))
            fault = F.to_json(
                F.struct(F.lit("malformed_record").alias("rule"), text.alias("text"), told.alias("reason"))
            )
        result = F.when(condition, fault).otherwise(result)
    return result.alias(FAULTS)


def explain(format_name: str, files: Sequence[DataFile], error: Exception) -> Exception | None:
    if isinstance(error, SourceError):
        return None
    text = str(error)
    if refusal := _REFUSAL.search(text):
        return SourceError(f"{_file_in(refusal[1], files) or unquote(refusal[1])} {refusal[2]}")
    if _DAMAGED.search(text) and (name := _file_in(text, files)):
        return SourceError(
            f"{name} can't be read as {format_name}. Replace it, or leave it out with source.options.pathGlobFilter. "
            f"Spark says: {reason(error)}"
        )
    return None


def _file_in(text: str, files: Sequence[DataFile]) -> str | None:
    """The name of the file whose path the text holds, plain or as a URI. One path may be the start of another."""
    both = "\n".join(line + unquote(line) for line in set(text.splitlines()) if ":/" in line)
    return max((file.name for file in files if file.uri.partition(":")[2].lstrip("/") in both), key=len, default=None)
