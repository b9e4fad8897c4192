"""`watermark_columns`: only rows beyond the greatest value loaded so far."""

import json
from collections.abc import Sequence

from pyspark.sql import DataFrame

from ..engine.columns import literal, quoted, require
from ..errors import StateError
from ..plan.state import WatermarkState

# A working column: the watermark's columns as one struct, or NULL if any of them is.
MARK = "__cf_mark"

_MOST_REJECTED = 10_000


class Watermark:
    """The stored form has each value as text.

    Only written rows move `loaded`, so that one quarantined row dated 2099 can't shut out all later ones. The values of
    quarantined rows beyond it are listed in `rejected`, so that those rows are quarantined once.
    """

    def __init__(self, columns: Sequence[str], stored: WatermarkState | None, start_after: str | None) -> None:
        if stored and stored["columns"] != list(columns):
            raise StateError(
                f"watermark_columns: progress is stored for {', '.join(stored['columns'])}. To follow other columns, "
                "set a new extensions.aws.progress.generation, and start_after to where they should begin."
            )
        start = [each.strip() for each in start_after.split("|")] if start_after else None
        self.stored: WatermarkState = stored or {"columns": list(columns), "types": [], "loaded": start, "rejected": []}
        self._columns = [quoted(name) for name in columns]
        self._types: list[str] = []

    def unseen(self, rows: DataFrame) -> DataFrame:
        """Rows with a NULL watermark stay: the plan's guard has them quarantined, or fails the run."""
        require(rows, self.stored["columns"], "watermark_columns")
        self._types = [field.dataType.simpleString() for field in rows.selectExpr(*self._columns).schema]
        unknown = " OR ".join(f"{name} IS NULL" for name in self._columns)
        rows = rows.selectExpr("*", f"CASE WHEN NOT ({unknown}) THEN {self._tuple(self._columns)} END AS {MARK}")
        if loaded := self.stored["loaded"]:
            values = self._values(loaded)
            if rows.sparkSession.sql(f"SELECT {' OR '.join(f'{v} IS NULL' for v in values)}").collect()[0][0]:
                raise StateError(f"watermark_columns: '{'|'.join(loaded)}' is no value of {', '.join(self._types)}.")
            # The test on the first column alone is one that the source can apply.
            rows = rows.where(f"{unknown} OR {self._columns[0]} >= {values[0]}")
            rows = rows.where(f"{MARK} IS NULL OR {MARK} > {self._tuple(values)}")
        if self.stored["rejected"]:
            seen = ", ".join(self._tuple(self._values(each)) for each in self.stored["rejected"])
            rows = rows.where(f"{MARK} IS NULL OR {MARK} NOT IN ({seen})")
        return rows

    def after(self, written: DataFrame, rejected: DataFrame | None) -> WatermarkState:
        """The stored form once these rows are committed."""
        greatest = self._texts(written.selectExpr(f"max({MARK}) AS {MARK}"))
        loaded = greatest[0] if greatest else self.stored["loaded"]
        marks = rejected.select(MARK) if rejected is not None else None
        if earlier := self.stored["rejected"]:
            listed = ", ".join(self._tuple(self._values(each)) for each in earlier)
            carried = written.sparkSession.sql(f"SELECT explode(array({listed})) AS {MARK}")
            marks = carried if marks is None else marks.union(carried)
        beyond: list[list[str]] = []
        if marks is not None:
            marks = marks.where(f"{MARK} > {self._tuple(self._values(loaded))}" if loaded else f"{MARK} IS NOT NULL")
            beyond = self._texts(marks.distinct().orderBy(marks[MARK].desc()).limit(_MOST_REJECTED + 1))
        if len(beyond) > _MOST_REJECTED:
            loaded = beyond.pop()
        return {"columns": self.stored["columns"], "types": self._types, "loaded": loaded, "rejected": beyond}

    def _texts(self, marks: DataFrame) -> list[list[str]]:
        parts = [f"CAST({MARK}.c{index} AS STRING)" for index in range(len(self._columns))]
        return [list(row) for row in marks.selectExpr(*parts).collect() if row[0] is not None]

    def _values(self, texts: Sequence[str]) -> list[str]:
        return [f"try_cast({literal(text)} AS {kind})" for text, kind in zip(texts, self._types, strict=True)]

    @staticmethod
    def _tuple(values: Sequence[str]) -> str:
        return f"struct({', '.join(f'{value} AS c{index}' for index, value in enumerate(values))})"


def describe(stored: WatermarkState | None) -> str | None:
    """A stored watermark as the evidence tables spell it."""
    if not stored or not stored["loaded"] or not stored["types"]:
        return None
    parts = zip(stored["columns"], stored["types"], stored["loaded"], strict=True)
    return json.dumps({name: {"type": kind, "value": value} for name, kind, value in parts}, sort_keys=True)
