"""Finds a CSV file's separator and header from the names that the contract or the table already has."""

import re
from collections.abc import Sequence, Set
from itertools import islice

from ...engine.columns import folded
from ...plan.formats import CsvDialect, CsvPlan

_LINES_SEARCHED = 20


class Dialect:
    def __init__(self, csv: CsvPlan, dialect: CsvDialect) -> None:
        self.separator = dialect["separator"]
        self._quote, self._escape = csv["quote"], csv["escape"]
        patterns = dialect["patterns"]
        self._record, self._field = re.compile(patterns["record"]), re.compile(patterns["field"])
        self._ignored = re.compile(patterns["ignored"])

    def records(self, text: str, complete: bool, count: int) -> list[str]:
        """The first records that are whole and hold something."""
        found = (match[0] for match in self._record.finditer(text) if complete or match.end() < len(text))
        return list(islice((record for record in found if not self.ignores(record)), count))

    def ignores(self, record: str) -> bool:
        return self._ignored.search(record) is not None

    def written(self, record: str) -> list[str]:
        return [match[1] for match in self._field.finditer(record)]

    def fields(self, record: str) -> list[str]:
        quote = self._quote
        return [
            field[1:-1].replace(self._escape + quote, quote).strip() if field[:1] == field[-1:] == quote else field
            for field in map(str.strip, self.written(record))
        ]


def find_header(text: str, dialects: Sequence[Dialect], skipped: int | None, known: Set[str]) -> tuple[int, int] | None:
    """The dialect and the number of lines to skip that give the most `known` columns. Of equals, the first wins."""
    start = skipped or 0
    lines = re.split(r"\r\n|[\r\n]", text, maxsplit=start + _LINES_SEARCHED)[start : start + _LINES_SEARCHED]
    filled = [index for index, line in enumerate(lines) if not dialects[0].ignores(line)]
    best, most = None, 0
    for index in filled if skipped is None else filled[:1]:
        for place, dialect in enumerate(dialects):
            fields = dialect.fields(lines[index])
            count, width = len(folded(fields) & known), len(fields)
            if index == filled[0] and count and sum(map(bool, fields)) > 1:
                return place, start
            if count <= most:
                continue
            if index == filled[0]:
                best, most = (place, start), count
            elif width > 1 and _are_titles(lines[:index], dialect, width, count):
                best, most = (place, index), count
    return best


def _are_titles(above: Sequence[str], dialect: Dialect, width: int, named: int) -> bool:
    """Lines that could be rows of the table, or its real header, must not be skipped."""
    if named > 1 and dialect.ignores(above[-1]):
        return True
    rows = [dialect.fields(line) for line in above if not dialect.ignores(line)]
    return all(len(fields) < width or sum(map(bool, fields)) == 1 for fields in rows)
