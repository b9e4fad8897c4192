"""`extensions.aws.incremental`: what is read, what is reconciled, and what stops a step."""

import pytest

from contractforge_runner.errors import StateError
from following import KEYED, Chain

POSITIVE = {"expressions": [{"name": "positive", "expression": "n > 0"}]}


@pytest.mark.every_engine
def test_only_changed_rows_are_read_and_what_is_unknown_is_reconciled(lake):
    chain = Chain(lake, "SELECT bronze.id, n, name FROM {bronze} LEFT JOIN {names} USING (n)", **KEYED)
    lake.spark.sql(f"CREATE TABLE {lake.name('names')} USING iceberg AS SELECT 1 AS n, 'one' AS name")
    chain.send(dict.fromkeys(range(10), 1))
    assert chain.follow() == ("whole", 10)
    chain.send({10: 1})
    chain.compact()
    chain.send({0: 2, 1: None, 10: 3})
    assert chain.follow() == ("changes", 2)
    assert lake.values("id", "n") == [(0, 2), *((key, 1) for key in range(2, 10)), (10, 3)]

    lake.spark.sql(f"DELETE FROM {chain.bronze} WHERE id > 2")
    assert chain.follow() == ("whole", 2)
    lake.spark.sql(f"INSERT INTO {lake.name('names')} VALUES (2, 'two')")
    assert chain.follow() == ("whole", 2)
    assert lake.values("id", "name") == [(0, "two"), (2, "one")]


@pytest.mark.every_engine
def test_an_append_goes_on_through_compaction_and_expiry_and_stops_at_an_update(lake):
    chain = Chain(lake)
    chain.send({1: 1})
    chain.follow()
    for key in (2, 3):
        chain.send({key: 1})
        chain.compact()
    chain.expire()
    assert chain.follow() == ("changes", 2)
    assert chain.follow() == (None, 0)
    chain.send({1: 2})
    with pytest.raises(StateError, match=r"had rows updated or deleted.*repair rebuild"):
        chain.follow()
    assert lake.values("id", "n") == [(1, 1), (2, 1), (3, 1)]
    assert lake.spark.table(f"{chain.bronze}.refs").where("type = 'TAG'").count() == 1


def test_an_older_row_returns_when_the_newer_is_rolled_back(lake):
    newest = {"deduplicate": {"keys": ["id"], "order_by": "n"}}
    chain = Chain(lake, "SELECT id % 10 AS id, n FROM {bronze}", **KEYED, transform=newest)
    chain.send({1: 5})
    first = lake.spark.table(f"{chain.bronze}.refs").head().snapshot_id
    chain.send({11: 9, 2: 1})
    chain.follow()
    chain.send({21: 7})
    assert (chain.follow(), lake.values("id", "n")) == (("changes", 1), [(1, 9), (2, 1)])
    chain.call("rollback_to_snapshot", f"snapshot_id => {first}")
    assert (chain.follow(), lake.values("id", "n")) == (("whole", 1), [(1, 5)])


def test_a_rejected_row_deletes_nothing_and_a_history_closes_what_has_gone(lake):
    fields = {"mode": "historical", "merge_keys": ["id"], "quality_rules": POSITIVE}
    chain = Chain(lake, "SELECT id % 10 AS id, n FROM {bronze}", **fields)
    chain.send({1: 1, 11: -1, 2: 1, 3: 1})
    chain.follow()
    chain.send({11: None, 2: -1, 3: None})
    chain.follow()
    assert lake.values("id", "n", "is_current") == [(1, 1, True), (2, 1, True), (3, 1, False)]
