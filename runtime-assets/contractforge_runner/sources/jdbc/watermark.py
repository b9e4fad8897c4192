"""Comparing a column with stored values. Spark pushes each comparison down, in the database's own dialect."""

from math import ceil

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DateType, NumericType, StringType, StructField, TimestampNTZType, TimestampType

from ...engine.columns import column, literal, quoted
from ...errors import SourceError
from ...plan.jdbc import BoundPlan, WatermarkPlan

_SECONDS_IN_A_DAY = 86_400
_TIMES = (TimestampType, TimestampNTZType)


class Watermark:
    """Values travel as text, which keeps every digit and microsecond. "Beyond" is above, or below if it descends."""

    def __init__(self, rows: DataFrame, plan: WatermarkPlan | BoundPlan) -> None:
        field = _field(rows, plan["column"])
        self._rows = rows
        self._plan = plan
        self._type = field.dataType
        self.name = field.name
        self.column = column(field.name)
        self._step_back = self._lookback()

    def checked(self, text: str) -> str:
        """The text, if it is a value of the column's type. As NULL it would select no rows, silently."""
        if self._rows.sparkSession.sql(f"SELECT {self._value(text)} IS NULL").head()[0]:  # type: ignore[index]
            raise SourceError(
                f"The watermark bound '{text}' is not a {self._type.simpleString()}, as column '{self.name}' is. "
                "Correct it in source.incremental or extensions.aws.progress.start_after."
            )
        return text

    def beyond(self, text: str) -> Column:
        value = F.expr(self._value(text))
        return self.column < value if self._plan["descending"] else self.column > value

    def within(self, floor: str | None) -> Column:
        """The rows from `floor` on, and those with no watermark, which no bound would ever select."""
        if floor is None:
            return F.lit(True)
        value = F.expr(self._value(floor))
        return (self.column <= value if self._plan["descending"] else self.column >= value) | self.column.isNull()

    def advance(self, rows: DataFrame, value: str | None, floor: str | None) -> tuple[str | None, str | None]:
        """The furthest value, and where the next read starts. Neither ever moves back."""
        furthest, further = ("min", "least") if self._plan["descending"] else ("max", "greatest")
        reached = f"{further}({furthest}({quoted(self.name)}), {self._value(value)})"
        start = f"{further}(try_cast({reached}{self._step_back} AS {self._type.simpleString()}), {self._value(floor)})"
        [(new_value, new_floor)] = rows.selectExpr(f"string({reached})", f"string({start})").collect()
        return new_value, new_floor

    def _value(self, text: str | None) -> str:
        return f"try_cast({'NULL' if text is None else literal(text)} AS {self._type.simpleString()})"

    def _lookback(self) -> str:
        if "lookback" not in self._plan:
            return ""
        lookback = self._plan["lookback"]
        sign = "+" if self._plan["descending"] else "-"
        if "seconds" in lookback and isinstance(self._type, _TIMES):
            return f" {sign} INTERVAL {lookback['seconds']} SECONDS"
        if "seconds" in lookback and isinstance(self._type, DateType):
            return f" {sign} {ceil(lookback['seconds'] / _SECONDS_IN_A_DAY)}"
        if "amount" in lookback and isinstance(self._type, NumericType):
            return f" {sign} {lookback['amount']}BD"
        raise SourceError(
            f"extensions.aws.jdbc.lookback doesn't suit '{self.name}', a {self._type.simpleString()}. "
            "Give a number for a numeric column, and a duration such as '15 minutes' for a date or timestamp."
        )


def _field(rows: DataFrame, name: str) -> StructField:
    """Databases fold unquoted names, so any letter case will do where none matches exactly."""
    matches = [field for field in rows.schema if field.name.lower() == name.lower()]
    if not matches:
        raise SourceError(
            f"incremental.watermark_column '{name}' is not among the source's columns: {', '.join(rows.columns)}."
        )
    field = next((field for field in matches if field.name == name), matches[0])
    if not isinstance(field.dataType, (NumericType, DateType, StringType, *_TIMES)):
        raise SourceError(
            f"incremental.watermark_column '{name}' is a {field.dataType.simpleString()}. "
            "Choose a number, date, timestamp or text, or cast it to one in source.query."
        )
    return field
