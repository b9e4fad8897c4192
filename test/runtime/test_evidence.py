import json
from uuid import UUID

import pytest

from contractforge_runner.engine.iceberg import Catalog
from contractforge_runner.errors import QualityError
from contractforge_runner.run import run_job

FILES = {"type": "incremental_files", "path": "s3://landing/in/", "format": "csv", "options": {"header": True}}


@pytest.mark.every_engine
def test_a_run_fills_every_table(lake):
    lake.write("in/a.csv", "id,n\n1,a\n2,\n")
    operations = {"criticality": "high", "freshness_sla_minutes": 60, "ownership": {"technical_owner": "data"}}
    contract = {"source": FILES, "quality_rules": {"not_null": ["n"]}, "operations": operations}
    host = lake.host(ancestry={"parent_run_id": "execution"})
    run_job(lake.spark, lake.plan(contract), host)

    [run] = lake.evidence("runs")
    [(snapshot,)] = lake.spark.sql(f"SELECT snapshot_id FROM {lake.name()}.snapshots").collect()
    assert (
        run.items()
        >= {
            "run_id": f"contractforge_{lake.database}_t:{host.run_id}",
            "target_table": lake.name(),
            "mode": "scd0_append",
            "status": "SUCCESS",
            "rows_read": 2,
            "rows_written": 1,
            "rows_quarantined": 1,
            "write_committed": True,
            "table_version_before": None,
            "table_version_after": str(snapshot),
            "contract_owner": "data",
            "parent_run_id": "execution",
        }.items()
    )
    assert run["started_at_utc"] <= run["write_started_at_utc"] <= run["finished_at_utc"]
    assert {"read_and_check", "write"} <= json.loads(run["stage_durations_json"]).keys()
    expected = {"quality": 1, "quarantine": 1, "schema_changes": 2, "metadata": 1, "lineage": 1, "state": 1}
    tables = {name: lake.evidence(name) for name in (*expected, "operations", "locks", "errors", "runs")}
    assert {name: len(tables[name]) for name in expected} == expected
    assert (tables["errors"], tables["locks"][0]["status"]) == ([], "RELEASED")
    assert tables["operations"][0]["freshness_sla_minutes"] == 60
    for row in (row for rows in tables.values() for row in rows):
        assert row.get("run_id", row.get("last_run_id")) == run["run_id"]
        assert all(json.loads(text) is not None for name, text in row.items() if name.endswith("_json") and text)

    event = json.loads(tables["lineage"][0]["event_json"])
    assert UUID(event["run"]["runId"])
    assert event["inputs"] == [{"namespace": "s3://landing", "name": "in/"}]
    assert event["outputs"][0]["outputFacets"]["outputStatistics"]["rowCount"] == 1


def test_a_run_without_input_starts_no_spark_job_and_commits_nothing(lake):
    lake.write("in/a.csv", "id\n1\n")
    lake.run({"source": FILES})
    version = Catalog(lake.spark).load(lake.database, "t").operations().current().metadataFileLocation()
    tracker = lake.spark.sparkContext.statusTracker()
    jobs = max(tracker.getJobIdsForGroup())
    run = lake.run({"source": FILES, "transform": {"cast": {"absent": "INT"}}})
    assert [run[name] for name in ("status", "quality_status", "rows_read", "rows_written", "write_committed")] == [
        *("SKIPPED", "SKIPPED", 0, 0, False)
    ]
    assert max(tracker.getJobIdsForGroup()) == jobs
    assert Catalog(lake.spark).load(lake.database, "t").operations().current().metadataFileLocation() == version


def test_a_run_reads_its_source_once_and_commits_once_to_each_table(lake, monkeypatch):
    reads = lake.spark.sparkContext.accumulator(0)
    lake.spark.udf.register("counted", lambda value: reads.add(1) or value, "int").asNondeterministic()
    fields = {"mode": "upsert", "merge_keys": ["id"], "quality_rules": {"not_null": ["n"], "unique_key": ["id", "n"]}}
    lake.load("id, n", "(1, 'a')", **fields)
    commit, commits = Catalog.commit, []

    def counting(self, table, change):
        if committed := commit(self, table, change):
            commits.append(table.name().rpartition(".")[2].removeprefix("ctrl_ingestion_"))
        return committed

    monkeypatch.setattr(Catalog, "commit", counting)
    query = "SELECT counted(id) AS id, n FROM VALUES (1, 'b'), (2, 'c'), (3, NULL) AS v(id, n)"
    lake.run({"source": {"type": "sql", "query": query}, **fields})
    assert reads.value == 3
    evidence = ["lineage", "locks", "metadata", "operations", "quality", "quarantine", "runs", "state"]
    # The target's two are the branch, and the move of `main`.
    assert sorted(commits) == [*evidence, "t", "t"]
    assert commits[-1] == "runs"


def test_a_failure_is_recorded_and_raised(lake):
    with pytest.raises(QualityError) as raised:
        lake.load("id", "(1)", quality_rules={"min_rows": 5})
    [run], [error] = lake.evidence("runs"), lake.evidence("errors")
    assert (run["status"], run["quality_status"], run["write_committed"]) == ("FAILED", "FAILED", False)
    assert (error["error_type"], error["error_message"]) == ("QualityError", str(raised.value))
    assert raised.value.contractforge_run["run_id"] == error["run_id"] == run["run_id"]
    assert lake.evidence("state") == lake.evidence("lineage") == []


@pytest.mark.parametrize(("timestamp", "version"), [("TIMESTAMP", 1), ("TIMESTAMP_NTZ", 2)], ids=["glue 4", "athena"])
def test_tables_that_another_adapter_created_stay_appendable(lake, timestamp, version):
    plan = lake.plan(
        {
            "source": {"type": "sql", "query": "SELECT explode(array(1, NULL)) AS id"},
            "quality_rules": {"not_null": "id"},
        }
    )
    properties = f"TBLPROPERTIES ('format-version' = '{version}')"
    lake.spark.sql(f"CREATE TABLE {lake.name()} USING iceberg {properties} AS SELECT 0 AS id")
    for name, layout in (("runs", "PARTITIONED BY (run_date)"), ("quarantine", "")):
        words = plan["evidence"]["tables"][f"ctrl_ingestion_{name}"]["columns"].split()
        columns = [(word + ":string").replace(":timestamp", f":{timestamp}").split(":")[:2] for word in words]
        table = f"glue_catalog.{lake.evidence_database}.ctrl_ingestion_{name}"
        lake.spark.sql(
            f"CREATE TABLE {table} ({', '.join(map(' '.join, columns))}) USING iceberg {layout} {properties}"
        )
        lake.spark.sql(f"INSERT INTO {table} VALUES ('theirs'{', NULL' * (len(columns) - 1)})")
        if version == 2:
            hashed = f"'write.object-storage.enabled' = 'true', 'write.object-storage.path' = '{lake.folder}/{name}'"
            lake.spark.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ({hashed})")
    ours = run_job(lake.spark, plan, lake.host())
    assert lake.values("id") == [(0,), (1,)]
    runs, rejected = ({row["run_id"]: row for row in lake.evidence(name)} for name in ("runs", "quarantine"))
    assert runs.keys() == rejected.keys() == {"theirs", ours["run_id"]}
    run = runs[ours["run_id"]]
    assert run["started_at_utc"] < rejected[ours["run_id"]]["quarantined_at_utc"] < run["finished_at_utc"]
    files = lake.spark.sql(
        f"SELECT file_path, readable_metrics.record_payload.lower_bound FROM {table}.files"
    ).collect()
    assert [bound for path, bound in files if f"/data/target_table={lake.name()}/" in path] == [None]
