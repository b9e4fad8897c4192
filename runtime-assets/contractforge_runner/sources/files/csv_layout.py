"""What the top of a CSV file says about its columns, and the usual reasons why it says nothing sensible."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from ...engine.columns import folded
from ...errors import SourceError
from .csv_header import Dialect, find_header
from .heads import Head, HeadTooShortError
from .reading import Reading

_SAMPLED_RECORDS = 10
_NAMES_SHOWN = 10
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}


@dataclass(frozen=True)
class CsvLayout:
    encoding: str
    # Its place among the plan's dialects.
    dialect: int
    # The number of lines above the header.
    skipped: int
    # The records above the data, as written.
    leading: tuple[str, ...]
    # Without the unnamed columns at the end, which spreadsheets leave.
    names: tuple[str, ...]
    # The number of fields in a record.
    width: int
    # Whether the spaces after a separator are no part of the value.
    padded: bool


class CsvLayouts:
    def __init__(self, reading: Reading) -> None:
        self._plan = reading.plan
        self._csv = reading.plan["csv"]
        self._columns = reading.columns
        self._dialects = [Dialect(self._csv, each) for each in self._csv["dialects"]]

    def of(self, head: Head) -> CsvLayout | None:
        text, encoding = head.decode(self._plan["encoding"])
        file, known = head.file.name, self._columns.known
        place, skipped = 0, self._csv.get("skipRows", 0)
        if self._csv["header"] and known:
            place, skipped = find_header(text, self._dialects, self._csv.get("skipRows"), known) or (place, skipped)
        dialect = self._dialects[place]
        *titles, body = re.split(r"\r\n|[\r\n]", text, maxsplit=skipped) if skipped else [text]
        records = dialect.records(body, head.complete, _SAMPLED_RECORDS)
        if len(titles) < skipped or not records:
            if head.complete:
                return None
            raise HeadTooShortError(f"{file} has no whole record in its first {len(head.data)} bytes.")
        first, *below = map(dialect.fields, records)
        if len(first) == 1:
            self._check_separator(file, records)
        if not self._csv["header"]:
            declared = tuple(column["name"] for column in self._plan.get("columns", []))
            names = declared or tuple(f"_c{index}" for index in range(len(first)))
            width = _width(len(names), len(names), [first, *below])
            return CsvLayout(encoding, place, skipped, tuple(titles), names, width, self._csv.get("padded", False))
        if folded(first).isdisjoint(known):
            self._check_title_and_separator(file, records, dialect)
        self._check_header(file, first, below)
        names = tuple(name or f"_c{index}" for index, name in enumerate(_without_blank_end(first)))
        self._check_is_header(head, names)
        width, padded = _width(len(first), len(names), below), self._is_padded(records, dialect)
        return CsvLayout(encoding, place, skipped, (*titles, records[0]), names, width, padded)

    def _is_padded(self, records: Sequence[str], dialect: Dialect) -> bool:
        """Unless the contract says: when a space follows each separator, in the header and below it alike."""
        if "padded" in self._csv:
            return bool(self._csv["padded"])
        later = (field for record in records for field in dialect.written(record)[1:])
        spaced = f"{dialect.separator} " in records[0]
        return spaced and all(field[:1] in (" ", "", self._csv["quote"]) for field in later)

    def _check_is_header(self, head: Head, names: Sequence[str]) -> None:
        """A later step would list the columns that it found, and these may be someone's data."""
        given = folded([*(name for name, _ in head.file.folders), *(hint["name"] for hint in self._plan["hints"])])
        needs, found = [name for name in self._plan["needs"] if name.lower() not in given], folded(names)
        if not needs or self._columns.has_table or not found.isdisjoint(self._columns.known):
            return
        if "columns" in self._plan or not any(get_close_matches(name.lower(), found, cutoff=0.8) for name in needs):
            raise SourceError(
                f"The first line of {head.file.name} has none of the columns that the contract names: "
                f"{', '.join(needs[:_NAMES_SHOWN])}. Correct those names. If the file has no header, set "
                "source.options.header to false, and name its columns in source.read.schema."
            )

    def _check_separator(self, file: str, records: Sequence[str]) -> None:
        bare = _unquoted(records[0])
        for separator, called in _SEPARATORS.items():
            in_every_record = all(separator in record for record in records)
            if separator in bare and (self._csv["header"] or (len(records) > 1 and in_every_record)):
                raise SourceError(
                    f"{file} reads as a single column, and its first line holds {called}. "
                    f"If they are the separator (delimiter), set source.options.sep to {json.dumps(separator)}. "
                    "If that line is not the header, set source.options.skipRows to the number of lines above it."
                )

    def _check_title_and_separator(self, file: str, records: Sequence[str], dialect: Dialect) -> None:
        """Each hides the other: a title holds no separator, and the lines below it look no wider."""
        for separator, called in _SEPARATORS.items():
            if separator == dialect.separator or separator in records[0]:
                continue
            divided = [record for record in records if separator in _unquoted(record)]
            if len(divided) >= max(2, len(records) / 2) and len(dialect.fields(divided[0])) == 1:
                raise SourceError(
                    f"The first line of {file} looks like a title, and the lines below it hold {called}. If so, set "
                    f"source.options.sep to {json.dumps(separator)}, and source.options.skipRows to the number of "
                    "lines above the header. If it is the header, list its column in quality_rules.required_columns."
                )

    def _check_header(self, file: str, names: Sequence[str], below: Sequence[Sequence[str]]) -> None:
        if _is_title(names, below):
            raise SourceError(
                f"The first line of {file} names {sum(map(bool, names))} column(s), and the lines below it have more. "
                "If it is a title, set source.options.skipRows to the number of lines above the header."
            )
        places: dict[str, int] = {}
        for place, name in enumerate(names, 1):
            if name and (earlier := places.setdefault(name.lower(), place)) != place:
                raise SourceError(
                    f"The header of {file} gives columns {earlier} and {place} the same name. Rename one, or name the "
                    "columns in source.read.schema, with source.options.header false and source.options.skipRows 1."
                )


def _width(written: int, named: int, rows: Sequence[Sequence[str]]) -> int:
    """Some tools end each line of data with a separator and not the header, and some the reverse.

    This only decides which records are malformed: no value moves, and one in the unnamed column is a fault.
    """
    if any(len(fields) == written and (written > named or fields[-1]) for fields in rows):
        return written
    for width in (written + 1, named):
        if sum(len(fields) == width and not any(fields[named:]) for fields in rows) > len(rows) / 2:
            return width
    return written


def _is_title(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """A few rows that are too wide are malformed records. When nearly all are, it is the header that is wrong."""
    named = len(_without_blank_end(first))
    wider = sum(any(fields[named:]) for fields in below)
    if named == 1:
        return wider > len(below) / 2
    # Group names have gaps, and below them stands a row of words. An unnamed first column is only an index.
    if not all(first[1:]) and below and len(below[0]) == len(first) and all(name[:1].isalpha() for name in below[0]):
        return True
    return wider >= 3 and not any(len(fields) == len(first) and not any(fields[named:]) for fields in below)


def _unquoted(record: str) -> str:
    return re.sub(r'"[^"]*"', "", record)


def _without_blank_end(fields: Sequence[str]) -> Sequence[str]:
    return fields[: max((index + 1 for index, name in enumerate(fields) if name), default=0)]
