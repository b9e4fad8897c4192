"""Reading only changes gives the rows that a rebuild would, through upkeep and repairs."""

import random

import pytest

from contractforge_runner.errors import StateError
from following import KEYED, Chain
from repairing import files, holders, repair


@pytest.mark.parametrize("seed", [1, 2])
def test_a_keyed_step_holds_what_a_rebuild_would(lake, seed):
    chance, upstream = random.Random(seed), {}
    # An update can move a row to another key, or out of the filter.
    chain = Chain(lake, "SELECT id * 2 + n % 2 AS id, n FROM {bronze} WHERE n % 5 > 0", **KEYED)
    events = ["send"] * 5 + ["compact", "expire", "follow", "follow"]
    chance.shuffle(events)
    for event in ["send", "follow", "send", "follow", *events, "follow"]:
        if event == "send":
            rows = {key: chance.choice([None, *range(1, 6)]) for key in chance.sample(range(8), 4)} | {8: 1}
            chain.send(rows)
            upstream = {key: n for key, n in (upstream | rows).items() if n}
        else:
            getattr(chain, event)()
        if event == "follow":
            assert lake.values("id", "n") == sorted((key * 2 + n % 2, n) for key, n in upstream.items() if n % 5)


def test_the_upstreams_repairs_reach_the_step(lake):
    bronze = files(**KEYED, target={"table": "bronze"})
    source = {"type": "table", "table": f"{lake.database}.bronze"}
    chain = Chain(lake, **KEYED, source=source, extensions={"aws": {"incremental": True}})
    lake.write("in/a.csv", "id,v\n2,b\n1,held\n")
    lake.run(bronze, quality_rules={"accepted_values": {"v": ["b"]}})
    chain.follow()
    repair(lake, bronze, "replay")
    assert (chain.follow(), lake.values("id", "v")) == (("changes", 1), [("1", "held"), ("2", "b")])

    lake.write("in/b.csv", "id,v\n2,mistake\n3,c\n")
    lake.run(bronze)
    chain.follow()
    repair(lake, bronze, "undo")
    assert (chain.follow(), lake.values("id", "v")) == (("whole", 2), [("1", "held"), ("2", "b")])

    lake.write("in/b.csv", "id,v\n2,private\n")
    lake.run(bronze)
    assert holders(lake, "private")
    repair(lake, bronze, "erase", where="id = '2'", values=["2"])
    assert holders(lake, "private") == []
    assert (chain.follow(), lake.values("id")) == (("whole", 1), [("1",)])


def test_a_history_with_a_sequence_takes_updates_stops_at_a_delete_and_goes_on_once_rebuilt(lake):
    chain = Chain(lake, mode="historical", merge_keys=["id"], scd2_sequence_by="seq")
    for rows in ({1: 1, 2: 1}, {1: 2}):
        chain.send(rows)
        chain.follow()
    assert lake.values("id", "n", "is_current") == [(1, 1, False), (1, 2, True), (2, 1, True)]
    chain.send({2: None})
    with pytest.raises(StateError, match="no longer holds 1 key"):
        chain.follow()
    repair(lake, chain.contract, "rebuild", allowLoss=True)
    chain.send({3: 1})
    assert (chain.follow(), lake.values("id", "n")) == (("changes", 1), [(1, 2), (3, 1)])
