import json

import pytest

from contractforge_runner.errors import PreparationError, WriteRefusedError

KEYED = {
    "upsert": {},
    "hash_diff_upsert": {"hash_strategy": "all_columns_except"},
    "historical": {},
    "snapshot_reconcile_soft_delete": {},
}
HASH_DIFF = {"mode": "hash_diff_upsert", "merge_keys": ["id"]}
SNAPSHOT = {"mode": "snapshot_reconcile_soft_delete", "merge_keys": ["id"]}


def counts(run):
    return tuple(run[f"rows_{name}"] for name in ("inserted", "updated", "deleted", "written"))


@pytest.mark.parametrize("mode", KEYED)
@pytest.mark.usefixtures("any_size")
def test_counts_are_logical_whatever_the_columns_are_called(lake, mode):
    columns = "`Order Id`, `a.b`, m"
    fields = {"mode": mode, "merge_keys": ["order id"], "quality_rules": {"not_null": ["a.b"]}, **KEYED[mode]}
    lake.load(columns, "(1, 'a', map(1, 1)), (2, 'b', NULL), (3, 'c', NULL), (4, 'd', map(1, 1))", **fields)
    run = lake.load(columns, "(1, 'a', map(1, 1)), (2, 'B', NULL), (3, 'c', NULL), (4, 'd', map(1, 2))", **fields)
    assert counts(run) == (0, 2, 0, 2)
    assert (2, "B") in lake.values("`Order Id`", "`a.b`")
    snapshots = lake.spark.sql(f"SELECT summary['contractforge.run-id'] FROM {lake.name()}.snapshots").collect()
    assert len(snapshots) == 2
    assert (run["run_id"],) in snapshots


@pytest.mark.usefixtures("any_size")
def test_upsert_adds_a_column_and_keeps_one_that_the_rows_lack(lake):
    lake.load("id, n", "(1, 'a')", mode="upsert", merge_keys=["id"])
    lake.load("id, note", "(1, 'hello'), (2, 'new')", mode="upsert", merge_keys=["id"])
    assert lake.values("*") == [(1, "a", "hello"), (2, None, "new")]


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("mode", ["upsert", "hash_diff_upsert"])
def test_a_batch_in_which_every_row_is_new_or_changed(lake, mode):
    fields = {"mode": mode, "merge_keys": ["id"], **KEYED[mode]}
    lake.load("id, n", "(1, 'a')", **fields)
    assert counts(lake.load("id, n", "(2, 'a'), (3, 'a')", **fields)) == (2, 0, 0, 2)
    assert counts(lake.load("id, n", "(3, 'b'), (4, 'b')", **fields)) == (1, 1, 0, 2)
    assert lake.values("id", "n") == [(1, "a"), (2, "a"), (3, "b"), (4, "b")]


@pytest.mark.every_engine
def test_upsert_takes_expressions_that_merge_would_refuse(lake):
    contract = """
        source: {type: csv, path: s3://landing/a.csv, options: {header: true}}
        mode: upsert
        merge_keys: [id]
        transform: {derive: {file: input_file_name(), token: uuid()}}
        """
    for content in ("id,n\n1,a\n", "id,n\n1,b\n2,c\n"):
        lake.write("a.csv", content)
        lake.run(contract)
    assert lake.values("n", "file LIKE '%/a.csv'", "length(token)") == [("b", True, 36), ("c", True, 36)]


@pytest.mark.every_engine
def test_row_hash_has_the_published_values(lake):
    lake.load("id, c, n", "(1, 'blue', 7), (2, 'blue', NULL), (3, '', 7)", **HASH_DIFF, hash_keys=["c", "id", "n"])
    assert [row_hash for _, row_hash in lake.values("id", "row_hash")] == [
        "a0b72a8a8e33544480eee35669cea924b2b91d5222f961f29026ad1e4f2aa3b0",
        "170937543a3c5e6ebf4100304e5fa084f19915e1981db63f8fa9b2fa0a85e33c",
        "2ebd51a2a8acc90dccc7b34c66ec4e6c1daa0206663ab28e6fee0e6422a76c8d",
    ]


@pytest.mark.parametrize(
    "hashing", [{"hash_keys": ["p", "q", "list", "is_active", "amt"]}, {"hash_strategy": "all_columns_except"}]
)
def test_hash_diff_sees_every_change_and_commits_nothing_without_one(lake, hashing):
    derive = {"amt": "amt * 100", "loaded": "current_timestamp()"}
    fields = {**HASH_DIFF, **hashing, "transform": {"derive": derive}}
    columns = "id, p, q, list, is_active, amt"
    before = r"""(1, 'a\u001Fb', 'c', NULL, true, 1), (2, 'a', 'c', array('a, b'), true, 1),
        (3, 'a', 'c', NULL, true, 1), (4, 'a', 'c', NULL, true, 1), (5, '\u0000', 'c', NULL, true, 1)"""
    after = r"""(1, 'a', 'b\u001Fc', NULL, true, 1), (2, 'a', 'c', array('a', 'b'), true, 1),
        (3, 'a', 'c', NULL, false, 1), (4, 'a', 'c', NULL, true, 2), (5, NULL, 'c', NULL, true, 1)"""
    lake.load(columns, before, **fields)
    changed = lake.load(columns, after, **fields)
    assert counts(changed) == (0, 5, 0, 5)
    again = lake.load(columns, after, **fields)
    assert (again["status"], again["skip_reason"], again["write_committed"]) == ("SKIPPED", "no_hash_changes", False)
    assert again["table_version_after"] == changed["table_version_after"]
    assert json.loads(again["operation_metrics_json"])["hash_input_columns"] == ["p", "q", "list", "is_active", "amt"]


@pytest.mark.every_engine
@pytest.mark.usefixtures("any_size")
def test_snapshot_deactivates_the_missing_but_not_the_quarantined(lake):
    fields = {**SNAPSHOT, "quality_rules": {"not_null": ["n"]}, "transform": {"derive": {"at": "now()"}}}
    lake.load("id, n", "(1, 'a'), (2, 'b'), (3, 'c')", **fields)
    run = lake.load("id, n", "(1, 'a'), (2, NULL)", **fields)
    assert counts(run) == (0, 0, 1, 0)
    assert lake.values("id", "is_active", "deleted_at IS NULL") == [(1, True, True), (2, True, True), (3, False, False)]
    assert counts(lake.load("id, n", "(1, 'a'), (2, 'b'), (3, 'c')", **fields)) == (0, 1, 0, 1)
    assert lake.values("is_active", "deleted_at") == [(True, None)] * 3


def test_snapshot_does_not_delete_what_an_unreadable_key_may_be(lake):
    fields = {**SNAPSHOT, "transform": {"cast": {"id": "INT"}}}
    lake.load("id", "('1'), ('2')", **fields)
    with pytest.raises(WriteRefusedError, match="unreadable"):
        lake.load("id", "('1'), ('2?')", **fields)


def test_snapshot_does_not_delete_what_a_malformed_record_may_be(lake):
    source = {"type": "csv", "path": "s3://landing/a", "options": {"header": True}, "read": {"source_complete": True}}
    lake.write("a", "name,id\na,1\nb,2\n")
    lake.run({"source": source, **SNAPSHOT})
    lake.write("a", "name,id\na,1\nb, inc,2\n")
    with pytest.raises(WriteRefusedError, match="malformed"):
        lake.run({"source": source, **SNAPSHOT})
    assert lake.values("is_active") == [(True,), (True,)]


def test_a_source_column_may_not_stand_in_for_a_control_column(lake):
    with pytest.raises(PreparationError, match="already have a column 'is_active'"):
        lake.load("id, is_active", "(1, false)", **SNAPSHOT)


@pytest.mark.parametrize("mode", [{"mode": "overwrite"}, SNAPSHOT], ids=["overwrite", "snapshot"])
def test_an_empty_source_empties_a_table_only_when_allowed(lake, mode):
    source = {"type": "csv", "path": "s3://landing/in/", "options": {"header": True}, "read": {"source_complete": True}}
    lake.write("in/a.csv", "id,n\n1,a\n")
    lake.run({"source": source, **mode})
    for nothing in ("id,n\n", ""):
        lake.write("in/a.csv", nothing)
        with pytest.raises(WriteRefusedError, match="allow_empty"):
            lake.run({"source": source, **mode})
    assert lake.values("id", "n") == [("1", "a")]
    run = lake.run({"source": source, **mode, "extensions": {"aws": {"allow_empty": True}}})
    assert counts(run) == (0, 0, 1, 0)
    assert [row for row in lake.rows() if row.get("is_active", True)] == []


def test_an_empty_source_empties_a_table_with_a_required_column(lake):
    lake.spark.sql(f"CREATE DATABASE glue_catalog.{lake.database}")
    lake.spark.sql(f"CREATE TABLE {lake.name()} (id INT NOT NULL) USING iceberg")
    lake.spark.sql(f"INSERT INTO {lake.name()} VALUES (1)")
    lake.write("in/a.csv", "")
    source = {"type": "csv", "path": "s3://landing/in/", "options": {"header": True}}
    lake.run({"source": source, "mode": "overwrite", "extensions": {"aws": {"allow_empty": True}}})
    assert lake.rows() == []


def test_a_dry_run_checks_and_touches_nothing(lake):
    fields = {"watermark_columns": ["id"], "quality_rules": {"not_null": ["n"]}}
    run = lake.load("id, n", "(1, 'a'), (2, NULL)", **fields, dry_run=True)
    assert (run["status"], run["quality_status"], run["rows_written"]) == ("DRY_RUN", "QUARANTINED", 0)
    assert not lake.exists()
    assert lake.evidence("quarantine") == []
    assert lake.load("id, n", "(1, 'a'), (2, NULL)", **fields)["rows_written"] == 1
