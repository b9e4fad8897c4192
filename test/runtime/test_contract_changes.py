import pytest

from contractforge_runner.errors import WriteRefusedError
from contractforge_runner.plan.changes import WRITTEN_BY
from crashes import Killed, dying
from repairing import files


def by_id(mode, **more):
    return {"mode": mode, "merge_keys": ["id"], **more}


def test_a_table_goes_from_mode_to_mode_while_nothing_is_lost(lake):
    lake.load("id, v", "(1, 'a'), (2, 'a')")
    assert lake.load("id, v", "(1, 'a')", **by_id("hash_diff_upsert", hash_keys=["v"]))["rows_written"] == 0
    lake.load("id, v", "(2, 'b')", **by_id("upsert"))
    assert sorted(lake.rows(), key=str) == [{"id": 1, "v": "a"}, {"id": 2, "v": "b"}]
    assert lake.load("id, v", "(1, 'a'), (2, 'c')", **by_id("historical"))["rows_written"] == 1
    history = [(1, "a", True), (2, "b", False), (2, "c", True)]
    assert lake.values("id", "v", "is_current") == history
    with pytest.raises(WriteRefusedError, match=r"holds a history.*repair rebuild"):
        lake.load("id, v", "(2, 'd')", **by_id("upsert"))
    lake.spark.sql(f"ALTER TABLE {lake.name()} UNSET TBLPROPERTIES ('{WRITTEN_BY}')")
    with pytest.raises(WriteRefusedError, match="holds a history"):
        lake.load("id, v", "(2, 'd')", **by_id("upsert"))
    assert lake.values("id", "v", "is_current") == history


def test_keys_that_the_stored_rows_lack_or_repeat_stop_the_run(lake):
    lake.load("id, v", "(1, 'a'), (1, NULL)")
    for keys, fault in ((["id"], "more than one stored row"), (["id", "v"], "NULL in a key"), (["w"], "no column 'w'")):
        with pytest.raises(WriteRefusedError, match=rf"{fault}.*repair rebuild"):
            lake.load("id, v, w", "(1, 'c', 1)", mode="upsert", merge_keys=keys)
    assert lake.load("id, v", "(2, 'b')")["rows_written"] == 1


def test_a_source_that_was_read_whole_is_not_appended_again(lake):
    lake.write("in/a.csv", "id\n1\n")
    lake.run({"source": {"type": "csv", "path": "s3://landing/in/", "options": {"header": True}}})
    with pytest.raises(WriteRefusedError, match="append the loaded records again"):
        lake.run(files())
    assert len(lake.rows()) == 1


@pytest.mark.every_engine
def test_a_column_takes_a_declared_type_that_all_its_values_fit(lake):
    def load(rows, kind):
        return lake.load("id, price, v", rows, **by_id("historical"), transform={"cast": {"price": kind}})

    load("(1, 10, 'a')", "BIGINT")
    with pytest.raises(Killed), dying("before the commit"):
        load("(1, 10, 'a'), (2, 10.5, 'a')", "DECIMAL(22,2)")
    assert lake.values("price") == [(10,)]
    assert load("(1, 10, 'a'), (2, 10.5, 'a')", "DECIMAL(22,2)")["rows_written"] == 1
    assert lake.values("string(price)") == [("10.00",), ("10.50",)]
    assert list(lake.rows()[0])[:4] == ["id", "price", "v", "row_hash"]
    [change] = [each for each in lake.evidence("schema_changes") if each["change_type"] == "TYPE_CHANGE"]
    assert (change["source_type"], change["target_type"]) == ("bigint", "decimal(22,2)")
    with pytest.raises(WriteRefusedError, match=r"1 stored value\(s\) don't fit"):
        load("(3, 1, 'a')", "DECIMAL(30,0)")
    load("(2, 10.5, 'a')", "DECIMAL(4,1)")
    assert lake.values("string(price)") == [("10.0",), ("10.5",)]


def test_a_column_whose_type_was_guessed_can_be_declared_as_text(lake):
    source = {"type": "incremental_files", "path": "s3://landing/in/", "format": "json"}
    lake.write("in/a.json", '{"n":1}')
    lake.run({"source": source})
    lake.write("in/b.json", '{"n":"x"}')
    lake.run({"source": {**source, "schema_hints": "n STRING"}})
    assert lake.values("n") == [("1",), ("x",)]
