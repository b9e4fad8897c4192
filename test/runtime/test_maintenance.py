import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from contractforge_runner.engine.iceberg import Catalog
from contractforge_runner.maintenance import Policy, maintain_table, run_maintenance
from contractforge_runner.maintenance import table as upkeep
from contractforge_runner.maintenance.job import MaintenanceError

EAGER = Policy(snapshots_kept=1, min_files=2)


def later(**delay):
    return datetime.now(UTC) + timedelta(**delay)


def create(lake, appends, name="t", properties=""):
    """A table with one row in each of several snapshots, and its folder."""
    folder = lake.folder / "s3" / "warehouse" / "t"
    lake.spark.sql(f"CREATE TABLE {lake.name(name)} (id int) USING iceberg LOCATION 'file:{folder}' {properties}")
    for number in range(appends):
        lake.spark.sql(f"INSERT INTO {lake.name(name)} VALUES ({number})")
    return folder


def metadata(lake, database=None, name="t"):
    catalog = Catalog(lake.spark)
    return catalog.metadata(catalog.load(database or lake.database, name))


def plant(path: Path, days_old):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("left over")
    os.utime(path, (moment := later(days=-days_old).timestamp(), moment))
    return path


def test_rows_progress_and_evidence_survive_upkeep_that_leaves_one_snapshot(lake):
    contract = {
        "source": {"type": "incremental_files", "format": "json", "path": "s3://landing/in/"},
        "mode": "append",
        "quality_rules": {"not_null": ["name"]},
    }
    for number in (1, 2):
        lake.write(f"in/{number}.json", f'{{"id": {number}, "name": "a"}}\n{{"id": 0, "name": null}}\n')
        lake.run(contract)

    for database, table in ((lake.database, "t"), (lake.evidence_database, "ctrl_ingestion_quarantine")):
        report = maintain_table(lake.spark, database, table, EAGER, now=later(days=30))
        assert (report.data_files_rewritten, report.skipped) == (2, {})
        assert len(metadata(lake, database, table).snapshots) == 1
    [rejected] = (lake.folder / "s3").rglob("ctrl_ingestion_quarantine/data/**/*.parquet")
    assert rejected.parent.name == f"target_table={lake.name()}"

    lake.write("in/3.json", '{"id": 3, "name": "a"}\n')
    assert lake.run(contract)["rows_read"] == 1
    assert lake.values("id") == [(1,), (2,), (3,)]
    assert len(lake.evidence("quarantine")) == 2


def test_defaults_remove_only_old_files_of_the_tables_own_folders(lake):
    folder = create(lake, 2)
    orphans = [plant(folder / "data" / "old.parquet", 9), plant(folder / "metadata" / "old.avro", 9)]
    kept = [plant(folder / "data" / "being-written.parquet", 7), plant(folder / "exports" / "old.csv", 400)]

    report = maintain_table(lake.spark, lake.database, "t")

    assert (report.orphans_deleted, report.snapshots_expired, report.data_files_rewritten) == (2, 0, 0)
    assert [path.exists() for path in orphans + kept] == [False, False, True, True]
    assert lake.values("id") == [(0,), (1,)]


def test_a_table_that_athena_created_is_compacted(lake):
    folder = create(lake, 2)
    athenas = f"'write.object-storage.enabled' = 'true', 'write.object-storage.path' = 'file:{folder}/data'"
    lake.spark.sql(f"ALTER TABLE {lake.name()} SET TBLPROPERTIES ({athenas})")

    report = maintain_table(lake.spark, lake.database, "t", EAGER)

    assert (report.data_files_rewritten, report.skipped) == (2, {})
    properties = metadata(lake).properties
    assert properties["write.data.path"] == properties["write.object-storage.path"]
    assert lake.values("id") == [(0,), (1,)]


def test_a_busy_table_keeps_fewer_snapshots_but_those_of_the_last_day_and_of_a_tag(lake):
    create(lake, 4)
    first = min(metadata(lake).snapshots.values(), key=lambda snapshot: snapshot["sequence-number"])["snapshot-id"]
    lake.spark.sql(f"ALTER TABLE {lake.name()} CREATE TAG audit AS OF VERSION {first}")

    def expired(now):
        policy = Policy(snapshots_kept=1, most_snapshots=2)
        return maintain_table(lake.spark, lake.database, "t", policy, now=now).snapshots_expired

    assert expired(later(hours=23)) == 0
    assert expired(later(hours=25)) == 1
    assert lake.spark.table(f"{lake.name()}.tag_audit").count() == 1


@pytest.mark.parametrize("setting", ["'gc.enabled'='false'", "'history.expire.max-snapshot-age-ms'='31536000000'"])
def test_a_tables_own_properties_keep_its_history(lake, setting):
    create(lake, 2, properties=f"TBLPROPERTIES ({setting})")
    assert (
        maintain_table(lake.spark, lake.database, "t", Policy(snapshots_kept=1), now=later(days=30)).snapshots_expired
        == 0
    )


def test_a_runs_branch_stops_compaction_until_it_is_stale_and_other_branches_stay(lake):
    create(lake, 2)
    for branch in ("contractforge_1", "experiment"):
        lake.spark.sql(f"ALTER TABLE {lake.name()} CREATE BRANCH {branch}")
    lake.spark.sql(f"INSERT INTO {lake.name()}.branch_contractforge_1 VALUES (9)")

    live = maintain_table(lake.spark, lake.database, "t", EAGER)
    assert (live.branches_dropped, list(live.skipped)) == (0, ["compaction"])

    dead = maintain_table(lake.spark, lake.database, "t", EAGER, now=later(days=9))
    assert (dead.branches_dropped, dead.data_files_rewritten) == (1, 2)
    assert set(metadata(lake).refs) == {"main", "experiment"}
    assert lake.values("id") == [(0,), (1,)]


def test_compaction_gives_way_to_a_write_that_commits_first(lake, monkeypatch):
    create(lake, 2)
    compact = upkeep._compact_data

    def overtaken(*arguments):
        lake.spark.sql(f"INSERT OVERWRITE {lake.name()} VALUES (7)")
        return compact(*arguments)

    monkeypatch.setattr(upkeep, "_compact_data", overtaken)

    assert "another commit came first" in maintain_table(lake.spark, lake.database, "t", EAGER).skipped["compaction"]
    assert lake.values("id") == [(7,)]


def test_a_renamed_table_that_shares_the_folder_keeps_its_files(lake):
    create(lake, 1, name="backup")
    create(lake, 1)

    report = maintain_table(lake.spark, lake.database, "t", now=later(days=30))

    assert "belongs to another table" in report.skipped["orphans"]
    assert lake.values("id", table="backup") == [(0,)]


def test_a_lost_race_to_create_the_table_does_not_stop_the_sweep(lake):
    create(lake, 0, name="loser")
    orphan = plant(create(lake, 1) / "data" / "old.parquet", 9)

    assert "orphans" not in maintain_table(lake.spark, lake.database, "t", now=later(days=30)).skipped
    assert not orphan.exists()


def test_the_job_maintains_every_table_it_can_and_then_names_those_it_could_not(lake):
    folder = create(lake, 1)
    orphan = plant(folder / "data" / "old.parquet", 9)
    unreadable = "TBLPROPERTIES ('history.expire.max-snapshot-age-ms'='a week')"
    lake.spark.sql(f"CREATE TABLE {lake.name('broken')} (id int) USING iceberg {unreadable}")

    def run(*tables):
        entries = [{"database": lake.database, "table": name, "location": location} for name, location in tables]
        host = lake.host(deploy_values={"warehouse": "s3://warehouse"})
        return run_maintenance(lake.spark, {"format": 1, "kind": "maintenance", "tables": entries}, host)

    moved, missing = run(("t", "s3://warehouse/elsewhere"), ("absent", "s3://warehouse/absent"))
    assert (list(moved.skipped), list(missing.skipped), orphan.exists()) == (["orphans"], ["all"], True)

    with pytest.raises(MaintenanceError, match=rf"failed for 1 of the tables\. {lake.database}\.broken: "):
        run(("broken", "s3://warehouse/broken"), ("t", "{{ deploy:warehouse }}/t"))
    assert not orphan.exists()
