"""What the top of a CSV file says about its columns, and the usual reasons why it says nothing sensible."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from ...engine.columns import folded
from ...errors import SourceError
from ...plan.formats import FileFormatPlan
from .heads import Head, HeadTooShortError

_SAMPLED_RECORDS = 10
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}


@dataclass(frozen=True)
class CsvLayout:
    encoding: str
    # The records above the data, as written.
    leading: tuple[str, ...]
    # Without the unnamed columns at the end, which spreadsheets leave.
    names: tuple[str, ...]
    # The number of fields in a record.
    width: int
    # Whether the spaces after a separator are no part of the value.
    padded: bool


class CsvLayouts:
    def __init__(self, plan: FileFormatPlan) -> None:
        self._plan = plan
        self._csv = plan["csv"]
        patterns = self._csv["patterns"]
        self._record, self._field = re.compile(patterns["record"]), re.compile(patterns["field"])
        self._ignored = re.compile(patterns["ignored"])

    def of(self, head: Head) -> CsvLayout | None:
        text, encoding = head.decode(self._plan["encoding"])
        skipped = self._csv["skipRows"]
        *titles, body = re.split(r"\r\n|[\r\n]", text, maxsplit=skipped) if skipped else [text]
        found = (match[0] for match in self._record.finditer(body) if head.complete or match.end() < len(body))
        records = list(islice((record for record in found if not self._ignored.search(record)), _SAMPLED_RECORDS))
        if len(titles) < skipped or not records:
            if head.complete:
                return None
            raise HeadTooShortError(f"{head.file.name} has no whole record in its first {len(head.data)} bytes.")
        first = self._fields(records[0])
        if len(first) == 1:
            self._check_separator(head.file.name, records)
        if not self._csv["header"]:
            declared = tuple(column["name"] for column in self._plan.get("columns", []))
            names = declared or tuple(f"_c{index}" for index in range(len(first)))
            return CsvLayout(encoding, tuple(titles), names, len(names), self._csv.get("padded", False))
        if not folded(first) & folded(self._plan["names"]):
            self._check_title_and_separator(head.file.name, records)
        self._check_header(head.file.name, first, records[1:])
        names = tuple(name or f"_c{index}" for index, name in enumerate(_without_blank_end(first)))
        return CsvLayout(encoding, (*titles, records[0]), names, len(first), self._is_padded(records))

    def _is_padded(self, records: Sequence[str]) -> bool:
        """Unless the contract says: when a space follows each separator, in the header and below it alike."""
        if "padded" in self._csv:
            return bool(self._csv["padded"])
        quote = self._csv["quote"]
        later = (match[1] for record in records for match in islice(self._field.finditer(record), 1, None))
        spaced = f"{self._csv['separator']} " in records[0]
        return spaced and all(field[:1] in (" ", "", quote) for field in later)

    def _fields(self, record: str) -> list[str]:
        quote, escape = self._csv["quote"], self._csv["escape"]
        fields = [match[1].strip() for match in self._field.finditer(record)]
        return [
            field[1:-1].replace(escape + quote, quote).strip() if field[:1] == field[-1:] == quote else field
            for field in fields
        ]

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

    def _check_title_and_separator(self, file: str, records: Sequence[str]) -> None:
        """Each hides the other: a title holds no separator, and the lines below it look no wider."""
        for separator, called in _SEPARATORS.items():
            if separator == self._csv["separator"] or separator in records[0]:
                continue
            divided = [record for record in records if separator in _unquoted(record)]
            if len(divided) >= max(2, len(records) / 2) and len(self._fields(divided[0])) == 1:
                raise SourceError(
                    f"The first line of {file} looks like a title, and the lines below it hold {called}. If so, set "
                    f"source.options.sep to {json.dumps(separator)}, and source.options.skipRows to the number of "
                    "lines above the header. If it is the header, list its column in quality_rules.required_columns."
                )

    def _check_header(self, file: str, names: Sequence[str], below: Sequence[str]) -> None:
        if _is_title(names, [self._fields(record) for record in below]):
            raise SourceError(
                f"The first line of {file} names {sum(map(bool, names))} column(s), and the lines below it have more. "
                "If it is a title, set source.options.skipRows to the number of lines above the header."
            )
        repeated = [name for name, count in Counter(name.lower() for name in names if name).items() if count > 1]
        if repeated:
            raise SourceError(
                f"The header of {file} names the column '{repeated[0]}' more than once. Rename one, or name the "
                "columns in source.read.schema, with source.options.header false and source.options.skipRows 1."
            )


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
