import json
import time
from types import SimpleNamespace

import pytest

from contractforge_runner import commit
from contractforge_runner.errors import WriteRefusedError
from repairing import assert_audited, date_range, files, reasons, repair, typed

KEYED = {"mode": "upsert", "merge_keys": ["id"]}


def allowing(*values):
    return {"quality_rules": {"accepted_values": {"v": list(values)}}}


def test_a_replayed_change_takes_its_place_in_the_sequence_and_a_filtered_one_is_resolved(lake):
    fields = {**KEYED, **typed(n="INT"), "extensions": {"aws": {"changes": {"sequence_by": "n"}}}}
    lake.write("in/a.csv", "id,n,v\n1,2,ok\n1,1,older\n2,1,ok\n2,2,newer\n3,1,unwanted\n")
    lake.run(files(**fields, **allowing("ok")))
    repair(lake, files(**fields, filter_expression="v <> 'unwanted'"), "replay")
    assert (lake.values("id", "v"), reasons(lake)) == ([("1", "ok"), ("2", "newer")], ["resolved"] * 3)


def test_rejected_records_are_deleted_when_their_time_is_up(lake, monkeypatch):
    lake.write("in/a.csv", "id,v\n1,a\n2,b\n")
    lake.run(files(**allowing("a")))
    kept = lake.folder / "s3/warehouse/_contractforge/repairs"
    assert len(list(kept.rglob("*.parquet"))) == 1
    monkeypatch.setattr(commit.kept, "time", SimpleNamespace(time=lambda: time.time() + 91 * 86_400))
    lake.run(files(**allowing("a")))
    assert list(kept.rglob("*.parquet")) == []


@pytest.mark.every_engine
def test_a_replay_loads_what_now_passes_once_and_gives_the_rest_new_reasons(lake):
    lake.write("in/a.csv", "id,n,v\n1,1,a\n2,2.5,a\n3,x,a\n4,4,a,surplus\n5,5.5,b\n")
    lake.run(files(**typed(n="INT")))
    today = files(**typed(n="DECIMAL(12,1)"), **allowing("a"))
    preview = repair(lake, today, "replay", execute=False)
    assert (preview["rows_resolved"], preview["rows_still_rejected"], lake.values("n")) == (1, 3, [(1,)])
    assert repair(lake, today, "replay")["requested_by"] == "ada"
    assert repair(lake, today, "replay")["rows_resolved"] == 0
    assert lake.values("id", "string(n)") == [("1", "1.0"), ("2", "2.5")]
    found = reasons(lake)
    assert (len(found), found.count("resolved"), found.count("v_accepted_values")) == (4, 1, 1)
    assert any("DECIMAL(12,1)" in reason for reason in found)
    last = max(lake.evidence("runs"), key=lambda run: run["finished_at_utc"])
    assert json.loads(last["metrics_json"])["rows_awaiting_replay"] == 3
    assert_audited(lake)


def test_a_replay_keeps_the_order_of_loads_and_never_overwrites_a_later_row(lake):
    for name, rows in (("a", "1,old\n2,first\n3,ok"), ("b", "1,ok\n2,second\n3,newer")):
        lake.write(f"in/{name}.csv", f"id,v\n{rows}\n")
        lake.run(files(**KEYED, **allowing("ok"), extensions={"aws": {"max_quarantined_ratio": 1}}))
    repair(lake, files(**KEYED), "replay")
    assert lake.values("id", "v") == [("1", "ok"), ("2", "second"), ("3", "newer")]
    assert_audited(lake)


def test_a_replay_of_records_from_before_and_after_a_new_column_updates_each(lake):
    strict = files(**KEYED, extensions={"aws": {"max_quarantined_ratio": 1}})
    for at, text in enumerate(["id,v\n1,ok\n2,ok\n", "id,v\n1,a\n", "id,v,w\n2,ok,old\n", "id,v,w\n2,ok,new\n"]):
        lake.write(f"in/{at}.csv", text)
        rule = {"name": "known", "expression": "v = 'ok'" if at < 2 else "w = 'old'", "severity": "quarantine"}
        lake.run({**strict, "quality_rules": {"expressions": [rule]}})
    assert repair(lake, files(**KEYED), "replay")["rows_resolved"] == 2
    assert lake.values("id", "v", "w") == [("1", "a", None), ("2", "ok", "new")]


def test_a_replayed_item_of_an_array_comes_without_its_siblings(lake):
    def contract(most):
        shape = {"arrays": [{"path": "ns", "mode": "explode", "alias": "n"}]}
        rule = {"name": "small", "expression": f"n <= {most}", "severity": "quarantine"}
        source = {"type": "sql", "query": "SELECT 1 AS id, array(1, 2, 3) AS ns"}
        return {"source": source, "layer": "silver", "shape": shape, "quality_rules": {"expressions": [rule]}}

    lake.run(contract(1))
    repair(lake, contract(3), "replay")
    assert lake.values("n") == [(1,), (2,), (3,)]


def test_rows_that_the_first_release_quarantined_are_replayed_from_their_payloads(lake):
    lake.write("in/a.csv", "id,n,v\n1,1,a\n")
    lake.run(files(**typed(n="INT")))
    payloads = ['{"id":"2","n":2,"v":"b"}', '{"id":"3","v":"a","n":"3.5"}', '{"id":"4","_corrupt_record":"4,,,"}']
    rows = ", ".join(
        f"('old', '{lake.name()}', 'r', 'r', '{each}', NULL, 'r', current_timestamp())" for each in payloads
    )
    lake.spark.sql(f"INSERT INTO glue_catalog.{lake.evidence_database}.ctrl_ingestion_quarantine VALUES {rows}")
    today = files(**typed(n="DECIMAL(12,1)"))
    [problem] = repair(lake, today, "replay")["problems"]
    assert problem.startswith("1 row(s) were quarantined before records were kept")
    assert repair(lake, today, "replay")["rows_resolved"] == 0
    assert lake.values("id", "string(n)") == [("1", "1.0"), ("2", "2.0"), ("3", "3.5")]


def test_a_backfill_reloads_its_range_and_regular_loads_go_on_without_duplicates(lake):
    contract = files(**typed(day="DATE", id="INT"))
    lake.write("in/a.csv", "id,day\n1,2026-01-05\n1,2026-01-05\n2,2026-02-05\n3,2026-03-05\nx,2026-01-06\n")
    lake.run(contract)
    lake.spark.sql(f"DELETE FROM {lake.name()} WHERE id = 2")
    lake.write("in/b.csv", "id,day\n4,2026-01-07\n5,2026-03-07\ny,2026-01-08\n")
    months = date_range("day", "2026-01-01", "2026-03-01", "1 month")
    assert repair(lake, contract, "backfill", range=months)["rows_written"] == 4
    assert lake.values("id") == [(1,), (1,), (2,), (3,), (4,)]
    lake.run(contract)
    assert (lake.values("id"), len(reasons(lake))) == ([(1,), (1,), (2,), (3,), (4,), (5,)], 2)
    (lake.folder / "landing/in/b.csv").unlink()
    with pytest.raises(WriteRefusedError, match=r"1 row\(s\) .* would be lost.*--allow-loss"):
        repair(lake, contract, "backfill", range=months)
    assert_audited(lake)


def test_a_keyed_backfill_counts_the_rows_that_it_replaces(lake):
    contract = files(**typed(day="DATE"), mode="upsert", merge_keys=["id"])
    lake.write("in/a.csv", "id,day,name\n1,2026-01-05,a\n2,2026-01-06,b\n")
    lake.run(contract)
    lake.write("in/a.csv", "id,day,name\n1,2026-01-05,x\n2,2026-01-06,b\n3,2026-01-07,c\n")
    found = repair(lake, contract, "backfill", range=date_range("day", "2026-01-01", "2026-02-01", "1 month"))
    assert (found["rows_written"], found["rows_replaced"]) == (2, 1)


def test_a_backfill_empties_a_range_that_the_source_no_longer_holds_if_loss_is_allowed(lake):
    contract = files(**typed(day="DATE"))
    lake.write("in/a.csv", "id,day\n1,2026-01-05\n")
    lake.write("in/b.csv", "id,day\n2,2026-02-05\n")
    lake.run(contract)
    (lake.folder / "landing/in/a.csv").unlink()
    repair(lake, contract, "backfill", range=date_range("day", "2026-01-01", "2026-02-01", "1 month"), allowLoss=True)
    assert lake.values("id") == [("2",)]
    assert_audited(lake)


def test_a_deployed_window_duplicates_nothing_and_then_lets_regular_loading_go_on(lake):
    lake.write("in/a.csv", "id,day\n1,2026-01-05\n")
    lake.run(files(**typed(day="DATE")))
    window = {"column": "day", "start": "2026-01-01", "end": "2026-02-01", "every": "1 month"}
    contract = files(**typed(day="DATE"), execution={"window": window})
    lake.write("in/b.csv", "id,day\n2,2026-01-06\n3,2026-02-06\n")
    assert [lake.run(contract)["rows_written"] for _ in range(2)] == [1, 1]
    assert lake.values("id") == [("1",), ("2",), ("3",)]


@pytest.mark.every_engine
def test_an_undo_takes_back_rows_columns_progress_and_rejections(lake):
    lake.write("in/a.csv", "id,n\n1,10\n")
    before = files(**typed(n="INT"))
    first = lake.run(before)
    lake.write("in/b.csv", "id,n,extra\n2,2.5,e\n3,x,e\n")
    lake.run(files(**typed(n="DECIMAL(12,1)"), schema_policy="permissive"))
    assert repair(lake, before, "undo")["files"] == ["s3://landing/in/b.csv"]
    assert (lake.rows(), reasons(lake)) == ([{"id": "1", "n": 10}], ["resolved"])
    lake.write("in/b.csv", "id,n\n2,2\n")
    assert lake.run(before)["rows_written"] == 1
    assert len(repair(lake, before, "undo", run=first["run_id"])["runs_undone"]) == 2
    assert lake.rows() == []
    with pytest.raises(WriteRefusedError, match="no load that can be undone"):
        repair(lake, before, "undo")
    assert lake.run(before)["rows_written"] == 2
    assert_audited(lake)


@pytest.mark.every_engine
def test_a_rebuild_takes_a_new_mode_and_counts_what_the_source_has_forgotten(lake):
    for name, row in (("a", "1,a"), ("b", "1,b"), ("c", "2,c")):
        lake.write(f"in/{name}.csv", f"id,v\n{row}\n")
        lake.run(files(mode="historical", merge_keys=["id"]))
    today = files(**KEYED, **typed(id="INT"))
    with pytest.raises(WriteRefusedError, match=r"1 row\(s\) .* would be lost"):
        repair(lake, today, "rebuild")
    assert repair(lake, today, "rebuild", allowLoss=True)["rows_after"] == 2
    assert sorted(lake.rows(), key=str) == [{"id": 1, "v": "b"}, {"id": 2, "v": "c"}]
    assert lake.run(today)["skip_reason"] == "no_new_input"
