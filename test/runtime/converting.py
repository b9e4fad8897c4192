"""Converts many values in one frame, through the real planner and the runner's preparation."""

import json

from contractforge_runner.plan.preparation import FAULTS
from contractforge_runner.prepare.steps import prepare, with_faults

REJECTED = "<quarantined>"


def prepared(lake, frame, **contract):
    plan = lake.plan({"source": {"type": "sql", "query": "SELECT 1 AS id"}, **contract})
    for name, value in plan["spark"].items():
        lake.spark.conf.set(name, value)
    return prepare(with_faults(frame), plan["preparation"])[0]


def faulty_columns(row):
    return {fault["column"] for fault in json.loads(f"[{row[FAULTS]}]")}


def converted(lake, cases, formats=None):
    """`cases` maps (source type, declared type) to values, each a literal's text or, in a tuple, SQL.

    Each pair is a column. The answer has the same shape, and holds each result as text: JSON if it is nested.
    """
    names = {pair: f"c{index}" for index, pair in enumerate(cases)}

    def cell(pair, index):
        value = [*cases[pair], *[None] * index][index]
        if isinstance(value, str):
            value = (f"CAST(X'{value.encode().hex()}' AS STRING)",)
        return f"CAST({value[0] if value else 'NULL'} AS {pair[0]})"

    count = max(map(len, cases.values()))
    table = ", ".join(f"({index}, {', '.join(cell(pair, index) for pair in cases)})" for index in range(count))
    lake.spark.conf.set("spark.sql.session.timeZone", "UTC")
    # Without the checkpoint, Spark would work the results out as it plans, and run no generated code.
    frame = lake.spark.sql(f"SELECT * FROM VALUES {table} AS v(id, {', '.join(names.values())})").coalesce(1)
    rows = prepared(
        lake,
        frame.localCheckpoint(),
        transform={"cast": {name: pair[1] for pair, name in names.items()}},
        extensions={"aws": {"formats": {f"c0{path}": each for path, each in (formats or {}).items()}}},
    )
    shown = [
        f"to_json({name}, map('ignoreNullFields', 'false')) AS {name}" if "<" in kind else f"string({name}) AS {name}"
        for (_, kind), name in names.items()
    ]
    found = sorted(rows.selectExpr("id", FAULTS, *shown).collect())
    return {
        pair: {
            value: REJECTED if name in faulty_columns(row) else row[name]
            for value, row in zip(cases[pair], found, strict=False)
        }
        for pair, name in names.items()
    }
