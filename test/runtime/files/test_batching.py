"""With declared types, a table doesn't depend on which files arrive together."""

import csv as delimited
import io
import json
import os
import random

import pytest
from file_reading import batches, csv, read, save, source

from contractforge_runner.plan.preparation import DELIVERY
from harness import Lake

SEEDS = range(*map(int, os.environ.get("BATCHING_SEEDS", "0:1").split(":")))
FORMATS = ["csv", "json", "parquet", "avro"]
REJECTED = object()
# By declared type: the types that a file may have it in, each with values as sent and as they must be stored.
SCALARS = {
    "INT": {
        "INT": [(5, 5), (-1, -1)],
        "BIGINT": [(7, 7), (5_000_000_000, REJECTED)],
        "DOUBLE": [(5.0, 5), (5.7, REJECTED)],
        "STRING": [("12", 12), ("x", REJECTED)],
    },
    "DOUBLE": {"BIGINT": [(3, 3.0), (2**53 + 1, REJECTED)], "DOUBLE": [(0.1, 0.1), (12345678.9, 12345678.9)]},
    "STRING": {
        "STRING": [('a,"b', 'a,"b'), ("}{", "}{")],
        "BIGINT": [(2**53 + 1, "9007199254740993")],
        "DOUBLE": [(12345678.9, "12345678.9"), (0.5, "0.5")],
    },
    "BOOLEAN": {"BOOLEAN": [(True, True)], "INT": [(0, False), (2, REJECTED)]},
}


def declared_type(draw, depth=2):
    """A scalar's name, a list of one type, or a dict of them."""
    shape = draw.choice(["scalar", "scalar", "array", "struct"]) if depth else "scalar"
    if shape == "struct":
        return {name: declared_type(draw, depth - 1) for name in ("p", "q")}
    return [declared_type(draw, depth - 1)] if shape == "array" else draw.choice(list(SCALARS))


def file_type(draw, declared):
    """One file's way with a type: other scalars, and fields in another order and case."""
    if isinstance(declared, dict):
        names = draw.sample(list(declared), len(declared))
        return {draw.choice([name, name.upper()]): file_type(draw, declared[name]) for name in names}
    return [file_type(draw, declared[0])] if isinstance(declared, list) else draw.choice(list(SCALARS[declared]))


def ddl(kind):
    if isinstance(kind, dict):
        return f"STRUCT<{', '.join(f'{name}: {ddl(inner)}' for name, inner in kind.items())}>"
    return f"ARRAY<{ddl(kind[0])}>" if isinstance(kind, list) else kind


def value(draw, declared, kind):
    """A value as it is sent, and as it must be stored."""
    if draw.random() < 0.15:
        return None, None
    if isinstance(kind, str):
        choices = SCALARS[declared][kind]
        return draw.choices(choices, [1 if stored is REJECTED else 6 for _, stored in choices])[0]
    if isinstance(kind, list):
        items = [value(draw, declared[0], kind[0]) for _ in range(draw.randint(0, 2))]
        sent, stored = [item[0] for item in items], [item[1] for item in items]
        return sent, REJECTED if REJECTED in stored else stored
    fields = {name: value(draw, declared[name.lower()], inner) for name, inner in kind.items()}
    sent, stored = {name: each[0] for name, each in fields.items()}, {n.lower(): e[1] for n, e in fields.items()}
    return sent, REJECTED if REJECTED in stored.values() else stored


def content(lake, format_name, kinds, records):
    if format_name == "json":
        return "\n".join(map(json.dumps, records))
    if format_name == "csv":
        text = io.StringIO()
        cells = [[v if v is None or isinstance(v, str) else json.dumps(v) for v in r.values()] for r in records]
        delimited.writer(text).writerows([list(kinds), *cells])
        return text.getvalue()
    hexed = json.dumps(records).encode().hex()
    return save(lake, format_name, f"SELECT inline(from_json(string(X'{hexed}'), '{ddl([kinds])}'))").read_bytes()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("format_name", FORMATS)
def test_files_give_the_same_table_in_one_run_or_in_many(lake, planner, format_name, seed):
    draw = random.Random(f"{format_name} {seed}")
    declared = {name: declared_type(draw) for name in "abc"}
    mode = draw.choice(["append", "upsert", "upsert", "hash_diff_upsert"])
    schema = ", ".join(["id INT", "seq INT", *(f"{name} {ddl(kind)}" for name, kind in declared.items())])
    typed = draw.choice([{"read": {"schema": schema}}, {"schema_hints": schema}])
    options = {"header": True} if format_name == "csv" else {}
    contract = {"source": source("incremental_files", format=format_name, options=options, **typed), "mode": mode}
    if mode != "append":
        contract["merge_keys"] = ["id"]
    sequenced = mode != "append" and draw.random() < 0.5
    if sequenced:
        contract["extensions"] = {"aws": {"changes": {"sequence_by": "seq"}}}
    # Two rows of one key may share a batch only if the contract says which is the later.
    apart = mode != "append" and not sequenced
    if mode == "hash_diff_upsert":
        contract["hash_strategy"] = "all_columns_except"

    files, expected, rejected = [], {}, 0
    for number in range(3):
        present = {name: declared[name] for name in draw.sample(list(declared), draw.randint(1, 3))}
        own_types, records = file_type(draw, present), []
        for key in draw.sample(range(number - 1, 6, 2) if number and apart else range(5), 3):
            drawn = {name: value(draw, present[name.lower()], kind) for name, kind in own_types.items()}
            records.append({"id": key, "seq": number, **{name: sent for name, (sent, _) in drawn.items()}})
            stored = {name.lower(): each for name, (_, each) in drawn.items()}
            if REJECTED in stored.values():
                rejected += 1
                continue
            place = (number, key) if mode == "append" else key
            # A record's missing key is NULL, and a column that a file lacks keeps its value.
            kept = {} if format_name == "json" else expected.get(place, {})
            expected[place] = {"id": key, **dict.fromkeys(declared), **kept, **stored}
        files.append(content(lake, format_name, {"id": "INT", "seq": "INT", **own_types}, records))

    def ordered(rows):
        return sorted(json.dumps({name: row[name] for name in ["id", *declared]}, sort_keys=True) for row in rows)

    for ends in ([0, 2] if apart else draw.choice([[2], [0, 2]]), [0, 1, 2]):
        own = Lake(lake.spark, planner, lake.folder / f"runs-{len(ends)}")
        for number, data in enumerate(files):
            os.utime(own.write(f"in/{9 - number}", data), (number, number))
            if number in ends:
                own.run(contract)
        assert ordered(own.rows()) == ordered(expected.values()), f"{contract}, with runs after files {ends}"
        assert (len(own.evidence("quarantine")) if rejected else 0) == rejected


def test_a_number_has_the_same_text_beside_a_file_that_has_text(lake):
    save(lake, "parquet", "SELECT 12345678.9D AS a, array(0.0000000BD) AS b")
    save(lake, "parquet", "SELECT 'x' AS a, array('y') AS b")
    found = read(lake, source("parquet", read={"schema": "a STRING, b ARRAY<STRING>"}))
    assert found.rows == [("12345678.9", ["0.0000000"]), ("x", ["y"])]


def test_rows_are_delivered_by_their_files_time_and_then_in_their_own_order(lake):
    for second, name in enumerate(["z é%.csv", "a=1/x.csv", "m.csv"]):
        os.utime(lake.write(f"in/{name}", f"id\n{second}a\n{second}b\n"), (second, second))
    (batch,) = batches(lake, lake.plan({"source": csv()}), ordered=True)
    assert [row.id for row in batch.rows.orderBy(DELIVERY).collect()] == ["0a", "0b", "1a", "1b", "2a", "2b"]


@pytest.mark.parametrize(
    ("fields", "old", "new"),
    [
        (csv(), "id,customer\n1,a\n", "id,Client\n2,b\n"),
        (source("json"), '{"id": "1", "customer": "a"}', '{"id": "2", "Client": "b"}'),
        (
            source("json", read={"schema": "id STRING, customer STRING"}),
            '{"id": 1, "customer": "a"}',
            '{"id": 2, "Client": "b"}',
        ),
    ],
    ids=["csv", "json", "declared"],
)
def test_files_from_before_and_after_a_rename_load_into_one_column(lake, fields, old, new):
    lake.write("in/old", old)
    lake.write("in/new", new)
    found = read(lake, fields, column_mapping={"client": "customer"}, target="id string, customer string")
    assert sorted(map(sorted, found.rows)) == [["1", "a"], ["2", "b"]]
    assert set(found.types) == {"id", "customer"}
