"""A sparse change hides rows behind delete files, and nobody who reads or mends the table can tell."""

import pytest

from contractforge_runner.maintenance import Policy, maintain_table
from contractforge_runner.writing import sizes
from crashes import Killed, dying
from following import KEYED, Chain
from repairing import files, holders, repair

CONTRACT = files(**KEYED)


@pytest.fixture(autouse=True)
def every_table_is_large(monkeypatch):
    monkeypatch.setattr(sizes, "LARGE_TABLE", 0)


def load(lake, name, ids, text, contract=CONTRACT):
    lake.write(f"in/{name}", "id,text\n" + "".join(f"{id},{text}{id}\n" for id in ids))
    return lake.run(contract)


def hidden(lake, table="t"):
    return sum(row.record_count for row in lake.spark.table(f"{lake.name(table)}.delete_files").collect())


def merge_mode(lake):
    return dict(lake.spark.sql(f"SHOW TBLPROPERTIES {lake.name()}").collect()).get("write.merge.mode")


@pytest.mark.every_engine
def test_rows_are_hidden_until_upkeep_rewrites_their_files_and_counts_stay_exact(lake):
    load(lake, 1, range(20), "old")
    with dying("before the commit"), pytest.raises(Killed):
        load(lake, 2, [3, 4, 20], "new")
    assert lake.run(CONTRACT)["rows_updated"] == 2
    assert (hidden(lake), merge_mode(lake)) == (2, None)
    load(lake, 3, [21], "new")
    undone = repair(lake, CONTRACT, "undo", execute=False)
    assert (undone["rows_now"], undone["rows_after"]) == (22, 21)

    reports = [maintain_table(lake.spark, lake.database, "t", Policy(hidden_share=0.5)) for _ in range(2)]
    assert ([each.delete_files_rewritten for each in reports], hidden(lake)) == ([1, 0], 2)
    maintain_table(lake.spark, lake.database, "t")
    assert hidden(lake) == 0
    assert lake.values("count(1)", "count_if(text LIKE 'new%')") == [(22, 4)]


def test_a_wide_change_or_the_tables_own_property_rewrites_the_files(lake):
    load(lake, 1, range(20), "old")
    load(lake, 2, range(10), "new")
    own = {"aws": {"iceberg": {"table_properties": {"write.merge.mode": "copy-on-write"}}}}
    load(lake, 3, [15], "new", {**CONTRACT, "extensions": own})
    assert (hidden(lake), merge_mode(lake)) == (0, "copy-on-write")
    assert lake.values("count(1)", "count_if(text LIKE 'new%')") == [(20, 11)]


def test_an_erasure_reaches_a_hidden_row(lake):
    load(lake, 1, range(20), "secret-")
    load(lake, 2, [17], "other")
    assert hidden(lake) == 1
    assert repair(lake, CONTRACT, "erase", where="id = 17")["rows_erased"] == 1
    assert (holders(lake, "secret-17"), lake.values("count(1)")) == ([], [(19,)])


def test_a_step_that_follows_the_table_reads_only_the_changes(lake):
    chain = Chain(lake, **KEYED)
    chain.send(dict.fromkeys(range(20), 1))
    chain.follow()
    chain.send({1: None})
    chain.send({2: 5, 20: 6})
    assert hidden(lake, "bronze") == 2
    maintain_table(lake.spark, lake.database, "bronze")
    assert chain.follow()[1] == 2
    assert lake.values("id", "n") == lake.values("id", "n", table="bronze")
