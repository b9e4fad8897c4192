"""Remembering how far an API's records have been loaded."""

from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation
from hashlib import blake2b
from typing import Any

from ...errors import SourceError
from ...plan.state import RestProgress
from ..http import exact_json
from .page import Page

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Watermark:
    """Passes each record once, whether the API's own test is `>` or `>=`.

    Progress is the highest value, as JSON text, with fingerprints of the records that carry it or carry none.
    """

    def __init__(self, column: str, progress: RestProgress | None) -> None:
        self._column = column
        self.previous = exact_json.loads(progress["value"]) if progress else None
        self.current = self.previous
        self._previous_rank = self._current_rank = None if self.previous is None else _rank(self.previous)
        self._loaded = Counter[str]([*progress["atValue"], *progress["withoutValue"]] if progress else ())
        self._at_value: list[str] = list(progress["atValue"]) if progress else []
        self._without_value: list[str] = list(progress["withoutValue"]) if progress else []
        self.skipped = 0

    def new_records(self, page: Page) -> list[dict[str, Any]]:
        if page.number == 1 and page.records and not any(self._holds_column(record) for record in page.records):
            raise SourceError(
                f"{page.place}: no record has the field '{self._column}'. Correct incremental.watermark_column."
            )
        fresh = [record for record in page.records if self._admit(record, page.place)]
        self.skipped += len(page.records) - len(fresh)
        return fresh

    def progress(self) -> RestProgress:
        return {"value": exact_json.dumps(self.current), "atValue": self._at_value, "withoutValue": self._without_value}

    def _admit(self, record: dict[str, Any], place: str) -> bool:
        value = self._value(record)
        if value is None:
            return self._first_sight(record, self._without_value)
        rank = _rank(value)
        if self._current_rank is not None and type(rank) is not type(self._current_rank):
            raise SourceError(
                f"{place}: '{self._column}' holds {value!r}, which can't be compared with {self.current!r}. "
                "Choose a field that is always a number or always an ISO 8601 time."
            )
        if self._previous_rank is not None and rank < self._previous_rank:
            return False
        if self._current_rank is None or rank > self._current_rank:
            self.current, self._current_rank, self._at_value = value, rank, []
        if rank == self._current_rank:
            return self._first_sight(record, self._at_value)
        return rank != self._previous_rank or self._first_sight(record, [])

    def _first_sight(self, record: dict[str, Any], remembered: list[str]) -> bool:
        fingerprint = blake2b(exact_json.dumps(_in_key_order(record)).encode(), digest_size=8).hexdigest()
        if self._loaded[fingerprint]:
            self._loaded[fingerprint] -= 1
            return False
        remembered.append(fingerprint)
        return True

    def _holds_column(self, record: dict[str, Any]) -> bool:
        return self._column in record or self._value(record) is not None

    def _value(self, record: dict[str, Any]) -> Any:
        value: Any = record
        for key in [self._column] if self._column in record else self._column.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return None if value == "" else value


def _rank(value: Any) -> Any:
    """Numbers and times compare by meaning, since as text "9" follows "10" and an offset reorders instants."""
    with suppress(InvalidOperation):
        number = Decimal(str(value))
        if number.is_finite():
            return number
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        return str(value)
    elapsed: timedelta = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH
    return elapsed


def _in_key_order(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _in_key_order(value[key]) for key in sorted(value)}
    return [_in_key_order(item) for item in value] if isinstance(value, list) else value
