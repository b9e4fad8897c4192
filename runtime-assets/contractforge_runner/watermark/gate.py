"""Takes a batch through the contract's watermarks: the source's own, preparation, and then `watermark_columns`."""

from typing import cast

from pyspark.sql import DataFrame, SparkSession

from ..commit.ledger import Ledger
from ..evidence.outcome import Outcome
from ..plan.job import JobPlan
from ..plan.state import State, WatermarkState
from ..quality.batch import Checked
from ..writing.target import Target
from .memory import Memory
from .watermark import Watermark


class Gate:
    """For one batch. Without a watermark, it lets every row through."""

    def __init__(self, spark: SparkSession, plan: JobPlan, target: Target, ledger: Ledger) -> None:
        progress, memory, state = plan["progress"], Memory(spark, ledger, plan["run"]["dryRun"]), ledger.state
        self._kind = plan["source"]["kind"]
        self._of_source = self._of_columns = None
        if "sourceWatermark" in progress:
            stored = cast(WatermarkState | None, state["sources"].get(self._kind))
            self._of_source = Watermark(progress["sourceWatermark"], stored, plan, target, memory)
        if "watermark" in progress:
            self._of_columns = Watermark(progress["watermark"], state["watermark"], plan, target, memory)
        self._all = [each for each in (self._of_source, self._of_columns) if each]
        self.is_open = not self._all

    def narrow(self, rows: DataFrame) -> DataFrame:
        for watermark in self._all:
            rows = watermark.narrow(rows)
        return rows

    def before_preparation(self, rows: DataFrame, outcome: Outcome) -> DataFrame | None:
        """None if no row is new."""
        fresh = self._of_source.admit(self._of_source.identify(rows), outcome) if self._of_source else rows
        return self._of_columns.identify(fresh) if fresh and self._of_columns else fresh

    def after_preparation(self, rows: DataFrame, outcome: Outcome) -> DataFrame | None:
        return self._of_columns.admit(rows, outcome) if self._of_columns else rows

    def advance(self, outcome: Outcome, state: State, checked: Checked | None) -> State:
        """The state once the batch is committed."""
        if self._of_source:
            before, after = self._of_source.stored["value"], self._of_source.after(checked)
            values = {"watermark_previous": before, "watermark_current": after["value"]}
            outcome.source_metrics = {**outcome.source_metrics, **{n: v[0] for n, v in values.items() if v}}
            state = {**state, "sources": {**state["sources"], self._kind: after}}
        if self._of_columns:
            state = {**state, "watermark": self._of_columns.after(checked)}
        return state

    def close(self) -> None:
        for watermark in self._all:
            watermark.release()
