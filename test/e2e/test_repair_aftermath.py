"""What repairs leave behind: nothing of an erased value, and nothing half done after a kill."""

import pytest

from crashes import BOUNDARIES, Killed, dying
from repairing import assert_audited, date_range, files, holders, reasons, repair, typed

PLANTED = "zq81@example.com"
KEYED = {"mode": "upsert", "merge_keys": ["id"]}


@pytest.mark.parametrize(
    "fields",
    [
        pytest.param({}, marks=pytest.mark.every_engine),
        {"mode": "historical", "merge_keys": ["id"]},
        {**KEYED, "extensions": {"aws": {"iceberg": {"table_properties": {"write.merge.mode": "merge-on-read"}}}}},
    ],
    ids=["append", "history", "merge-on-read"],
)
def test_after_an_erasure_no_file_of_the_warehouse_holds_the_value(lake, fields):
    contract = files(**typed(n="INT"), **fields)
    lake.write("in/a.csv", f"id,email,n\n1,{PLANTED},1\n2,b@example.com,1\n3,{PLANTED},x\n4,{PLANTED},1,2\n5,c,y\n")
    lake.run(contract)
    lake.write("in/b.csv", f"id,email,n\n1,{PLANTED},2\n6,d,1\n")
    lake.run(contract)
    lake.write("in/c.csv", "id,email,n\n7,e,1\n")
    assert {path.rpartition(".")[2] for path in holders(lake, PLANTED)} == {"parquet", "avro"}
    report = repair(lake, contract, "erase", where=f"email = '{PLANTED}'", values=[PLANTED])
    assert (report["rejected_records_erased"], report["source_files"]) == (
        2,
        [f"s3://landing/in/{n}.csv" for n in "ab"],
    )
    assert holders(lake, PLANTED) == []
    assert repair(lake, files(**typed(n="STRING"), **fields), "replay")["rows_resolved"] == 1
    assert lake.values("id") == [("2",), ("5",), ("6",)]
    assert_audited(lake)


def test_an_erasure_reaches_the_remembered_sequences_of_a_deleted_key(lake):
    changes = {"sequence_by": "n", "delete_when": "op = 'D'"}
    contract = files(**typed(n="INT"), **KEYED, extensions={"aws": {"changes": changes}})
    for name, rows in (("a", f"{PLANTED},1,I\nother,1,I"), ("b", f"{PLANTED},2,D")):
        lake.write(f"in/{name}.csv", f"id,n,op\n{rows}\n")
        lake.run(contract)
    assert any("/state/" in path for path in holders(lake, PLANTED))
    repair(lake, contract, "erase", where=f"id = '{PLANTED}'", values=[PLANTED])
    assert (holders(lake, PLANTED), lake.values("id")) == ([], [("other",)])


ASKED = {
    "replay": ({}, ["1", "2", "3"]),
    "backfill": ({"allowLoss": True}, ["1", "2", "3"]),
    "undo": ({}, ["1", "2", "3"]),
    "rebuild": ({}, ["1", "2", "3"]),
    "erase": ({"where": f"v = '{PLANTED}'", "values": [PLANTED]}, ["1"]),
}


@pytest.mark.parametrize("kind", ASKED)
def test_a_repair_survives_a_kill_at_each_boundary(lake, kind):
    settings, expected = ASKED[kind]
    if kind == "backfill":
        settings = {**settings, "range": date_range("day", "2026-01-01", "2026-02-01")}
    lake.write("in/a.csv", f"id,day,v\n1,2026-01-01,a\n2,2026-01-02,{PLANTED}\n3,2026-01-03,{PLANTED}\n")
    rule = {"name": "early", "expression": "id < 3", "severity": "quarantine"}
    lake.run(files(**typed(day="DATE"), quality_rules={"expressions": [rule]}))
    today = files(**typed(day="DATE", **({"id": "INT"} if kind == "rebuild" else {})))
    for boundary in BOUNDARIES:
        # Once the repair has committed, it is the runs that take up its work that die.
        with pytest.raises(Killed), dying(boundary):
            if boundary == "between evidence writes":
                lake.run(today)
            repair(lake, today, kind, **settings)
        if boundary == "before the commit":
            assert lake.values("id") == [("1",), ("2",)]
    lake.run(today)
    if kind != "erase":
        repair(lake, today, "replay")
    assert lake.values("string(id)") == [(each,) for each in expected]
    assert (list(lake.rows()[0]), reasons(lake)) == (["id", "day", "v"], ["resolved"])
    assert kind != "erase" or holders(lake, PLANTED) == []
    assert (
        sum(f'"kind": "{kind}"' in run["metrics_json"] and run["write_committed"] for run in lake.evidence("runs")) == 1
    )
    assert_audited(lake)
