"""Moves a watermark over the valid rows that a run has loaded."""

from collections.abc import Sequence
from dataclasses import replace

from pyspark.sql import DataFrame

from ..engine.frames import totals
from ..engine.text_order import is_misdated, kind_of, misdated_error
from ..errors import PreparationError
from ..plan.state import WatermarkState
from .scale import Scale, literals


def with_orders(scale: Scale, rows: DataFrame, mark: Sequence[str]) -> Scale:
    """The scale with an order for each column of undeclared text that lacks one, going by these values."""
    open_places = [n for n in scale.undeclared if scale.orders[n] is None and n < len(mark)]
    if not open_places:
        return scale
    kinds = {str(n): kind_of(mark[n]) for n in open_places}
    found = totals(rows, {n: f"CASE WHEN min({k}) <> max({k}) THEN 'text' ELSE max({k}) END" for n, k in kinds.items()})
    return replace(scale, orders=[found.get(str(n), order) for n, order in enumerate(scale.orders)])


def advance(scale: Scale, valid: DataFrame, mark: Sequence[str], stored: WatermarkState) -> WatermarkState:
    """`mark` may end with a further value, which is stored with the others and never compared.

    A row dated in the future doesn't move the watermark. But a source whose clock is ahead of UTC has no other rows, so
    when a run finds none, the watermark moves to the soonest future date of an earlier run, once that has come.
    """
    size = len(scale.types)
    own = mark[:size]
    known, future = scale.known(own), scale.future(own)
    furthest = "min" if scale.plan["descending"] else "max"
    odd = {n: _odd_one(scale, n, own[n]) for n in scale.undeclared}
    found = valid.selectExpr(
        f"{_extreme(furthest, scale, mark, f'{known} AND NOT {future}')} AS top",
        f"{_extreme('min', scale, mark, f'{known} AND {future}')} AS soonest",
        *(f"count_if({test}) AS odd{n}" for n, test in odd.items()),
        f"{_array(stored['value'])} AS earlier",
        f"{_array(stored['ahead'])} AS ahead",
    )

    def of(name: str) -> list[str]:
        return scale.parse([f"{name}[{n}]" for n in range(size)])

    waits = f"ahead IS NOT NULL AND {scale.future(of('ahead'))}"
    found = found.selectExpr(
        "*",
        f"coalesce(top, CASE WHEN soonest IS NOT NULL AND NOT ({waits}) THEN ahead END) AS reached",
        f"IF({waits} AND NOT {scale.beyond(of('ahead'), of('soonest'))}, ahead, soonest) AS next_ahead",
    ).selectExpr("*", f"IF(earlier IS NULL OR {scale.beyond(of('reached'), of('earlier'))}, reached, earlier) AS value")
    back = scale.stepped_back(of("value"))
    start, floor = ([back] if back else [f"value[{n}]" for n in range(size)]), stored["floor"]
    moves = scale.beyond(scale.parse(start), scale.stored(floor)) if floor else scale.known(scale.parse(start))
    [result] = found.selectExpr("*", f"IF({moves}, array({', '.join(start)}), {_array(floor)}) AS floor").collect()
    for place in odd:
        if result[f"odd{place}"]:
            raise _unordered(scale, place)
    return {**stored, "value": result["value"], "floor": result["floor"], "ahead": result["next_ahead"]}


def _array(texts: Sequence[str] | None) -> str:
    return f"array({', '.join(literals(texts))})" if texts else "CAST(NULL AS ARRAY<STRING>)"


def _extreme(function: str, scale: Scale, mark: Sequence[str], among: str) -> str:
    """An aggregate: the least or greatest of the marks, as an array of texts."""
    if len(mark) == 1 and scale.orders[0] not in ("number", "time"):
        parts = [f"{function}(CASE WHEN {among} THEN {mark[0]} END)"]
    else:
        members = ", ".join(f"{part} AS c{n}" for n, part in enumerate(mark))
        ranked = f"struct({scale.rank(mark[: len(scale.types)])} AS rank, {members})"
        parts = [f"{function}(CASE WHEN {among} THEN {ranked} END).c{n}" for n in range(len(mark))]
    return f"CASE WHEN {parts[0]} IS NOT NULL THEN array({', '.join(f'string({part})' for part in parts)}) END"


def _odd_one(scale: Scale, place: int, text: str) -> str:
    order = scale.orders[place]
    return f"{kind_of(text)} <> '{order}'" if order in ("number", "time") else is_misdated(text)


def _unordered(scale: Scale, place: int) -> PreparationError:
    field, name, order = scale.plan["field"], scale.plan["columns"][place], scale.orders[place]
    if order == "text":
        return misdated_error(field, name)
    return PreparationError(
        f"{field}: nothing was written. '{name}' has held a {order} so far, and now holds other text, which can't be "
        "compared with it. Give it a type under transform.cast: a value that doesn't fit is then quarantined."
    )
