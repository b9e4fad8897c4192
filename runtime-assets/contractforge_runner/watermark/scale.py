"""How the values of a watermark compare. Stored values are text, which keeps every digit and microsecond."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from ..engine.columns import literal
from ..engine.text_order import kind_of, order_key
from ..errors import SourceError
from ..plan.watermark import WatermarkPlan

_SECONDS_IN_A_DAY = 86_400
_TIMES = ("date", "timestamp", "timestamp_ntz")
_NUMBERS = ("tinyint", "smallint", "int", "bigint", "float", "double", "decimal")


def literals(texts: Sequence[str]) -> list[str]:
    return [literal(text) for text in texts]


@dataclass(frozen=True)
class Scale:
    """A mark is SQL for the values of the watermark's columns, or of the first few. "Beyond" is above, or below if the
    watermark descends."""

    plan: WatermarkPlan
    types: Sequence[str]
    # For each column of undeclared text, whether it holds a 'number', a 'time' or 'text'. None until that is known.
    orders: Sequence[str | None]

    @property
    def undeclared(self) -> list[int]:
        """The places of the columns whose order depends on what they hold."""
        columns = zip(self.plan["columns"], self.types, strict=True)
        return [
            n for n, (name, kind) in enumerate(columns) if kind == "string" and name.lower() not in self.plan["text"]
        ]

    def parse(self, texts: Sequence[str]) -> list[str]:
        """The mark that these texts, given as SQL, stand for."""
        return [f"try_cast({text} AS {kind})" for text, kind in zip(texts, self.types, strict=False)]

    def stored(self, texts: Sequence[str]) -> list[str]:
        return self.parse(literals(texts))

    def keys(self, mark: Sequence[str]) -> list[str]:
        """Text of another kind than its column's has no key, as NULL has none."""
        return [
            f"CASE WHEN {kind_of(part)} = '{order}' THEN {order_key(part, 'true')} END"
            if order in ("number", "time")
            else part
            for part, order in zip(mark, self.orders, strict=False)
        ]

    def known(self, mark: Sequence[str]) -> str:
        return f"({' AND '.join(f'({key}) IS NOT NULL' for key in self.keys(mark))})"

    def rank(self, mark: Sequence[str]) -> str:
        keys = self.keys(mark)
        return keys[0] if len(keys) == 1 else f"struct({', '.join(f'{k} AS c{n}' for n, k in enumerate(keys))})"

    def beyond(self, mark: Sequence[str], other: Sequence[str]) -> str:
        """False if either is unknown. A shorter mark is compared with as many columns of the longer."""
        size = min(len(mark), len(other))
        mark, other = mark[:size], other[:size]
        sign = "<" if self.plan["descending"] else ">"
        return f"({self.known(mark)} AND {self.known(other)} AND {self.rank(mark)} {sign} {self.rank(other)})"

    def future(self, mark: Sequence[str], days: int = 0) -> str:
        if self.plan["descending"] or not self._is_time:
            return "false"
        return f"coalesce(try_cast({mark[0]} AS TIMESTAMP) > current_timestamp() + INTERVAL {days} DAYS, false)"

    def stepped_back(self, mark: Sequence[str]) -> str | None:
        """The first column less the lookback, as text. None if there is no lookback."""
        lookback, kind, first = self.plan.get("lookback"), self.types[0], mark[0]
        sign = "+" if self.plan["descending"] else "-"
        if lookback is None:
            return None
        if "seconds" in lookback and self._is_time:
            seconds = lookback["seconds"]
            if kind == "date":
                return f"string({first} {sign} {ceil(seconds / _SECONDS_IN_A_DAY)})"
            return f"string(try_cast({first} AS TIMESTAMP) {sign} INTERVAL {seconds} SECONDS)"
        if "amount" in lookback and kind.startswith(_NUMBERS):
            return f"string(try_cast({first} {sign} {lookback['amount']}BD AS {kind}))"
        if "amount" in lookback and self.orders[0] == "number":
            return f"string(try_cast({first} AS DECIMAL(38,6)) {sign} {lookback['amount']}BD)"
        if "isDefault" in lookback or (0 in self.undeclared and self.orders[0] is None):
            return None
        raise SourceError(
            f"The lookback doesn't suit '{self.plan['columns'][0]}', a {kind}. "
            "Give a number for a numeric column, and a duration such as '15 minutes' for a date or timestamp."
        )

    def at_source(self, column: str, start: str) -> str | None:
        """A plain comparison, which a source can apply, that no value from `start` on fails. None if there is none."""
        [value], order = self.stored([start]), self.orders[0]
        if 0 not in self.undeclared or order == "text" or (order == "number" and _is_padded(start)):
            return f"{column} {'<=' if self.plan['descending'] else '>='} {value}"
        if order == "time" and not self.plan["descending"]:
            # ISO text starts with its date, which no offset puts more than a day from the date in UTC.
            return f"{column} >= string(date(try_cast({value} AS TIMESTAMP)) - 1)"
        return None

    @property
    def _is_time(self) -> bool:
        return self.types[0] in _TIMES or self.orders[0] == "time"


def _is_padded(number: str) -> bool:
    return len(number) > 1 and number.isdigit() and number.startswith("0")
