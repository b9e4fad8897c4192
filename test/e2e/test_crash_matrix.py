"""A run dies at each boundary in each mode. The next one must leave what an undisturbed run leaves."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from crashes import BOUNDARIES, Killed, dying
from harness import Lake

MODES = ["append", "overwrite", "upsert", "hash_diff_upsert", "historical", "snapshot_reconcile_soft_delete"]
WHOLE = ("overwrite", "snapshot_reconcile_soft_delete")
EVIDENCE = ("runs", "quality", "quarantine", "schema_changes", "lineage", "metadata", "state", "operations", "locks")


def contract(mode):
    source = {"path": "s3://landing/in/", "format": "csv", "options": {"header": True}}
    source |= {"type": "csv", "read": {"source_complete": True}} if mode in WHOLE else {"type": "incremental_files"}
    keyed = {} if mode in MODES[:2] else {"merge_keys": ["id"], "hash_strategy": "all_columns_except"}
    return {"source": source, "mode": mode, "quality_rules": {"not_null": ["n"]}, **keyed}


def load_first_wave_and_land_second(lake, mode):
    lake.write("in/1.csv", "id,n\n1,a\n2,b\n3,\n")
    lake.run(contract(mode))
    lake.write("in/1.csv" if mode in WHOLE else "in/2.csv", "id,n,note\n2,B,x\n4,d,y\n5,,z\n")


def end_state(lake):
    """The table and the evidence of the runs that loaded something, without times and ids."""
    rows = [{name: value for name, value in row.items() if not isinstance(value, datetime)} for row in lake.rows()]
    tables = {name: lake.evidence(name) for name in EVIDENCE}
    loads = [run for run in tables["runs"] if run["status"] != "SKIPPED"]
    ids = {run["run_id"] for run in loads}
    counted = ("status", "rows_read", "rows_inserted", "rows_updated", "rows_deleted", "rows_quarantined")
    return {
        "rows": Counter(map(repr, rows)),
        "runs": sorted([run[name] for name in counted] for run in loads),
        "rejected": sorted(row["record_payload"] for row in tables["quarantine"]),
        **{
            f"{name} rows": sum(r.get("run_id", r.get("last_run_id")) in ids for r in found)
            for name, found in tables.items()
        },
    }


def compact_and_expire(lake):
    """Leave no snapshot that could tell the next run what was committed."""
    later = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    for table in (
        f"{lake.database}.t",
        *(f"{lake.evidence_database}.ctrl_ingestion_{n}" for n in ("quarantine", "quality")),
    ):
        lake.spark.sql(
            f"CALL glue_catalog.system.rewrite_data_files(table => '{table}', options => map('rewrite-all', 'true'))"
        )
        java = lake.spark._jvm.org.apache.iceberg.spark.Spark3Util.loadIcebergTable(
            lake.spark._jsparkSession, f"glue_catalog.{table}"
        )
        java.expireSnapshots().expireOlderThan(int(datetime.fromisoformat(later).timestamp() * 1000)).commit()


@pytest.fixture(scope="module")
def undisturbed(spark, planner, tmp_path_factory):
    states = {}

    def state(mode):
        if mode not in states:
            lake = Lake(spark, planner, tmp_path_factory.mktemp(mode))
            load_first_wave_and_land_second(lake, mode)
            lake.run(contract(mode))
            states[mode] = end_state(lake)
        return states[mode]

    return state


# Each mode dies at each boundary. Upkeep comes before every other rerun, so each mode and each boundary has both.
CRASHES = [(mode, at, (m + b) % 2 == 1) for m, mode in enumerate(MODES) for b, at in enumerate(BOUNDARIES)]


@pytest.mark.parametrize(("mode", "boundary", "upkeep"), CRASHES)
def test_a_rerun_ends_as_an_undisturbed_run_does(lake, undisturbed, mode, boundary, upkeep):
    load_first_wave_and_land_second(lake, mode)
    with pytest.raises(Killed), dying(boundary):
        lake.run(contract(mode))
    if upkeep:
        compact_and_expire(lake)
    lake.run(contract(mode))
    assert end_state(lake) == undisturbed(mode)


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_a_rerun_after_sigkill_does_too(lake, undisturbed, boundary):
    load_first_wave_and_land_second(lake, "append")
    job = {
        "plan": lake.plan(contract("append")),
        "boundary": boundary,
        "folder": str(lake.folder),
        "catalog": str(Path(lake.spark.conf.get("spark.sql.catalog.glue_catalog.warehouse")).parent),
        "jars": lake.spark.conf.get("spark.driver.extraClassPath").split(os.pathsep),
    }
    victim = subprocess.run(
        [sys.executable, Path(__file__).with_name("killed_run.py")],
        input=json.dumps(job).encode(),
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
    )
    assert victim.returncode == -signal.SIGKILL
    lake.run(contract("append"))
    assert end_state(lake) == undisturbed("append")


ORDERED = {
    "changes": {
        "mode": "hash_diff_upsert",
        "hash_keys": ["n"],
        "extensions": {"aws": {"changes": {"sequence_by": "seq", "delete_when": "n = 'gone'"}}},
    },
    "history": {
        "mode": "historical",
        "scd2_change_columns": ["n"],
        "scd2_sequence_by": "seq",
        "scd2_apply_as_deletes": "n = 'gone'",
    },
}


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("kind", ORDERED)
def test_remembered_sequences_take_effect_with_their_commit_and_only_then(lake, kind, boundary):
    fields = {**contract("append"), "merge_keys": ["id"], **ORDERED[kind]}
    lake.write("in/1.csv", "id,n,seq\n1,a,1\n2,a,1\n3,gone,9\n")
    lake.run(fields)
    newer = lake.write("in/2.csv", "id,n,seq\n1,gone,9\n2,a,9\n")
    with pytest.raises(Killed), dying(boundary):
        lake.run(fields)
    newer.unlink()
    lake.write("in/3.csv", "id,n,seq\n1,late,5\n2,late,5\n3,late,5\n")
    lake.run(fields)
    current = sorted((row["id"], row["n"]) for row in lake.rows() if row.get("is_current", True))
    assert current == ([("1", "late"), ("2", "late")] if boundary == "before the commit" else [("2", "a")])
