"""A column that a file lacks is NULL in new rows, keeps its value in updated ones, and is no change."""

import pytest

FILES = {"type": "incremental_files", "format": "csv", "path": "s3://landing/", "options": {"header": True}}
CHANGES = {"extensions": {"aws": {"changes": {"sequence_by": "seq", "delete_when": "a = 'gone'"}}}}
HASHED = {"hash_strategy": "all_columns_except", "hash_exclude_columns": ["seq"]}
MODES = {
    "upsert": {"mode": "upsert"},
    "hash diff": {"mode": "hash_diff_upsert", **HASHED},
    "history": {"mode": "historical"},
}


@pytest.mark.parametrize("mode", MODES)
def test_each_row_lacks_what_its_own_file_lacks(lake, mode):
    contract = {"source": FILES, "merge_keys": ["id"], **MODES[mode]}
    lake.write("a.csv", "id,a,b\n1,x,kept\n2,x,kept\n3,x,emptied\n")
    lake.run(contract)
    lake.write("b.csv", "id,a\n1,y\n2,x\n4,x\n")
    lake.write("c.csv", "id,a,b,c\n3,x,,\n")
    run = lake.run(contract)
    current = [(row["id"], row["a"], row["b"]) for row in lake.rows() if row.get("is_current", True)]
    assert sorted(current) == [("1", "y", "kept"), ("2", "x", "kept"), ("3", "x", None), ("4", "x", None)]
    assert (run["rows_inserted"], run["rows_updated"]) == (1, 2)


@pytest.mark.parametrize(
    "mode",
    [
        {"mode": "hash_diff_upsert", **HASHED, **CHANGES},
        {"mode": "historical", "scd2_sequence_by": "seq", "scd2_apply_as_deletes": "a = 'gone'"},
    ],
    ids=["changes", "history"],
)
def test_a_row_keeps_what_an_earlier_row_of_its_batch_brought(lake, mode):
    contract = {"source": FILES, "merge_keys": ["id"], **mode}
    lake.write("a.csv", "id,a,b,seq\n1,x,old,1\n2,x,old,1\n3,x,stored,5\n")
    lake.run(contract)
    lake.write("b.csv", "id,a,b,seq\n1,x,new,2\n2,gone,old,2\n3,x,late,2\n")
    lake.write("c.csv", "id,a,seq\n1,y,9\n2,y,9\n3,y,9\n")
    lake.run(contract)
    current = [(row["id"], row["a"], row["b"]) for row in lake.rows() if row.get("is_current", True)]
    assert sorted(current) == [("1", "y", "new"), ("2", "y", None), ("3", "y", "stored")]


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("any_size", ["large with few changes"], indirect=True)
def test_the_same_value_in_another_column_is_a_change(lake):
    fields = {"merge_keys": ["id"], **MODES["hash diff"]}
    lake.load("id, stock, reserved", "(1, 5, 0), (2, 7, 7)", **fields)
    lake.load("id, stock", "(1, 7)", **fields)
    lake.load("id, reserved", "(1, 7)", **fields)
    [one, other] = lake.values("stock", "reserved", "row_hash")
    assert one == other


@pytest.mark.parametrize("mode", ["historical", "snapshot_reconcile_soft_delete"])
def test_a_new_empty_or_wider_column_is_no_change(lake, mode):
    fields = {"mode": mode, "merge_keys": ["id"]}
    lake.load("id, f, s", "(1, float(0.1), named_struct('a', 1)), (2, float(0.1), NULL)", **fields)
    wider = "double(float(0.1)), named_struct('a', 1L, 'b', int(NULL)), string(NULL)"
    rows = f"(1, {wider}), (2, double(float(0.1)), NULL, 'filled')"
    assert [lake.load("id, f, s, note", rows, **fields)["rows_updated"] for _ in range(2)] == [1, 0]


def test_hashes_of_unknown_columns_neither_hide_a_change_nor_invent_one(lake):
    fields = {"merge_keys": ["id"], **MODES["hash diff"]}
    lake.load("id, a, b", "(1, 'x', 'y'), (2, 'x', 'y')", **fields)
    lake.spark.sql(f"UPDATE {lake.name()} SET row_hash = IF(id = 1, sha2('x', 256), sha2('x\\u001Fz', 256))")
    assert lake.load("id, a, b", "(1, 'x', 'y'), (2, 'x', 'z')", **fields)["rows_updated"] == 1
    assert lake.values("id", "b") == [(1, "y"), (2, "z")]
