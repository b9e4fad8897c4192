"""A small change to a large table."""

import re
from pathlib import Path

import pytest

from contractforge_runner.writing import sizes


@pytest.fixture(autouse=True)
def every_table_is_large(monkeypatch):
    monkeypatch.setattr(sizes, "LARGE_TABLE", 0)


def load(lake, rows, **fields):
    return lake.run({"source": {"type": "sql", "query": rows}, "hash_strategy": "all_columns_except", **fields})


@pytest.mark.every_engine
@pytest.mark.parametrize("mode", ["upsert", "hash_diff_upsert", "historical"])
def test_a_small_change_opens_no_file_of_another_partition(lake, mode):
    fields = {"mode": mode, "merge_keys": ["id"], "extensions": {"aws": {"iceberg": {"partition_by": ["part"]}}}}
    load(lake, "SELECT id, id DIV 100 AS part, 'old' AS v FROM range(300) WHERE id <> 150", **fields)
    others = lake.spark.sql(f"SELECT file_path FROM {lake.name()}.files WHERE partition.part <> 1").collect()
    hidden = {Path(path.removeprefix("file:")): lake.folder / f"hidden{at}" for at, (path,) in enumerate(others)}
    assert len(hidden) == 2
    for path, away in hidden.items():
        path.rename(away)
    run = load(lake, "SELECT id, 1L AS part, IF(id = 149, 'old', 'new') AS v FROM range(148, 152)", **fields)
    for path, away in hidden.items():
        away.rename(path)
    assert (run["rows_inserted"], run["rows_updated"]) == (1, 2)
    live = lake.spark.table(lake.name()).where("is_current" if mode == "historical" else "true")
    assert sorted(row.id for row in live.where("v = 'new'").collect()) == [148, 150, 151]
    assert live.count() == 300


@pytest.mark.every_engine
@pytest.mark.parametrize(("repeats", "join"), [(1, "BroadcastHashJoin"), (25_000_000, "SortMergeJoin")])
def test_a_few_updates_are_sent_to_the_table_unless_they_are_bulky(lake, repeats, join):
    fields = {"mode": "upsert", "merge_keys": ["id"]}
    load(lake, "SELECT id, 'old' AS v FROM range(40)", **fields)
    run = load(lake, f"SELECT id, repeat(string(id), {repeats}) AS v FROM range(3)", **fields)
    assert run["rows_updated"] == 3
    lake.spark._jsc.sc().listenerBus().waitUntilEmpty()
    queries = lake.spark._jsparkSession.sharedState().statusStore().executionsList().reverse().iterator()
    plan = next(text for text in iter(lambda: queries.next().physicalPlanDescription(), None) if "MergeRows" in text)
    assert re.search(r"\w+Join", plan.partition("== Initial Plan ==")[0].partition("MergeRows")[2])[0] == join
    assert lake.spark._jsparkSession.sharedState().cacheManager().isEmpty()


def test_keys_of_every_kind_match_at_their_bounds(lake):
    keys = {
        "text": r"concat('it''s \\ \uFF5E😀', id)",
        "bytes": "concat(string(unhex('FF')), id)",
        "tiny": "CAST(id / 1e10 AS DECIMAL(20, 12))",
        "day": "date_add(DATE '0001-01-01', int(id))",
        "moment": "timestamp_micros(1767225600000001 + id)",
        "wall clock": "CAST(timestamp_micros(id) AS TIMESTAMP_NTZ)",
        "real": "id / 3",
    }
    columns = ", ".join(f"{sql} AS `{name}`" for name, sql in keys.items())
    fields = {"mode": "upsert", "merge_keys": list(keys)}
    load(lake, f"SELECT {columns}, 'old' AS v FROM range(40)", **fields)
    run = load(lake, f"SELECT {columns}, 'new' AS v FROM range(9, 12)", **fields)
    assert (run["rows_inserted"], run["rows_updated"]) == (0, 3)
    assert lake.values("count(1)", "count_if(v = 'new')") == [(40, 3)]
