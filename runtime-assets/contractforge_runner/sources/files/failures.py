"""Records that can't be parsed, and files that can't be read at all."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import unquote

from pyspark.sql import Column
from pyspark.sql import functions as F

from ...engine.jvm import JAVA_ERRORS, reason
from ...errors import SourceError
from ...plan.preparation import FAULTS
from .data_file import DataFile
from .reading import Reading
from .scan import current_path

# Where Spark's parsers put a record that they reject.
CORRUPT = "__cf_corrupt"

# A placeholder's slash is no folder.
_LAST_PART = re.compile(r"(?:^|/)((?:\{\{[^{}]*\}\}|[^/])*+)$")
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


def faults(reading: Reading, text: Column, *problems: tuple[Column, str]) -> Column:
    """The FAULTS column of records, given conditions and what each says is wrong. The first that holds is reported."""
    if reading.plan["failFast"]:
        complaints = [
            (found, f"holds a record that {wrong}, and source.options.mode is FAILFAST.") for found, wrong in problems
        ]
        return F.coalesce(*(F.when(found, refuse(complaint)) for found, complaint in complaints), F.lit("")).alias(
            FAULTS
        )
    file = _file_name(reading)

    def fault(wrong: str) -> Column:
        told = F.concat(F.lit("This record of "), file, F.lit(f" {wrong}."))
        return F.to_json(F.struct(F.lit("malformed_record").alias("rule"), text.alias("text"), told.alias("reason")))

    return F.coalesce(*(F.when(found, fault(wrong)) for found, wrong in problems), F.lit("")).alias(FAULTS)


def _file_name(reading: Reading) -> Column:
    """The name of a row's file, as evidence may show it: not that of a copy, and without a secret."""
    actual = F.substring_index(current_path(), "/", -1)
    redact = reading.context.secrets.redact
    shown = {
        file.uri.rpartition("/")[2]: redact(_LAST_PART.findall(file.name.rstrip("/"))[0]) for file in reading.files
    }
    others = "\0".join(f"{name}\1{instead}" for name, instead in shown.items() if name != instead)
    return F.coalesce(F.str_to_map(F.lit(others), F.lit(r"\x00"), F.lit(r"\x01"))[actual], actual) if others else actual


def damaged(file: DataFile, format_name: str, why: str) -> SourceError:
    return SourceError(
        f"{file.name} can't be read as {format_name}: {why}. Replace it, or leave it out with "
        "source.options.pathGlobFilter."
    )


def check_distinct(file: DataFile, names: Sequence[str]) -> None:
    spelled: dict[str, str] = {}
    for name in names:
        if name.lower() in spelled:
            raise SourceError(
                f"{file.name} has the columns '{spelled[name.lower()]}' and '{name}', which a table can't tell apart. "
                "Rename one, or leave the file out with source.options.pathGlobFilter."
            )
        spelled[name.lower()] = name


@contextmanager
def reading_footer(file: DataFile, format_name: str) -> Iterator[None]:
    try:
        yield
    except JAVA_ERRORS as error:
        raise damaged(file, format_name, reason(error)) from error


def unreadable_type(file: DataFile, column: str, kind: str, instead: str, may_leave_out: bool = False) -> SourceError:
    leave_out = (
        "the column out of source.read.schema" if may_leave_out else "the file out with source.options.pathGlobFilter"
    )
    return SourceError(
        f"Column '{column}' of {file.name} is {kind}, which Spark can't read. Write it {instead}, or leave {leave_out}."
    )


def explain(format_name: str, files: Sequence[DataFile], error: Exception) -> Exception | None:
    if isinstance(error, SourceError):
        return None
    text = str(error)
    if refusal := _REFUSAL.search(text):
        file = _file_in(refusal[1], files)
        return SourceError(f"{file.name if file else unquote(refusal[1])} {refusal[2]}")
    if _DAMAGED.search(text) and (file := _file_in(text, files)):
        return damaged(file, format_name, reason(error))
    return None


def _file_in(text: str, files: Sequence[DataFile]) -> DataFile | None:
    """The file whose path the text holds, plain or as a URI. One path may be the start of another."""
    both = "\n".join(line + unquote(line) for line in set(text.splitlines()) if ":/" in line)
    named = (file for file in files if file.uri.partition(":")[2].lstrip("/") in both)
    return max(named, key=lambda file: len(file.uri), default=None)
