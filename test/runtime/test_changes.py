"""Rows that are ordered across runs: `extensions.aws.changes`, and `deduplicate` by a time."""

import json

import pytest

from contractforge_runner.errors import PreparationError, QualityError
from contractforge_runner.writing import sequences

UPSERT = {"mode": "upsert", "merge_keys": ["id"]}
FILES = {"source": {"type": "incremental_files", "format": "csv", "path": "s3://landing/", "options": {"header": True}}}


def changes(sequence="seq", delete_when="op = 'D'", **more):
    return {"extensions": {"aws": {"changes": {"sequence_by": sequence, "delete_when": delete_when}, **more}}}


def deliver(lake, contract, **files):
    for name, content in files.items():
        lake.write(f"{name}.csv", content)
    return lake.run({**FILES, **contract})


def test_a_tie_goes_to_the_later_row_file_and_run(lake):
    contract, header = (
        {**UPSERT, **changes(["day", "seq"]), "select_columns": ["id", "v", "day", "seq"]},
        "op,id,v,day,seq\n",
    )
    first = "I,1,z,1,5\nU,1,a,1,5\nI,2,a,1,5\nU,2,z,1,5\nI,3,z,1,5\nI,4,z,1,5\nI,5,z,1,5\nD,6,,1,5\nI,7,new,2,\n"
    deliver(lake, contract, a=header + first, b=header + "U,3,a,1,5\n")
    run = deliver(lake, contract, c=header + "U,4,a,1,5\nD,5,,1,5\nI,6,a,1,5\nU,7,old,1,10\nU,1,unordered,,\n")
    assert lake.values("id", "v") == [("1", "a"), ("2", "z"), ("3", "a"), ("4", "a"), ("6", "a"), ("7", "new")]
    assert (run["rows_read"], run["rows_deleted"], json.loads(run["metrics_json"])["rows_late"]) == (5, 1, 1)
    assert [row["rule_name"] for row in lake.evidence("quarantine")] == ["day_seq_not_null"]


def test_a_delete_is_checked_only_for_its_keys_and_sequence(lake):
    fields = {**UPSERT, **changes(), "quality_rules": {"not_null": ["n"]}, "filter_expression": "n < 100"}
    fields["transform"] = {
        "cast": {"part": "INT", "seq": "INT", "n": "INT"},
        "composite_keys": {"id": ["name", "part"]},
    }
    columns = "op, name, part, seq, n"
    lake.load(columns, ", ".join(f"('I', '{name}', string(NULL), '1', '1')" for name in "abcde"), **fields)
    deletes = """('D', 'a', NULL, '2', NULL), ('D', 'b', NULL, '2', 'oops'), ('D', 'c', 'oops', '2', '1'),
        ('D', 'd', NULL, 'oops', '1'), ('D', 'e', NULL, '2', '100')"""
    run = lake.load(columns, deletes, **fields)
    assert (lake.values("name"), run["rows_quarantined"]) == ([("c",), ("d",), ("e",)], 2)


def test_a_delete_condition_that_fits_no_columns_stops_the_run(lake):
    with pytest.raises(PreparationError, match=r"delete_when: .*`po`.*schema_hints"):
        lake.load("id, seq, op", "(1, 1, 'D')", **UPSERT, **changes(delete_when="po = 'D'"))


def test_a_null_value_deletes_its_key_though_the_contract_leaves_the_value_out(lake):
    shape = {
        "parse_json": [{"column": "value", "schema": "v INT", "alias": "body"}],
        "columns": {"key": {"alias": "id", "cast": "STRING"}, "body.v": "v", "offset": "seq"},
    }
    fields = {**UPSERT, **changes(delete_when="value IS NULL"), "shape": shape}
    record = """(binary('{}'), binary({}), {})""".format
    lake.load("key, value, offset", ", ".join(record(key, """'{"v":1}'""", 0) for key in "ab"), **fields)
    run = lake.load("key, value, offset", record("a", "NULL", 1) + ", " + record("b", "'{'", 1), **fields)
    assert (lake.values("id", "v"), run["rows_quarantined"]) == ([("b", 1)], 1)


def test_only_the_leading_times_of_a_deduplication_order_across_runs(lake):
    contract = {**UPSERT, "transform": {"deduplicate": {"keys": ["id"], "order_by": "at DESC, line DESC"}}}
    deliver(lake, contract, a="id,v,at,line\n1,new,2026-01-09T10:00:00Z,1\n2,first,2026-01-09,9\n3,first,9,1\n")
    deliver(lake, contract, b="id,v,at,line\n1,old,2026-01-09T11:00:00+02:00,2\n2,second,2026-01-09,1\n3,second,1,1\n")
    assert lake.values("id", "v") == [("1", "new"), ("2", "second"), ("3", "second")]


def test_a_full_read_may_go_back(lake):
    fields = {**UPSERT, "transform": {"deduplicate": {"keys": ["id"], "order_by": "at"}}}
    lake.load("id, v, at", "(1, 'new', DATE '2026-01-09')", **fields)
    lake.load("id, v, at", "(1, 'restored', DATE '2026-01-01')", **fields)
    assert lake.values("v") == [("restored",)]


def test_a_history_without_a_sequence_drops_a_row_older_than_a_repeat(lake):
    contract = {"mode": "historical", "merge_keys": ["id"], "scd2_change_columns": ["v"]}
    contract["transform"] = {"cast": {"at": "DATE"}, "deduplicate": {"keys": ["id"], "order_by": "at"}}
    for name, row in {"a": "a,2026-01-01", "b": "a,2026-01-09", "c": "late,2026-01-05"}.items():
        deliver(lake, contract, **{name: f"id,v,at\n1,{row}\n"})
    assert lake.values("v", "is_current") == [("a", True)]


def test_a_stated_share_of_quarantined_rows_stops_a_run_before_it_writes(lake):
    fields = {"quality_rules": {"not_null": ["n"]}, "extensions": {"aws": {"max_quarantined_ratio": 0.25}}}
    with pytest.raises(QualityError, match=r"More than 0.25 .*'n_not_null' \(1\)"):
        lake.load("n", "(1), (2), (NULL)", **fields)
    assert lake.load("n", "(1), (2), (3), (NULL)", **fields)["rows_written"] == 3


def test_a_small_commit_leaves_a_large_segment_alone_and_keys_can_be_erased(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(sequences, "_SMALL_SEGMENT", 0)
    folders, state = iter("abcde"), {}

    def uri(folder):
        return str(tmp_path / folder)

    def memory():
        return sequences.Memory.of(spark, uri, state, "by seq")

    def remembered():
        entries = memory().read(spark.range(0).selectExpr("id", "0L AS marks").schema)
        return dict(sequences.latest(entries).collect())

    for sequence, count in enumerate((100, 3, 2)):
        entries = sequences.Entries(spark.range(count).selectExpr("int(id)", f"{sequence} AS marks"), count)
        state = memory().store(entries, state, lambda: next(folders))
    assert [(each["folder"], each["rows"]) for each in state["sequences"]["segments"]] == [("a", 100), ("c", 3)]
    assert remembered() == {**dict.fromkeys(range(100), 0), 0: 2, 1: 2, 2: 1}
    state = sequences.forget(spark, uri, state, spark.range(1, 100), next(folders))
    assert (remembered(), len(state["sequences"]["segments"])) == ({0: 2}, 1)
