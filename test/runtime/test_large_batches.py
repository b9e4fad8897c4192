"""A large batch is read once if it is ordinary, and gives the same table if it is not."""

import json
from datetime import date

import pytest
from file_reading import save

from contractforge_runner.errors import QualityError
from contractforge_runner.quality.batch import Sorting
from contractforge_runner.sources.files import csv_parser, json_rows, source
from contractforge_runner.writing import one_pass
from crashes import Killed, dying
from repairing import assert_audited, files, repair, typed

RULES = {"not_null": ["name"], "unique_key": ["id"]}
FIRST = "id,name,day\n1,a,2026-01-01\n"


@pytest.fixture(autouse=True)
def passes(monkeypatch):
    """Every batch counts as large. The list names the work that haste is meant to spare."""
    monkeypatch.setattr(source, "LARGE_BYTES", 0)
    monkeypatch.setattr(csv_parser, "SMALL_BYTES", 0)
    made = []
    for owner, name in ((Sorting, "check"), (json_rows, "infer")):
        work = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, work=work, name=name: made.append(name) or work(*given))
    return made


def started(lake, passes, contract, content=FIRST):
    lake.write("in/1", content)
    lake.run(contract)
    passes.clear()
    return contract


def refs(lake):
    return [row.name for row in lake.spark.table(f"{lake.name()}.refs").collect()]


@pytest.mark.every_engine
def test_an_append_is_written_as_it_is_checked_and_its_rejected_rows_can_be_replayed(lake, passes):
    partitioned = {"aws": {"iceberg": {"partition_by": ["name"]}, "max_quarantined_ratio": 1}}
    fields = {"filter_expression": "id <> 6", "extensions": partitioned, **typed(id="INT", day="DATE")}
    contract = started(lake, passes, files(quality_rules=RULES, **fields))
    lake.write("in/2", "id,name,day\n1,b,\n3,,1582-10-10\n4,d,soon\n5,e\n6,f,\n")
    run = lake.run(contract)
    assert passes == []
    assert (run["rows_read"], run["rows_written"], run["rows_quarantined"]) == (4, 1, 3)
    assert json.loads(run["metrics_json"])["rows_filtered"] == 1
    assert lake.values("id", "name") == [(1, "a"), (1, "b")]
    payloads = sorted(row["record_payload"] for row in lake.evidence("quarantine"))
    assert [json.loads(each).get("day") for each in payloads] == ["1582-10-10", "soon", None]
    assert repair(lake, files(**fields), "replay")["rows_resolved"] == 1
    assert lake.values("id", "day")[-1] == (3, date(1582, 10, 10))
    assert_audited(lake)


@pytest.mark.every_engine
@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_a_batch_that_fails_a_rule_leaves_the_table_as_it_was(lake, passes, mode):
    whole = {"type": "csv", "path": "s3://landing/in/", "options": {"header": True}}
    contract = started(lake, passes, {"source": whole, "mode": mode, "quality_rules": RULES})
    lake.write("in/1", "id,name,day\n2,b,\n2,c,\n")
    with pytest.raises(QualityError, match=r"1 value\(s\) of \(id\) stand in more than one row"):
        lake.run(contract)
    assert (lake.values("name"), refs(lake)) == ([("a",)], ["main"])
    lake.write("in/1", "id,name,day\n1,b,\n")
    with dying("after the commit"), pytest.raises(Killed):
        lake.run(contract)
    assert passes == []
    assert lake.run(contract)["skip_reason"] == "already_committed"
    assert lake.values("name") == ([("a",), ("b",)] if mode == "append" else [("b",)])


@pytest.mark.every_engine
def test_a_quoted_line_break_or_many_rejected_rows_make_it_read_again(lake, passes, monkeypatch):
    contract = started(lake, passes, files(quality_rules=RULES))
    lake.write("in/2", 'id,name,day\n2,"two\nlines",\n')
    assert lake.run(contract)["rows_quarantined"] == 0
    monkeypatch.setattr(one_pass, "REJECTED_VALUES", 0)
    lake.write("in/3", "id,name,day\n3,c,\n4,,\n")
    assert lake.run(contract)["rows_quarantined"] == 1
    assert passes == ["check", "check"]
    assert (lake.values("name"), refs(lake)) == ([("a",), ("c",), ("two\nlines",)], ["main"])
    assert_audited(lake)


def test_a_batch_for_a_partitioned_table_may_be_rejected_whole(lake, passes):
    partitioned = {"aws": {"iceberg": {"partition_by": ["day"]}}}
    contract = started(lake, passes, files(quality_rules=RULES, extensions=partitioned))
    lake.write("in/2", "id,name,day\n2,,2026-01-02\n")
    run = lake.run(contract)
    assert (run["rows_written"], run["rows_quarantined"], refs(lake)) == (0, 1, ["main"])


def test_json_is_inferred_only_when_a_record_has_something_new(lake, passes, monkeypatch):
    usual = '{"id": 1, "price": 1.50, "at": {"x": [1.5, null]}}\n'
    monkeypatch.setattr(json_rows, "_SAMPLE_BYTES", len(usual) + 1)
    json_files = {"type": "incremental_files", "path": "s3://landing/in/", "format": "json"}
    contract = started(lake, passes, {"source": json_files, **typed(price="STRING")}, usual)

    def last_row(number, line):
        passes.clear()
        lake.write(f"in/{number}", usual + line)
        run = lake.run(contract)
        return [row for row in lake.rows() if row["id"] == number], run["rows_quarantined"], "infer" in passes

    assert last_row(2, '{"price":2.10,"id":2,"at":null}\nno JSON') == (
        [{"id": 2, "price": "2.10", "at": None}],
        1,
        False,
    )
    assert last_row(3, '{"ID": 3}') == ([{"id": 3, "price": None, "at": None}], 0, True)
    assert last_row(4, '{"id": 4, "at": {"y": true}}')[0][0]["at"] == {"x": None, "y": True}


def test_parquet_with_nested_values_keeps_its_rejected_rows_whole(lake, passes):
    contract = {"source": {"type": "parquet", "path": "s3://landing/in/"}, "quality_rules": RULES}
    nested = "map('k', array(1.50, NULL)) AS m, X'00FF' AS b, TIMESTAMP_NTZ '0001-01-01 00:00:00.000001' AS at"
    file = save(lake, "parquet", f"SELECT 1 AS id, 'a' AS name, {nested}")
    lake.run(contract)
    file.unlink()
    passes.clear()
    save(lake, "parquet", f"SELECT id, name, {nested} FROM VALUES (2, 'b'), (3, NULL) AS v(id, name)")
    assert (lake.run(contract)["rows_quarantined"], passes) == (1, [])
    repair(lake, {"source": contract["source"]}, "replay")
    assert lake.values("count(1)", "count(DISTINCT to_json(struct(m, b, string(at))))") == [(3, 1)]
