"""Random batch sequences in every mode, against a plain model."""

import json
import random

import pytest

KEYED = ["upsert", "hash_diff_upsert", "historical", "snapshot_reconcile_soft_delete"]


def model(mode, table, batch):
    """`table` lists (id, value, live). Returns the next one, and the inserts, updates and deletes."""
    good = {key: value for key, value in batch.items() if value != "bad"}
    loaded = [(key, value, True) for key, value in good.items()]
    if mode == "append":
        return table + loaded, (len(good), 0, 0)
    if mode == "overwrite":
        return loaded, (len(good), 0, len(table))
    known = {key for key, _, _ in table}
    changed = {key for key, value, _ in loaded if key in known and (key, value, True) not in table}
    fresh = [row for row in loaded if row[0] in changed or row[0] not in known]
    if mode == "historical":
        kept, gone = [(key, value, live and key not in changed) for key, value, live in table], set()
    else:
        gone = {key for key, _, live in table if live and key not in batch and mode.startswith("snapshot")}
        kept = [(key, value, live and key not in gone) for key, value, live in table if key not in changed]
    return kept + fresh, (len(fresh) - len(changed), len(changed), len(gone))


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_random_batches_agree_with_the_model(lake, mode):
    check_against_the_model(lake, mode)


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("mode", KEYED)
def test_random_keyed_batches_agree_with_the_model(lake, mode):
    check_against_the_model(lake, mode)


def check_against_the_model(lake, mode):
    chance = random.Random(f"seed {mode}")
    live = {"historical": "is_current", "snapshot_reconcile_soft_delete": "is_active"}.get(mode, "true")
    fields = {"mode": mode, "quality_rules": {"accepted_values": {"v": ["a", "b", ""]}}}
    if mode in KEYED:
        fields |= {"merge_keys": ["id"], "hash_strategy": "all_columns_except"}
    table, rejected = [], 0
    for _ in range(4):
        batch = {key: chance.choice(["a", "b", "", None, "bad"]) for key in chance.sample(range(30), 20)}
        rows = ", ".join(f"({key}, {'NULL' if value is None else repr(value)})" for key, value in batch.items())
        run = lake.load("id, v", rows, **fields)
        table, counts = model(mode, table, batch)
        rejected += list(batch.values()).count("bad")
        assert sorted(lake.values("id", "v", live), key=repr) == sorted(table, key=repr)
        assert (run["rows_inserted"], run["rows_updated"], run["rows_deleted"]) == counts
        unchanged = json.loads(run["operation_metrics_json"])["rows_unchanged"]
        assert run["rows_read"] == len(batch) == run["rows_written"] + unchanged + run["rows_quarantined"]
    assert len(lake.evidence("quarantine")) == rejected
