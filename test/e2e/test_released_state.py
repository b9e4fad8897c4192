"""Tables, evidence and progress that version 0.1.0 wrote carry on."""

import fcntl
import json
import shutil
import tarfile

import pytest
from released.cases import ARCHIVE, CASES, DATABASE, FOLDER, run

from harness import Lake


@pytest.fixture(scope="module")
def upgraded(spark, planner):
    with FOLDER.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(FOLDER, ignore_errors=True)
        lake = Lake(spark, planner, FOLDER)
        lake.database, lake.evidence_database = DATABASE, f"{DATABASE}_ops"
        with tarfile.open(ARCHIVE) as archive:
            archive.extractall(FOLDER, filter="data")
        for name, metadata in json.loads((FOLDER / "tables.json").read_text()).items():
            spark.sql(f"CALL glue_catalog.system.register_table('{name}', '{metadata}')")
        yield lake
        shutil.rmtree(FOLDER)


@pytest.mark.parametrize("name", CASES)
def test_what_was_loaded_is_not_loaded_again_and_what_is_new_is(upgraded, postgres, name):
    lake, case = upgraded, CASES[name]
    # A watermark must also recognise old rows when its first run brings new ones.
    if name not in ("columns", "database"):
        before = lake.values("to_json(struct(*))", table=name)
        again = run(lake, postgres, name, "before", deliver=False)
        assert lake.values("to_json(struct(*))", table=name) == before
        assert again["write_committed"] == (name == "overwrite")
    run(lake, postgres, name, "after")
    rows = lake.values("id", "n", case.current, table=name)
    assert [(number, n) for number, n, is_current in rows if is_current] == case.expected
    assert len(rows) == len(case.expected) + (case.current != "true")

    def evidence(table):
        return [row for row in lake.evidence(table) if row["target_table"] == lake.name(name)]

    assert len(evidence("quarantine")) == sum(n < 0 for _, n, _ in case.before)
    assert min(evidence("runs"), key=lambda row: row["run_ts_utc"])["rows_written"] == 3
