"""A value is stored as it was sent or its row is quarantined, and the file's format makes no difference."""

import csv
import io
import os
from datetime import UTC, datetime
from random import Random

import pytest
from file_reading import batches, source
from generated_values import ddl, types, value
from value_oracle import Unfit, as_json, as_text, expected

from contractforge_runner.prepare.steps import prepare, with_faults
from converting import REJECTED, faulty_columns

SEEDS = range(*map(int, os.environ.get("VALUE_SEEDS", "0:3").split(":")))
DEPTHS = [0, 0, 0, 0, 0, 0, 1, 1, 2, 3]
ROWS = 100


def write_files(lake, records, sent):
    table = io.StringIO()
    # Without quotes, an empty field is NULL.
    csv.writer(table).writerows(
        [["id", *sent], *([v if v is None else as_text(v) for v in r.values()] for r in records)]
    )
    lake.write("csv/a.csv", table.getvalue())
    lake.write("json/a.json", "\n".join(map(as_json, records)))
    schema = ", ".join(["id bigint", *(f"{name} {ddl(kind)}" for name, kind in sent.items())])
    frame = lake.spark.createDataFrame(lake.spark.sparkContext.parallelize(plain(records), 1), schema).cache()
    for name in ("parquet", "avro"):
        frame.write.format(name).save(str(lake.folder / "landing" / name))
    frame.unpersist()


def plain(found):
    """Without subclasses of `str`, and with a zone on each time, which PySpark gives in the machine's own."""
    if isinstance(found, list):
        return [plain(each) for each in found]
    if isinstance(found, dict):
        return {key: plain(each) for key, each in found.items()}
    if isinstance(found, datetime):
        return found.astimezone(UTC)
    return str(found) if isinstance(found, str) else found


def stored(lake, name, declared, place):
    schema = ", ".join(f"{column} {kind}" for column, kind in declared.items())
    options = {"options": {"header": True}} if name == "csv" else {}
    contract = {
        "read.schema": {"source": source(name, name, read={"schema": schema}, **options)},
        "schema_hints": {"source": source("incremental_files", name, format=name, schema_hints=schema, **options)},
        "transform.cast": {"source": source(name, name, **options), "transform": {"cast": declared}},
    }[place]
    plan = lake.plan(contract)
    (batch,) = batches(lake, plan)
    rows = prepare(with_faults(batch.rows), plan["preparation"])[0].collect()
    return {row["id"]: plain(row.asDict(recursive=True)) | dict.fromkeys(faulty_columns(row), REJECTED) for row in rows}


def outcome(sent, kind):
    try:
        return expected(sent, kind)
    except Unfit:
        return REJECTED


@pytest.mark.parametrize("seed", SEEDS)
def test_every_format_stores_what_was_sent_or_quarantines_it(lake, seed):
    random = Random(seed)
    columns = {f"c{index}": types(random, depth) for index, depth in enumerate(DEPTHS)}
    records = [
        {"id": index, **{name: value(random, sent, declared) for name, (declared, sent) in columns.items()}}
        for index in range(ROWS)
    ]
    write_files(lake, records, {name: sent for name, (_, sent) in columns.items()})
    wanted = {(r["id"], name): outcome(r[name], kind) for r in records for name, (kind, _) in columns.items()}
    assert 0 < sum(each == REJECTED for each in wanted.values() if isinstance(each, str)) < len(wanted) * 0.8

    declared = {"id": "bigint", **{name: ddl(kind) for name, (kind, _) in columns.items()}}
    wrong = {}
    for name in ("csv", "json", "parquet", "avro"):
        rows = stored(lake, name, declared, ["read.schema", "schema_hints", "transform.cast"][seed % 3])
        assert sorted(rows) == list(range(ROWS))
        for (index, column), result in wanted.items():
            if result != (found := rows[index][column]):
                sent = f"{as_json(records[index][column])} ({ddl(columns[column][1])})"
                wrong[name, column] = f"{name}: {sent} as {declared[column]} is {found!r}, not {result!r}"
    assert not wrong, "\n".join(wrong.values())
