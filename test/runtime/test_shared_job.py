import json
from base64 import b64encode

import pytest

from contractforge_runner.glue_host import JobFailedError, run_on_glue
from contractforge_runner.run import run_job
from test_glue_host import ARGV, Aws


def encoded(value):
    return b64encode(json.dumps(value).encode()).decode()


def stored(lake, table, name):
    found = list(lake.folder.rglob(f"state/*/{table}/{name}"))
    return json.loads(found[0].read_text()) if found else None


@pytest.mark.every_engine
def test_each_step_of_a_shared_job_has_its_own_settings_commit_and_failure(lake):
    def step(name, query, after=(), **fields):
        plan = lake.plan({"source": {"type": "sql", "query": query}, "target": {"table": name}, **fields})
        return {"name": name, "dependsOn": after, "plan": plan}

    keyed = {"mode": "upsert", "merge_keys": ["id"]}
    legacy = {"aws": {"glue_job": {"spark_conf": {"spark.sql.legacy.sizeOfNull": "false"}}}}
    steps = [
        step("a", "SELECT 1 AS id, size(CAST(NULL AS array<int>)) AS n", **keyed),
        step("b", "SELECT 2 AS id, size(CAST(NULL AS array<int>)) AS n", extensions=legacy, **keyed),
        step("short", "SELECT 1 AS id", quality_rules={"min_rows": 2}),
        step("behind", "SELECT 1 AS id", ["short"]),
        step("both", "SELECT 0 AS id", ["a", "b"], **keyed),
    ]
    steps[4]["plan"]["source"]["sql"] = f"SELECT * FROM {lake.name('a')} UNION ALL SELECT * FROM {lake.name('b')}"
    shared = json.dumps({"format": 1, "kind": "shared", "steps": steps})
    aws = Aws(shared.replace("s3://warehouse", f"file:{lake.folder}"))
    ids = {each["name"]: each["plan"]["job"] for each in steps}
    upstream = [{"database": lake.database, "table": name} for name in "ab"]

    def run(run_id, chosen, **ticket):
        tickets = {ids["both"]: {"plan": "p", "at": 0, "tables": upstream, **ticket}}
        more = ["--CONTRACTFORGE_STEPS", encoded([ids[name] for name in chosen]), "--CONTRACTFORGE_TICKETS"]
        run_on_glue(lake.spark, [*ARGV, *more, encoded(tickets), "--JOB_RUN_ID", run_id], list, aws)

    with pytest.raises(JobFailedError, match=r"^short: QualityError"):
        run("jr_1", ids)
    assert lake.values("id", "n", table="both") == [(1, -1), (2, None)]
    assert {name: stored(lake, name, "_outcome.json")["status"] for name in ids} == {
        **dict.fromkeys(("a", "b", "both"), "SUCCESS"),
        "short": "FAILED",
        "behind": "UPSTREAM_FAILED",
    }

    # The check found `both` idle. That stands only while no earlier step of the job changes its upstream.
    run("jr_2", ["both"], skip="no_new_input")
    aws.plan = aws.plan.replace("SELECT 1 AS id, size", "SELECT 3 AS id, size")
    run("jr_3", ["a", "both"], skip="no_new_input")
    assert lake.values("id", table="both") == [(1,), (2,), (3,)]
    runs = {row["run_id"]: row["status"] for row in lake.evidence("runs")}
    assert [runs[f"{ids['both']}:jr_{n}"] for n in (1, 2, 3)] == ["SUCCESS", "SKIPPED", "SUCCESS"]
    assert len(runs) == 7


def test_a_receipt_is_complete_only_if_the_run_saw_what_the_check_saw_and_a_failure_withdraws_it(lake):
    source = {"type": "csv", "path": "s3://landing/in/", "options": {"header": True}}
    plan = lake.plan({"source": source, "mode": "overwrite", "quality_rules": {"min_rows": 1}})
    ticket = {"plan": "p", "at": 0, "tables": [], "files": {"digest": "d", "count": 1, "cuts": []}}
    lake.write("in/1.csv", "id\n1\n")
    run_job(lake.spark, plan, lake.host(), ticket=ticket)
    assert stored(lake, "t", "_receipt.json")["complete"]

    late = lake.write("in/2.csv", "id\n2\n")
    run_job(lake.spark, plan, lake.host(), ticket=ticket)
    assert not stored(lake, "t", "_receipt.json")["complete"]

    late.unlink()
    lake.write("in/1.csv", "id\n")
    with pytest.raises(Exception, match="min_rows"):
        run_job(lake.spark, plan, lake.host())
    assert stored(lake, "t", "_receipt.json") is None
