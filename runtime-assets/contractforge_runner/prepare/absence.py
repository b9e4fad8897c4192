"""Keeps `ABSENT` true while preparation renames columns and makes new ones from them."""

import re

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.columns import folded, literal, quoted
from ..plan.preparation import ABSENT, FAULTS, PreparationStep

# A string, a quoted name, or a word that is no function. What follows a dot is a struct's field.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(\.?)(?:`((?:[^`]|``)*)`|(\w+)\b(?!\s*\())""")


def follow_absence(before: DataFrame, step: PreparationStep, after: DataFrame) -> DataFrame:
    """A column made from one other is absent where that is. One made from several is, if the lack leaves it NULL."""
    if ABSENT not in after.columns:
        return after
    origins = {name: inputs for name, inputs in _origins(before, step, after).items() if inputs != {name}}
    if not origins:
        return after
    inherited = [
        f"CASE WHEN arrays_overlap({ABSENT}, array({', '.join(map(literal, sorted(inputs)))}))"
        f"{f' AND {quoted(name)} IS NULL' if len(inputs) > 1 else ''} THEN {literal(name)} END"
        for name, inputs in origins.items()
        if inputs
    ]
    replaced = [*origins, *sorted(folded(before.columns) - folded(after.columns))]
    kept = f"array_except({ABSENT}, array({', '.join(map(literal, replaced))}))"
    return after.withColumn(ABSENT, F.expr(f"array_compact(concat({kept}, array({', '.join(inherited)})))"))


def _origins(before: DataFrame, step: PreparationStep, after: DataFrame) -> dict[str, set[str]]:
    """For each column that the step makes, the columns that it reads. All are in lower case."""
    inputs = folded(before.columns) - {FAULTS}
    if step["op"] == "rename":
        return {
            each["to"].lower(): {each["name"].lower()} for each in step["columns"] if each["name"].lower() in inputs
        }
    if step["op"] == "select" or step["op"] == "set" or step["op"] == "convert":
        made = [each for each in step["columns"] if each["name"] != FAULTS]
        return {each["name"].lower(): _names_in(each["sql"]) & inputs for each in made}
    if step["op"] == "flatten":
        structs, separator = inputs - folded(after.columns), step["separator"].lower()
        leaves = sorted(folded(after.columns) - folded(before.columns))
        return {leaf: {name for name in structs if leaf.startswith(name + separator)} for leaf in leaves}
    return {}


def _names_in(sql: str) -> set[str]:
    return {(name.replace("``", "`") or word).lower() for dot, name, word in _TOKEN.findall(sql) if not dot}
