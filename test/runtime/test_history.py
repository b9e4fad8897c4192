import pytest

from contractforge_runner.errors import WriteRefusedError

HISTORY = {"mode": "historical", "merge_keys": ["id"]}
EVENTS = {**HISTORY, "scd2_effective_from_column": "at", "scd2_sequence_by": "seq", "scd2_change_columns": ["v"]}


def event(seq, value):
    return f"(1, {seq}, '2026-01-0{seq}', '{value}')"


def versions(lake):
    return lake.values("day(valid_from)", "day(valid_to)", "v", "is_current", "changed_columns")


@pytest.mark.every_engine
@pytest.mark.usefixtures("any_size")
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
    assert (run["rows_updated"], run["rows_expired"]) == (1, 1)
    assert versions(lake) == [(3, 3, "c", False, "seq,at,v"), (3, None, "b", True, None)]


def test_load_time_columns_are_no_change(lake):
    fields = {**HISTORY, "transform": {"derive": {"seen": "current_timestamp()", "stamp": "string(seen)"}}}
    for rows in ("(1, 'a')", "(1, 'a')", "(1, 'b')"):
        lake.load("id, v", rows, **fields)
    old, new = sorted(lake.rows(), key=lambda row: row["v"])
    assert (old["valid_to"], old["changed_columns"]) == (new["valid_from"], "v")
    assert list(new)[-5:] == ["row_hash", "valid_from", "valid_to", "is_current", "changed_columns"]
