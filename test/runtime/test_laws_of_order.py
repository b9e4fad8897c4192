"""Generated events, shuffled and cut into batches, against a plain model that sees all of them at once.

Batching and arrival order don't matter, a rejected row harms no other, and every row is accounted for. LAW_SEEDS sets
how many seeds are tried.
"""

import json
import os
import random
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import pytest

from contractforge_runner.writing import sequences, sizes

SEEDS = range(int(os.environ.get("LAW_SEEDS", "1")))
KEYS = 150
HEADER = "op,id,v,n,seq,day\n"
FATES = ("unchanged", "superseded", "filtered", "late")

NEWEST = {"deduplicate": {"keys": ["id"], "order_by": "day DESC"}}
CHANGES = {"extensions": {"aws": {"changes": {"sequence_by": "seq", "delete_when": "op = 'D'"}}}}
HISTORY = {"mode": "historical", "scd2_change_columns": ["v"], "scd2_apply_as_deletes": "op = 'D'"}
CONTRACTS = {
    "append": {"mode": "append"},
    "overwrite": {"mode": "overwrite", "transform": NEWEST},
    "snapshot": {"mode": "snapshot_reconcile_soft_delete", "transform": NEWEST},
    "upsert of the newest": {"mode": "upsert", "transform": NEWEST},
    "hash diff of the newest": {"mode": "hash_diff_upsert", "hash_keys": ["v"], "transform": NEWEST},
    "upsert of changes": {"mode": "upsert", **CHANGES},
    "hash diff of changes": {"mode": "hash_diff_upsert", "hash_keys": ["v"], **CHANGES},
    "history by sequence": {**HISTORY, "scd2_sequence_by": "seq", "scd2_effective_from_column": "day"},
    "history by date": {**HISTORY, "scd2_effective_from_column": "day"},
    "history by the clock": {**HISTORY, "scd2_sequence_by": "seq"},
}
# These take the ways of a large table, and keep several segments of sequences.
AS_LARGE = ["hash diff of changes", "history by sequence"]


class Event(NamedTuple):
    id: int
    seq: int
    op: str
    v: str | None

    def line(self, n="1"):
        return f"{self.op},{self.id},{self.v or ''},{n},{self.seq},2026-01-{self.seq:02}\n"


def generate(chance, deletes):
    """Valid events, and all lines. `seq` is undeclared text, so 10 must follow 9."""
    events, lines = [], []
    for key in range(KEYS):
        for seq in chance.sample(range(1, 29), chance.randint(1, 8)):
            event = Event(key, seq, "U", chance.choice(["a", "b", "c", None]))
            roll = chance.random()
            if roll < 0.15:
                lines.append(event.line(n=chance.choice(["-1", "oops", "1,extra"])))
            elif roll < 0.2:
                lines.append(event.line(n="0"))
            elif roll < 0.4 and deletes:
                events.append(event._replace(op="D", v=None))
                lines.append(events[-1].line(n=chance.choice(["", "oops", "-1"])))
            else:
                events.append(event)
                lines += [event.line()] * (2 if roll > 0.9 else 1)
    return events, lines


def by_key(events):
    found = defaultdict(list)
    for event in sorted(events):
        found[event.id].append(event)
    return found


def versions_of(events):
    """(value, first day, last day) for the events of one key, in order."""
    versions, live = [], False
    for event in events:
        if live and (event.op == "D" or event.v != versions[-1][0]):
            versions[-1], live = (*versions[-1][:2], event.seq), False
        if not live and event.op != "D":
            versions.append((event.v, event.seq, None))
            live = True
    return versions


def check_history(lake, events, sequence, dated):
    stored = defaultdict(list)
    columns = ("id", sequence, "v", "day(valid_from)", "day(valid_to)", "is_current", "valid_from", "valid_to")
    for key, *version in lake.values(*columns, "changed_columns"):
        stored[key].append(version)
    for key, own in by_key(events).items():
        found, wanted = stored.pop(key, []), versions_of(own)
        assert [v for _, v, _, _, current, *_ in found if current] == [v for v, _, end in wanted if end is None], key
        for (*_, ends, changed), (*_, starts, _, _) in pairwise(found):
            assert ends == starts if changed != "DELETE" else ends <= starts, key
        # Only the latest repeat of a version is remembered, so a late row among three alike may start one later.
        if max(Counter(event.v for event in own if event.op != "D").values(), default=0) < 3:
            assert [(v, seq) for seq, v, *_ in found] == [(v, start) for v, start, _ in wanted], key
            assert not dated or [tuple(version[1:4]) for version in found] == wanted, key
            ended = {event.seq for event in own if event.op == "D"}
            assert [version[-1] == "DELETE" for version in found] == [end in ended for *_, end in wanted], key
    assert not stored


def check(lake, name, seed):
    chance, stated = random.Random(f"{name} {seed}"), CONTRACTS[name]
    whole = name in ("overwrite", "snapshot")
    events, lines = generate(chance, deletes="changes" in name or "history" in name)
    if name == "snapshot":
        # With a malformed record, a snapshot that also lacks a key would refuse to guess.
        lines = [line.replace("1,extra", "oops") for line in lines]
    source = {"type": "csv", "read": {"source_complete": True}} if whole else {"type": "incremental_files"}
    contract = {
        "source": {**source, "path": "s3://landing/in/", "format": "csv", "options": {"header": True}},
        **({} if name in ("append", "overwrite") else {"merge_keys": ["id"]}),
        **stated,
        "transform": {**stated.get("transform", {}), "cast": {"id": "INT", "n": "INT", "day": "DATE"}},
        "filter_expression": "n <> 0",
        "quality_rules": {"expressions": [{"name": "positive", "expression": "n > 0"}]},
    }
    chance.shuffle(lines)
    cuts = [0, *sorted(chance.sample(range(len(lines) // 6, len(lines)), 2)), len(lines)]
    quarantined = 0
    for start, end in pairwise(cuts):
        middle = chance.randint(start, end)
        lake.write(f"in/{start}a.csv", HEADER + "".join(lines[start:middle]))
        lake.write(f"in/{start}b.csv", HEADER + "".join(lines[middle:end]))
        run = lake.run(contract)
        metrics = json.loads(run["metrics_json"])
        fates = sum(metrics[f"rows_{fate}"] for fate in FATES) + run["rows_written"] + run["rows_quarantined"]
        assert fates + (0 if whole else run["rows_deleted"]) == end - (0 if whole else start)
        quarantined = run["rows_quarantined"] + (0 if whole else quarantined)
    valid = {event.line() for event in events}
    assert quarantined == sum(line[0] == "U" and line not in valid and line.split(",")[3] != "0" for line in lines)
    if name == "append":
        assert Counter(lake.values("id", "int(seq)", "op", "v")) == {e: lines.count(e.line()) for e in events}
    elif "history" in name:
        check_history(lake, events, "day(day)" if "date" in name else "int(seq)", dated="clock" not in name)
    else:
        latest = [own[-1] for own in by_key(events).values() if own[-1].op != "D"]
        assert lake.values("id", "v") == [(event.id, event.v) for event in latest]
        assert "hash" in name or lake.values("id", "int(seq)") == [event[:2] for event in latest]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", [name for name in CONTRACTS if name not in AS_LARGE])
def test_shuffled_batches_end_as_one_sorted_batch_would(lake, name, seed):
    check(lake, name, seed)


@pytest.mark.every_engine
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", AS_LARGE)
def test_they_do_at_any_size(lake, monkeypatch, name, seed):
    monkeypatch.setattr(sizes, "LARGE_TABLE", 0)
    monkeypatch.setattr(sizes, "SMALL_BATCH", 0)
    monkeypatch.setattr(sequences, "_SMALL_SEGMENT", 0)
    check(lake, name, f"large {seed}")
