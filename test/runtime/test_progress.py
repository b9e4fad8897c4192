import json
import shutil

import pytest

from contractforge_runner import sources
from contractforge_runner.errors import QualityError, SourceUnavailableError, StateError, WriteRefusedError

DAYS = "(1, DATE '2026-01-01'), (2, DATE '2026-01-02'), (NULL, DATE '2026-01-02'), (3, DATE '2026-01-03')"


def progress(**settings):
    return {"extensions": {"aws": {"progress": settings}}}


def test_a_watermark_loads_each_row_once_and_a_rejected_outlier_does_not_move_it(lake):
    fields = {"watermark_columns": "day, seq", "quality_rules": {"not_null": ["v"]}}
    rows = "(1, 1, 'a'), (1, 2, 'b'), (99, 1, NULL)"
    first = lake.load("day, seq, v", rows, **fields)
    again = lake.load("day, seq, v", rows, **fields)
    assert (again["status"], again["skip_reason"], again["quality_status"]) == ("SKIPPED", "no_new_input", "SKIPPED")
    later = lake.load("day, seq, v", f"{rows}, (1, 3, 'c'), (2, 0, 'd'), (0, 9, 'old')", **fields)
    assert lake.values("v") == [("a",), ("b",), ("c",), ("d",)]
    assert len(lake.evidence("quarantine")) == 1
    assert later["watermark_previous"] == first["watermark_current"]
    assert json.loads(later["watermark_current"])["day"] == {"type": "int", "value": "2"}


def test_progress_can_start_from_a_point_and_be_reset(lake):
    lake.load("seq", "(1), (2), (3)", watermark_columns="seq", **progress(start_after="2"))
    assert lake.values("seq") == [(3,)]
    lake.load("seq", "(1), (2)", watermark_columns="seq", **progress(generation="again"))
    assert lake.values("seq") == [(1,), (2,), (3,)]


@pytest.mark.parametrize("version", [1, 2])
def test_a_run_stops_when_it_cannot_tell_what_was_loaded(lake, version):
    properties = f"TBLPROPERTIES ('format-version' = '{version}')"
    lake.spark.sql(f"CREATE TABLE {lake.name()} USING iceberg {properties} AS SELECT 1 AS seq")
    with pytest.raises(StateError, match="no record of what was loaded"):
        lake.load("seq", "(1), (2)", watermark_columns="seq")
    fields = {"watermark_columns": "seq", **progress(start_after="1")}
    run = lake.load("seq", "(1), (2)", **fields)
    assert lake.load("seq", "(2)", **fields)["skip_reason"] == "no_new_input"
    lake.spark.sql(f"CALL glue_catalog.system.rollback_to_snapshot('{lake.database}.t', {run['table_version_before']})")
    with pytest.raises(StateError, match="rolled back"):
        lake.load("seq", "(3)", **fields)
    shutil.rmtree(next(lake.folder.rglob("state.json.gz")).parent)
    with pytest.raises(StateError, match="is missing from"):
        lake.load("seq", "(3)", **fields)


def test_progress_advances_when_hash_diff_finds_no_change(lake):
    contract = """
        source: {type: incremental_files, path: s3://landing/in/, format: csv, options: {header: true}}
        mode: hash_diff_upsert
        merge_keys: [id]
        hash_keys: [n]
        """
    reasons = []
    for name in ("a", "b", None):
        if name:
            lake.write(f"in/{name}.csv", "id,n\n1,a\n")
        reasons.append(lake.run(contract)["skip_reason"])
    assert reasons == [None, "no_hash_changes", "no_new_input"]
    assert len(list(lake.folder.rglob("state.json.gz"))) == 2, (
        "the current state, and the one that an undo would restore"
    )


def test_idempotency_key(lake):
    first = lake.load("id", "(1)", idempotency_key="k", idempotency_policy="skip_if_success")
    again = lake.load("id", "(1)", idempotency_key="k", idempotency_policy="rerun_if_failed")
    assert (again["skip_reason"], again["skipped_by_run_id"]) == ("idempotency_key_already_succeeded", first["run_id"])
    with pytest.raises(WriteRefusedError, match="already succeeded"):
        lake.load("id", "(1)", idempotency_key="k", idempotency_policy="fail_if_success")
    lake.load("id", "(2)", idempotency_key="other", idempotency_policy="fail_if_success")
    assert lake.values("id") == [(1,), (2,)]


def test_a_backfill_commits_each_window_once_and_leaves_regular_progress(lake):
    lake.load("id, day", "(9, DATE '2026-02-01')", watermark_columns="day")
    window = {"column": "day", "start": "2026-01-01", "end": "2026-01-04", "every": "1 day", "stop_on_failure": False}
    fields = {"watermark_columns": "day", "execution": {"window": window}}
    with pytest.raises(QualityError):
        lake.load("id, day", DAYS, **fields, on_quality_fail="fail", quality_rules={"not_null": ["id"]})
    assert lake.values("id") == [(1,), (3,), (9,)]
    assert lake.load("id, day", DAYS, **fields)["rows_written"] == 2
    assert lake.load("id, day", DAYS, watermark_columns="day")["skip_reason"] == "no_new_input"
    assert lake.values("id") == [(1,), (2,), (3,), (9,), (None,)]


def test_a_passing_failure_is_retried_and_a_broken_rule_is_not(lake, monkeypatch):
    read, calls = sources.read, []

    def flaky(plan, context):
        calls.append(plan)
        if len(calls) == 1:
            raise SourceUnavailableError("no answer")
        return read(plan, context)

    monkeypatch.setattr(sources, "read", flaky)
    retries = {"retry_attempts": 3, "retry_backoff_seconds": 0}
    assert lake.load("id", "(1)", **retries)["rows_written"] == 1
    with pytest.raises(QualityError):
        lake.load("id", "(1)", **retries, quality_rules={"min_rows": 2})
    assert len(calls) == 3
