import io
import json
import runpy
import sys
import traceback
from pathlib import Path
from types import SimpleNamespace

import pytest

from contractforge_runner import glue_host
from contractforge_runner.errors import SecretError
from contractforge_runner.glue_host import GlueHost, JobFailedError, run_on_glue

PASSWORD = "correct-horse-battery"
ARGV = ["glue_entry.py", "--JOB_NAME", "job", "--JOB_RUN_ID", "jr_1", "--CONTRACTFORGE_PLAN", "s3://assets/a/plan.json"]


class AwsError(Exception):
    def __init__(self, code):
        self.response = {"Error": {"Code": code}}


class Aws:
    """Stands in for boto3's clients."""

    def __init__(self, plan=None, secrets=None):
        self.plan, self.secrets, self.regions = plan, secrets or {}, []

    def __call__(self, service, region):
        self.regions.append(region)
        return self

    def get_object(self, Bucket, Key):
        if self.plan is None or (Bucket, Key) != ("assets", "a/plan.json"):
            raise AwsError("NoSuchKey")
        return {"Body": io.BytesIO(self.plan.encode())}

    def get_secret_value(self, SecretId):
        if SecretId not in self.secrets:
            raise AwsError("ResourceNotFoundException")
        value = self.secrets[SecretId]
        return {"SecretBinary" if isinstance(value, bytes) else "SecretString": value}


def host_with(aws):
    levels = []
    spark = SimpleNamespace(sparkContext=SimpleNamespace(setLogLevel=levels.append))
    return GlueHost(spark, {"--JOB_RUN_ID": "jr_1"}, list, aws), levels


def deployed(lake, query):
    """The plan with its warehouse left to deploy time, and the arguments that put it in the test's folder."""
    plan = json.dumps(lake.plan({"source": {"type": "sql", "query": query}}))
    argv = [*ARGV, "--enable-metrics", "--CONTRACTFORGE_VALUE_1", f"lake=file:{lake.folder}/a=b"]
    return plan.replace("s3://warehouse", "{{ deploy:lake }}"), argv


def test_a_run_takes_its_plan_values_and_ancestry_from_the_arguments(lake, capsys):
    plan, argv = deployed(lake, "SELECT 1 AS id")
    commits = []
    run_on_glue(lake.spark, [*argv, "--CONTRACTFORGE_MASTER_RUN_ID", "execution"], lambda: commits.append(1), Aws(plan))

    (run,) = lake.evidence("runs")
    assert (run["runtime_type"], run["master_run_id"], commits) == ("aws_glue", "execution", [1])
    assert run["run_id"].endswith(":jr_1")
    assert list((lake.folder / "a=b").rglob("*.parquet"))
    assert json.loads(capsys.readouterr().out)["rows_written"] == 1


def test_a_failure_reaches_glue_without_the_secret(lake, capfd):
    plan, argv = deployed(lake, "SELECT CAST(raise_error('no entry for WORD') AS INT) AS id")
    aws = Aws(plan.replace("WORD", "{{ secret:db/password }}"), {"db": json.dumps({"password": PASSWORD})})
    with pytest.raises(JobFailedError) as raised:
        run_on_glue(lake.spark, argv, list, aws)

    printed = "".join([*traceback.format_exception(raised.value), *capfd.readouterr()])
    assert "no entry for ***REDACTED***" in printed
    assert PASSWORD not in printed
    assert raised.value.__context__ is None


def test_a_failure_that_the_runner_could_not_redact_is_withheld(monkeypatch, capsys):
    def fail(spark, plan, host, ticket):
        raise ValueError(host.secret("db"))

    monkeypatch.setattr(glue_host, "run_job", fail)
    spark = SimpleNamespace(sparkContext=SimpleNamespace(setLogLevel=str))
    with pytest.raises(JobFailedError, match="ValueError: its text is withheld") as raised:
        run_on_glue(spark, ARGV, list, Aws('{"job": "job"}', {"db": PASSWORD}))
    assert PASSWORD not in str(raised.value) + capsys.readouterr().out


def test_a_missing_plan_is_named():
    with pytest.raises(JobFailedError, match=r"s3://assets/a/plan\.json could not be read"):
        run_on_glue(None, ARGV, list, Aws())


def test_a_secret_is_read_in_the_region_of_its_arn_and_silences_sparks_log():
    arn = "arn:aws:secretsmanager:eu-north-1:111122223333:secret:db-AbCdEf"
    aws = Aws(secrets={arn: "text", "binary": "é".encode()})
    host, levels = host_with(aws)
    assert [host.secret(arn), host.secret("binary")] == ["text", "é"]
    assert aws.regions == ["eu-north-1", None]
    assert set(levels) == {"OFF"}


@pytest.mark.parametrize(("secret_id", "message"), [("gone", "Create it"), ("bytes", "not UTF-8")])
def test_an_unusable_secret_is_named_with_the_fix(secret_id, message):
    host, _ = host_with(Aws(secrets={"bytes": b"\xff"}))
    with pytest.raises(SecretError, match=f"'{secret_id}'.*{message}"):
        host.secret(secret_id)


def test_the_entry_script_initialises_the_job_and_hands_over_its_commit(monkeypatch):
    calls = []
    job = SimpleNamespace(init=lambda name, options: calls.append(name), commit=lambda: calls.append("commit"))
    modules = {
        "awsglue.context": SimpleNamespace(GlueContext=lambda context: SimpleNamespace(spark_session="session")),
        "awsglue.job": SimpleNamespace(Job=lambda context: job),
        "awsglue.utils": SimpleNamespace(getResolvedOptions=lambda argv, names: {"JOB_NAME": "job"}),
    }
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr("pyspark.SparkContext.getOrCreate", lambda: None)
    monkeypatch.setattr(glue_host, "run_on_glue", lambda spark, argv, commit: (calls.append(spark), commit()))

    runpy.run_path(str(Path(glue_host.__file__).parents[1] / "glue_entry.py"))
    assert calls == ["job", "session", "commit"]
