"""Marks each row with the rules that it breaks. A rule takes one bit, since every row is held until it is written."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame

from ..engine.jvm import reason
from ..errors import PreparationError
from ..plan.quality import RowRule

FLAG_PREFIX = "__cf_broken"
_RULES_PER_COLUMN = 63


def flagged(rows: DataFrame, rules: Mapping[int, RowRule]) -> DataFrame:
    """`rules` go by a number of the caller's, which `breaks` takes too."""
    bits = defaultdict(list)
    for number, rule in rules.items():
        name, bit = _place(number)
        bits[name].append(f"IF({rule['sql']}, {bit}L, 0L)")
    try:
        return rows.selectExpr("*", *(f"{' | '.join(values)} AS {name}" for name, values in bits.items()))
    except AnalysisException:
        for rule in rules.values():
            try:
                rows.selectExpr(rule["sql"])
            except AnalysisException as error:
                raise PreparationError(f"quality_rules: rule '{rule['name']}': {reason(error)}") from error
        raise


def breaks(numbers: Iterable[int]) -> str:
    """SQL for whether a flagged row breaks any of these rules."""
    masks: dict[str, int] = defaultdict(int)
    for name, bit in map(_place, numbers):
        masks[name] |= bit
    return " OR ".join(f"({name} & {mask}L) <> 0" for name, mask in masks.items()) or "false"


def _place(number: int) -> tuple[str, int]:
    column, bit = divmod(number, _RULES_PER_COLUMN)
    return f"{FLAG_PREFIX}{column}", 1 << bit
