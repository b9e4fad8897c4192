"""Each row loads once, whichever way the watermark is declared and however the source delivers."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from contractforge_runner.errors import PreparationError
from contractforge_runner.watermark.scale import Scale
from http_server import http_server

POSITIVE = {"expressions": [{"name": "positive", "expression": "n > 0"}]}
LOOPBACK = {"http": {"allow_hosts": ["127.0.0.1"]}}


def files(kind="incremental_files"):
    return {"type": kind, "format": "csv", "path": "s3://landing/in/", "options": {"header": True}}


def ids(lake):
    return [int(number) for (number,) in lake.values("int(id)")]


def dropped(run):
    metrics = json.loads(run["metrics_json"])
    return metrics.get("rows_late", 0), metrics["rows_unchanged"]


@pytest.mark.parametrize("source", ["new files", "all files", "api"])
def test_ties_rejected_rows_and_future_rows_pass_once_and_block_nothing(lake, source):
    first = [(1, 1, "2026-01-01"), (2, 1, "2026-01-05"), (3, -1, "2026-01-09"), (4, 1, "2099-01-01")]
    first += [(5, -1, None), (6, 1, None), (7, -1, "2099-02-01")]
    second = [(8, 1, "2026-01-05"), (9, 1, "2026-01-06"), (3, 1, "2026-01-09"), (10, 1, "2026-01-04")]
    records = []
    with http_server(lambda _: records) as server:
        contract = {"quality_rules": POSITIVE, "transform": {"cast": {"n": "INT", "day": "DATE"}}}
        if source == "api":
            incremental = {"watermark_column": "day", "watermark_param": "since"}
            contract["source"] = {"type": "rest_api", "url": server.url, "incremental": incremental}
            contract["extensions"] = {"aws": LOOPBACK}
        else:
            contract |= {"source": files("csv") if source == "all files" else files(), "watermark_columns": "day"}
        # The second of the new files overlaps the first, as exports do.
        for name, rows in (("a", first), ("b", first + second)):
            records[:] = [dict(zip(("id", "n", "day"), row, strict=True)) for row in rows]
            text = "id,n,day\n" + "".join(f"{i},{n},{day or ''}\n" for i, n, day in rows)
            lake.write(f"in/{name if source == 'new files' else 'a'}.csv", text)
            run = lake.run(contract)
        assert lake.run(contract)["skip_reason"] == "no_new_input"
    assert ids(lake) == [1, 2, 3, 4, 6, 8, 9]
    assert len(lake.evidence("quarantine")) == 3
    assert (run["rows_written"], dropped(run)) == (3, (2, 6))
    assert "2026-01-09" in run["watermark_current"]
    if source == "api":
        assert [asked.params.get("since") for asked in server.asked] == [None, "2026-01-05", "2026-01-09"]


def test_any_number_of_rejected_rows_leaves_the_watermark_where_it_is(lake):
    def load(valid):
        query = f"SELECT 1000 + id AS id, -1 AS n FROM range(10001) UNION ALL SELECT id, 1 FROM range({valid})"
        return lake.run({"source": {"type": "sql", "query": query}}, watermark_columns="id", quality_rules=POSITIVE)

    assert [load(valid)["rows_quarantined"] for valid in (2, 4, 4)] == [10001, 0, 0]
    assert ids(lake) == [0, 1, 2, 3]
    # The first load's fingerprints stay for `repair undo`, and the idle run adds none.
    assert len(list(lake.folder.rglob("files"))) == 2


@pytest.mark.every_engine
def test_a_table_is_read_from_the_watermark_less_the_lookback_and_no_file_below_is_opened(lake):
    source = lake.name("source")
    lake.spark.sql(f"CREATE TABLE {source} (id INT, changed TIMESTAMP) USING iceberg")

    def insert(*rows):
        values = ", ".join(f"({number}, TIMESTAMP '2026-01-01 {time}')" for number, time in rows)
        lake.spark.sql(f"INSERT INTO {source} VALUES {values}")

    contract = {
        "source": {"type": "table", "table": f"{lake.database}.source"},
        "column_mapping": {"changed": "at"},
        "transform": {"cast": {"at": "TIMESTAMP"}, "derive": {"token": "uuid()"}},
        "watermark_columns": "at, id",
        "extensions": {"aws": {"progress": {"lookback": "10 minutes"}}},
    }
    insert((1, "09:00"))
    [old] = lake.spark.table(f"{source}.files").select("file_path").head()
    insert((2, "11:55"), (3, "12:00"))
    lake.run(contract)
    (lake.folder / old.removeprefix("file:")).write_bytes(b"not Parquet")
    insert((4, "11:51"), (5, "11:49"), (3, "12:00"), (6, "12:01"))
    lake.run(contract)
    assert ids(lake) == [1, 2, 3, 3, 4, 6]


def test_a_stamp_a_new_column_or_a_lost_one_makes_no_tie_look_new(lake):
    for columns in ("'a' AS v", "'a' AS v, 1 AS added", "1 AS added"):
        query = f"SELECT 1 AS id, {columns}, string(current_timestamp()) AS seen"
        lake.run({"source": {"type": "sql", "query": query}}, watermark_columns="id")
    assert ids(lake) == [1]


def test_a_tie_that_the_upstream_job_stamps_again_is_not_new(lake):
    stamped = {"mode": "overwrite", "target": {"table": "bronze"}, "transform": {"derive": {"seen": "now()"}}}
    for rows in ("(1, 5)", "(1, 5), (2, 5)"):
        lake.load("id, day", rows, **stamped)
        lake.run({"source": {"type": "table", "table": f"{lake.database}.bronze"}}, watermark_columns="day")
    assert ids(lake) == [1, 2]


def test_a_rejected_duplicate_of_a_valid_row_moves_nothing(lake):
    transform = {"cast": {"n": "INT"}, "deduplicate": {"keys": ["id"], "order_by": "seq"}}
    for rows in ("(1, '5', 1), (1, 'oops', 99)", "(2, '7', 2)"):
        lake.load("id, n, seq", rows, mode="upsert", merge_keys=["id"], watermark_columns="seq", transform=transform)
    assert lake.values("id", "n") == [(1, 5), (2, 7)]


def test_a_key_can_go_back_to_an_earlier_value_at_the_same_watermark(lake):
    for name, status in enumerate(["open", "paid", "open"]):
        lake.write(f"in/{name}.csv", f"id,status,day\n1,{status},2026-01-05\n")
        lake.run({"source": files()}, mode="upsert", merge_keys=["id"], watermark_columns="day")
    assert lake.values("status") == [("open",)]


def test_undeclared_text_orders_by_value_and_other_dates_need_a_type(lake):
    def load(*values, **fields):
        return lake.load("id", ", ".join(f"('{value}')" for value in values), watermark_columns="id", **fields)

    load(8, 9)
    load(7, 9, 10)
    assert ids(lake) == [8, 9, 10]
    with pytest.raises(PreparationError, match="has held a number so far"):
        load("n/a")
    assert load("n/a", 11, target={"table": "u"}, transform={"cast": {"id": "STRING"}})["rows_written"] == 2
    with pytest.raises(PreparationError, match="looks like a date"):
        load("31/01/2026", target={"table": "v"})


def test_an_api_is_sent_a_declared_spelling_as_it_wrote_it(lake):
    records = [{"id": 1, "day": "31/01/2026"}, {"id": 2, "day": "01/02/2026"}]
    with http_server(lambda _: records) as server:
        incremental = {"watermark_column": "day", "watermark_param": "since"}
        source = {
            "type": "rest_api",
            "url": server.url,
            "incremental": incremental,
            "read": {"schema": "id INT, day DATE"},
        }
        contract = {"source": source, "extensions": {"aws": {**LOOPBACK, "formats": {"day": {"date": "dd/MM/yyyy"}}}}}
        for _ in range(2):
            lake.run(contract, schema_policy="strict")
    assert (ids(lake), server.asked[1].params["since"]) == ([1, 2], "01/02/2026")


def test_a_source_whose_clock_is_ahead_still_moves_the_watermark(lake, monkeypatch):
    start, future = datetime.now(UTC).replace(microsecond=0, tzinfo=None), Scale.future
    for hours in (0, 4):
        clock = f"TIMESTAMP '{start + timedelta(hours=hours)}'"
        monkeypatch.setattr(
            Scale,
            "future",
            lambda *given, now=clock, **more: future(*given, **more).replace("current_timestamp()", now),
        )
        run = lake.load("at", f"({clock} + INTERVAL 3 HOURS)", watermark_columns="at")
    assert json.loads(run["watermark_current"])["at"]["value"] == str(start + timedelta(hours=3))
