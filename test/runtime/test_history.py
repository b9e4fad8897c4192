import json

import pytest

from contractforge_runner.errors import WriteRefusedError

HISTORY = {"mode": "historical", "merge_keys": ["id"]}
EVENTS = {**HISTORY, "scd2_effective_from_column": "at", "scd2_sequence_by": "seq", "scd2_change_columns": ["v"]}


def event(seq, value, key=1):
    return f"({key}, {seq}, '2026-01-0{seq}', '{value}')"


def versions(lake):
    return lake.values("day(valid_from)", "day(valid_to)", "v", "is_current", "changed_columns")


@pytest.mark.every_engine
@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("any_size", ["large with many changes"], indirect=True)
def test_a_version_closes_when_the_next_opens_and_replays_change_nothing(lake):
    fields = {**EVENTS, "scd2_apply_as_deletes": "v = 'gone'"}
    for rows in (event(1, "a"), event(2, "b"), event(1, "a"), event(3, "gone"), event(2, "b")):
        run = lake.load("id, seq, at, v", rows, **fields)
    assert versions(lake) == [(1, 2, "a", False, "seq,at,v"), (2, 3, "b", False, "DELETE")]
    assert (run["rows_written"], run["write_committed"]) == (0, False)
    assert lake.load("id, seq, at, v", event(5, "b"), **fields)["rows_inserted"] == 1


def test_late_rows_follow_the_policy(lake):
    def load(rows, policy):
        return lake.load("id, seq, at, v", rows, **EVENTS, scd2_late_arriving_policy=policy)

    load(event(3, "c"), "reject")
    assert load(event(3, "c"), "reject")["rows_written"] == 0
    with pytest.raises(WriteRefusedError, match="no newer"):
        load(event(2, "b"), "reject")
    assert load(event(2, "b"), "ignore")["rows_written"] == 0
    run = load(event(2, "b"), "apply")
    assert (run["rows_inserted"], run["rows_expired"]) == (1, 1)
    assert versions(lake) == [(2, 3, "b", False, "seq,at,v"), (3, None, "c", True, None)]


def test_ignore_and_reject_remember_deletes_and_repeats(lake):
    def load(rows, policy):
        fields = {**EVENTS, "scd2_apply_as_deletes": "v = 'gone'", "scd2_late_arriving_policy": policy}
        return lake.load("id, seq, at, v", ", ".join(rows), **fields)

    events = [event(1, "a"), event(9, "gone"), event(1, "a", 2), event(9, "a", 2), event(9, "gone", 3)]
    load(events, "reject")
    assert load(events, "reject")["write_committed"] is False
    late = [event(5, "late", key) for key in (1, 2, 3)]
    with pytest.raises(WriteRefusedError, match=r"3 row\(s\) are no newer"):
        load(late, "reject")
    assert json.loads(load(late, "ignore")["metrics_json"])["rows_late"] == 3
    assert lake.values("id", "v", "is_current") == [(1, "a", False), (2, "a", True)]


def test_tied_events_go_by_delivery_and_reading_them_again_changes_nothing(lake):
    source = {"type": "csv", "path": "s3://landing/a.csv", "options": {"header": True}}
    contract = {**EVENTS, "source": source, "scd2_apply_as_deletes": "v = 'gone'"}
    events = {1: ["z", "a"], 2: ["a", "z", "b", "a"], 3: ["a", "gone"], 4: ["a", "gone", "b"]}
    lake.write("a.csv", "id,seq,at,v\n" + "".join(f"{k},5,2026-01-05,{v}\n" for k in events for v in events[k]))
    assert [lake.run(contract)["rows_written"] for _ in range(2)] == [9, 0]
    lake.write("a.csv", "id,seq,at,v\n2,1,2026-01-01,first\n")
    lake.run(contract)
    assert [row[:2] for row in lake.values("id", "v", "is_current") if row[2]] == [("1", "a"), ("2", "a"), ("4", "b")]
    assert lake.values("count(1)") == [(10,)]


def test_a_history_that_is_not_in_the_order_of_its_sequence_stays_as_it_is(lake):
    """Version 0.1.0 made a late row current."""
    lake.load("id, seq, at, v", f"{event(3, 'c')}, {event(4, 'b')}", **EVENTS)
    lake.spark.sql(f"UPDATE {lake.name()} SET seq = 2 WHERE v = 'b'")
    lake.load("id, seq, at, v", f"{event(2, 'b')}, {event(5, 'e')}", **EVENTS)
    assert [version[:4] for version in versions(lake)] == [(3, 4, "c", False), (4, 5, "b", False), (5, None, "e", True)]


@pytest.mark.parametrize("column", ["at", "valid_from"])
def test_an_effective_time_in_a_declared_spelling_orders_the_versions(lake, column):
    fields = {**HISTORY, "scd2_effective_from_column": column, "scd2_change_columns": ["v"]}
    fields["extensions"] = {"aws": {"formats": {column: {"timestamp": "dd/MM/yyyy"}}}}
    lake.load(f"id, {column}, v", "(1, '01/02/2026', 'a'), (1, '02/01/2026', 'a')", **fields)
    lake.load(f"id, {column}, v", "(1, '09/01/2026', 'b')", **fields)
    assert [version[:4] for version in versions(lake)] == [(1, None, "a", True), (2, 9, "a", False), (9, 1, "b", False)]


def test_load_time_columns_are_no_change(lake):
    fields = {**HISTORY, "transform": {"derive": {"seen": "current_timestamp()", "stamp": "string(seen)"}}}
    for rows in ("(1, 'a')", "(1, 'a')", "(1, 'b')"):
        lake.load("id, v", rows, **fields)
    old, new = sorted(lake.rows(), key=lambda row: row["v"])
    assert (old["valid_to"], old["changed_columns"]) == (new["valid_from"], "v")
    assert list(new)[-5:] == ["row_hash", "valid_from", "valid_to", "is_current", "changed_columns"]
