"""Sets each incoming row beside the table's row of its key: what it would store, and whether it is new or late."""

from collections.abc import Mapping
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType, StructField

from ..engine.columns import comparable, digest, quoted
from ..engine.text_order import both_by_value, kind_of, order_key
from ..plan.preparation import DELETES
from .actions import ACTION
from .change import Incoming
from .sequences import MARKS, Entries

# Working columns on both sides of a join, which spare it the values: 128 bits of a hash of them.
_DIGESTS = ("__cf_digest0", "__cf_digest1")
FOUND = "t.__cf_found IS NOT NULL"


class Order(NamedTuple):
    """SQL for whether a row is behind what its key has seen, or ahead of all of it. On a tie it is neither."""

    late: str
    ahead: str


def beside(incoming: Incoming, existing: DataFrame, how: str = "left") -> DataFrame:
    """The rows as `s`, the table's as `t`, and what is remembered of their keys as `m`."""
    whole = [field for field in _compared(incoming) if field.name not in incoming.lacks]
    digests = [f"{digest(whole, str(seed))} AS {name}" for seed, name in enumerate(_DIGESTS)]
    table = existing.selectExpr("*", *digests, "true AS __cf_found").alias("t")
    rows = incoming.rows.selectExpr("*", *digests, "true AS __cf_sent").alias("s")
    joined = rows.join(table, F.expr(incoming.same_key), how)
    marks = incoming.remembered(sequence_of(incoming, "")) if incoming.sequence else None
    if marks is None:
        return joined
    return joined.join(marks.alias("m"), F.expr(" AND ".join(f"m.{key} = s.{key}" for key in incoming.keys)), "left")


def values(incoming: Incoming) -> list[str]:
    """The columns to store. One that the row lacks keeps the table's value."""

    def value(field: StructField) -> str:
        name, lacks = quoted(field.name), incoming.lacks.get(field.name)
        return f"IF({lacks} AND {FOUND}, t.{name}, s.{name}) AS {name}" if lacks else f"s.{name}"

    return [*map(value, incoming.fields)]


def _compared(incoming: Incoming) -> list[StructField]:
    fields = incoming.fields if incoming.hashed is None else incoming.hashed
    return [field for field in fields if incoming.lacks.get(field.name) != "true"]


def same(incoming: Incoming) -> str:
    """SQL for whether the row is no change. A stored `row_hash` can't tell, since it may cover other columns."""
    tests = [f"s.{name} <=> t.{name}" for name in _DIGESTS]
    optional = [
        f"IF({incoming.lacks[field.name]}, true, {comparable(field, 's.')} <=> {comparable(field, 't.')})"
        for field in _compared(incoming)
        if field.name in incoming.lacks
    ]
    if optional:
        # A list, since hundreds of ANDs would make a tree too deep for Spark.
        tests.append(f"NOT array_contains(array({', '.join(optional)}), false)")
    return f"({' AND '.join(tests)})"


def sequence_of(incoming: Incoming, side: str) -> str:
    return f"struct({', '.join(f'{side}{quoted(f.name)} AS c{at}' for at, (f, _) in enumerate(incoming.sequence))})"


def order(incoming: Incoming) -> Order:
    if not incoming.sequence:
        return Order("false", "false")
    seen = {FOUND: [f"t.{quoted(field.name)}" for field, _ in incoming.sequence]}
    if incoming.memory.count:
        seen[f"m.{MARKS} IS NOT NULL"] = [f"m.{MARKS}.c{at}" for at in range(len(incoming.sequence))]
    pairs = {known: _sort_keys(incoming, others) for known, others in seen.items()}
    late = " OR ".join(f"({known} AND {ours} < {theirs})" for known, (ours, theirs) in pairs.items())
    ahead = " AND ".join(f"(NOT ({known}) OR {ours} > {theirs})" for known, (ours, theirs) in pairs.items())
    if incoming.plan.get("restates"):
        return Order("false", f"({late} OR {ahead})")
    return Order(f"({late})", f"({ahead})")


def _sort_keys(incoming: Incoming, others: list[str]) -> tuple[str, str]:
    """The row's sequence and another one, as two structs that compare as they should. NULL is lowest."""
    ours, theirs, counts = [], [], "true"
    for at, ((field, undeclared), other) in enumerate(zip(incoming.sequence, others, strict=True)):
        pair = [f"s.{quoted(field.name)}", other]
        if undeclared and isinstance(field.dataType, StringType):
            by_value = both_by_value(*pair)
            if incoming.plan["sequence"]["timesOnly"]:
                counts += "".join(f" AND coalesce({kind_of(each)}, 'time') = 'time'" for each in pair)
                by_value = "true"
            pair = [order_key(each, by_value) for each in pair]
        ours.append(f"IF({counts}, {pair[0]}, NULL) AS c{at}")
        theirs.append(f"IF({counts}, {pair[1]}, NULL) AS c{at}")
    return f"struct({', '.join(ours)})", f"struct({', '.join(theirs)})"


def actions(incoming: Incoming) -> list[str]:
    """SQL for `ACTION`, and for `MARKS` if there is a sequence. A row that changes nothing may be remembered."""
    late, ahead = order(incoming)
    deletes = f"s.{DELETES}" if incoming.plan["deletes"] else "false"
    action = f"""CASE WHEN {late} THEN 'late' WHEN {deletes} AND {FOUND} THEN 'delete'
        WHEN NOT {deletes} AND NOT ({FOUND}) THEN 'insert' WHEN NOT {deletes} AND NOT {same(incoming)} THEN 'update'
        WHEN {ahead} THEN 'remember' END AS {ACTION}"""
    return [action, *([f"{sequence_of(incoming, 's.')} AS {MARKS}"] if incoming.sequence else [])]


def to_remember(incoming: Incoming, judged: DataFrame, found: Mapping[str, int]) -> Entries | None:
    if not incoming.sequence:
        return None
    rows = judged.where(f"{ACTION} IN ('delete', 'remember')").selectExpr(*incoming.keys, MARKS)
    return Entries(rows, found["delete"] + found["remember"])
