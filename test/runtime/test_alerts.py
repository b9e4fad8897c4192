import json
import subprocess
import sys
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import pytest

import contractforge_runner
from contractforge_runner.alerts.monitor import handle
from contractforge_runner.alerts.project import Project
from contractforge_runner.alerts.quality import report_quality

START = datetime(2026, 1, 1, tzinfo=UTC)
RUNBOOK = "https://example.com/orders"


def arguments(**settings):
    alerts = json.dumps({"contract": "orders", "runbook": RUNBOOK, **settings})
    return {"--CONTRACTFORGE_ALERTS": b64encode(alerts.encode()).decode(), "--CONTRACTFORGE_ALERT_TOPIC": "topic"}


class Account:
    """Stands in for every client. It holds one job of the project, `load_orders`."""

    def __init__(self, **settings):
        self.job = {"Name": "load_orders", "DefaultArguments": arguments(**settings), "CreatedOn": START}
        self.runs, self.sent, self.schedule, self.execution = [], [], None, None
        self.objects, self.exceptions = {}, SimpleNamespace(NoSuchKey=KeyError)

    def list_jobs(self, Tags, MaxResults, NextToken=None):
        assert Tags == {"contractforge:pipeline": "shop"}
        return {"JobNames": [self.job["Name"]]} if NextToken else {"JobNames": [], "NextToken": "more"}

    def batch_get_jobs(self, JobNames):
        return {"Jobs": [self.job]}

    def get_job_run(self, JobName, RunId):
        return {"JobRun": next(run for run in self.runs if run["Id"] == RunId)}

    def get_paginator(self, operation):
        return SimpleNamespace(paginate=lambda **_: ({"JobRuns": [run]} for run in reversed(self.runs)))

    def get_schedule(self, GroupName, Name):
        return self.schedule

    def describe_execution(self, executionArn):
        return self.execution

    def get_object(self, Bucket, Key):
        return self.objects[f"{Bucket}/{Key}"]

    def deploy(self, settings, ids):
        """Give the job these steps' alerts, and a check for each."""
        checks = [{"step": step, "id": name, "state": f"{{{{ deploy:lake }}}}/{step}"} for step, name in ids.items()]
        given = {"--CONTRACTFORGE_ALERTS": settings, "--CONTRACTFORGE_CHECK": checks}
        encoded = {name: b64encode(json.dumps(value).encode()).decode() for name, value in given.items()}
        self.job["DefaultArguments"] |= {**encoded, "--CONTRACTFORGE_VALUE_1": "lake=s3://lake"}

    def publish(self, **message):
        self.sent.append(message)

    def notify(self, **event):
        environment = {"PIPELINE": "shop", "TOPIC_ARN": "topic", **({"SCHEDULE": "default/s"} if self.schedule else {})}
        handle(Project(environment, dict.fromkeys(("glue", "s3", "scheduler", "sns", "stepfunctions"), self)), event)

    def end_run(self, state, name="load_orders", **fields):
        self.runs.append({"Id": f"jr_{len(self.runs)}", "JobRunState": state, **fields})
        self.notify(source="aws.glue", detail={"jobName": name, "jobRunId": self.runs[-1]["Id"], "state": state})

    def end_execution(self, **execution):
        self.execution = execution
        self.notify(source="aws.states", detail={"executionArn": "arn:run1"})

    def alerted_minutes(self, first, last):
        """Run every freshness check between two minutes. EventBridge calls some seconds late."""
        minutes = []
        for minute in range(first, last, 5):
            before = len(self.sent)
            self.notify(source="aws.events", time=f"{START + timedelta(minutes=minute, seconds=minute % 50):%FT%TZ}")
            minutes += [minute] * (len(self.sent) - before)
        return minutes

    @property
    def subjects(self):
        return [message["Subject"] for message in self.sent]


def test_a_failure_alert_names_the_contract_and_its_runbook():
    account = Account(failure=True, notify="ana")
    account.end_run("FAILED", ErrorMessage="QualityError: too few rows")

    [message] = account.sent
    assert message["Message"].splitlines() == [
        "orders: run failed",
        "",
        "Contract: orders",
        f"Runbook: {RUNBOOK}",
        "Notify: ana",
        "Run: load_orders:jr_0",
        "Error: QualityError: too few rows",
    ]
    assert {name: value["StringValue"] for name, value in message["MessageAttributes"].items()} == {
        "kind": "failure",
        "contract": "orders",
    }


def test_a_run_that_glue_ends_alerts_too():
    account = Account(failure=True)
    for state in ("TIMEOUT", "SUCCEEDED", "STOPPED"):
        account.end_run(state)
    assert account.subjects == ["orders: run timed out", "orders: run was stopped"]


def test_no_alert_unless_asked_for_or_for_another_projects_job():
    unasked, other = Account(quality=True), Account(failure=True)
    unasked.end_run("FAILED")
    other.end_run("FAILED", name="payroll")
    assert unasked.sent == other.sent == []


def test_only_the_last_of_glues_attempts_alerts():
    account = Account(failure=True)
    account.job["MaxRetries"] = 1
    account.end_run("FAILED", Attempt=0)
    assert account.sent == []
    account.end_run("FAILED", Attempt=1)
    assert len(account.sent) == 1


def test_a_failed_step_alerts_only_if_its_run_has_not():
    account = Account(failure=True)
    account.runs = [{"Id": "failed", "JobRunState": "FAILED"}, {"Id": "loaded", "JobRunState": "SUCCEEDED"}]
    for step in ({"job_run_id": "failed"}, {}, {"job_run_id": "loaded"}):
        cause = json.dumps({"steps": [{"name": "orders", "status": "FAILED", **step}]})
        account.end_execution(status="FAILED", error="ContractForge.StepFailed", cause=cause)
    assert account.subjects == ["orders: job did not start", "orders: step failed"]


def test_a_shared_job_alerts_for_the_steps_that_failed_or_never_ended():
    account = Account()
    steps = ("loaded", "broken", "behind", "cut", "unchosen")
    account.deploy([{"contract": step, "failure": True} for step in steps], {step: f"id_{step}" for step in steps})
    for step, status in zip(steps, ("SUCCESS", "FAILED", "UPSTREAM_FAILED"), strict=False):
        outcome = json.dumps({"run": "jr_0", "status": status, "error": "too few rows"})
        account.objects[f"lake/{step}/_outcome.json"] = {"Body": BytesIO(outcome.encode())}
    chosen = b64encode(json.dumps([f"id_{step}" for step in steps[:4]]).encode()).decode()
    account.end_run("FAILED", Arguments={"--CONTRACTFORGE_STEPS": chosen})
    assert account.subjects == ["broken: run failed", "cut: run failed"]
    assert account.sent[0]["Message"].splitlines()[-2:] == ["Run: id_broken:jr_0", "Error: too few rows"]


def test_a_skip_counts_for_freshness_and_another_steps_success_does_not():
    account = Account()
    account.deploy([{"contract": step, "freshness_minutes": 60} for step in "ab"], {"a": "id_a", "b": "id_b"})
    account.objects["lake/a/_fresh"] = {"LastModified": START + timedelta(minutes=30)}
    account.runs = [{"JobRunState": "SUCCEEDED", "CompletedOn": START + timedelta(minutes=45)}]
    assert account.alerted_minutes(0, 120) == [60, 90]
    assert [subject[0] for subject in account.subjects] == ["b", "a"]


def test_a_run_that_quarantines_most_of_its_rows_alerts_unasked():
    account = Account()
    for quarantined in (5, 6):
        run = {"quality_status": "QUARANTINED", "target_table": "t", "rows_read": 10, "rows_quarantined": quarantined}
        report_quality(run, {"--CONTRACTFORGE_ALERT_TOPIC": "topic"}, account)
    assert account.subjects == ["t: most rows were quarantined"]


def test_a_fault_of_the_pipeline_itself_always_alerts():
    account = Account()
    account.end_execution(status="TIMED_OUT")
    account.end_execution(status="FAILED", error="ContractForge.QueueTimeout")
    account.end_execution(status="FAILED", error="ContractForge.InvalidInput")
    assert account.subjects == ["shop: pipeline timed out", "shop: pipeline failed"]


def test_a_skipped_start_is_counted(capsys):
    Account().end_execution(status="SUCCEEDED", output='{"status": "SKIPPED"}')

    line = json.loads(capsys.readouterr().out)
    assert (line["Pipeline"], line["StartsSkipped"]) == ("shop", 1)
    assert line["_aws"]["CloudWatchMetrics"][0]["Metrics"] == [{"Name": "StartsSkipped", "Unit": "Count"}]


def test_a_stale_contract_alerts_once_and_then_daily():
    account = Account(freshness_minutes=60)
    account.runs = [
        {"JobRunState": "SUCCEEDED", "CompletedOn": START + timedelta(minutes=12)},
        {"JobRunState": "FAILED"},
    ]

    assert account.alerted_minutes(15, 3000) == [75, 75 + 1440, 75 + 2880]
    assert account.subjects[0] == "orders: no successful run in 60 minutes"
    assert "Last success: 2026-01-01T00:12:00Z" in account.sent[0]["Message"]


def test_a_job_that_never_ran_goes_stale_from_its_creation():
    assert Account(freshness_minutes=60).alerted_minutes(0, 200) == [60]


def test_an_sla_that_is_already_missed_when_it_is_deployed_alerts_at_once():
    account = Account(freshness_minutes=60)
    account.job["LastModifiedOn"] = START + timedelta(minutes=501)
    assert account.alerted_minutes(505, 700) == [505]


def test_freshness_is_silent_while_the_schedule_is_disabled_and_for_one_sla_after():
    account = Account(freshness_minutes=60)
    account.schedule = {"State": "DISABLED", "LastModificationDate": START}
    assert account.alerted_minutes(0, 2000) == []

    account.schedule = {"State": "ENABLED", "LastModificationDate": START + timedelta(minutes=2000)}
    assert account.alerted_minutes(2000, 2200) == [2060]


@pytest.mark.parametrize(
    ("status", "wanted", "subjects"),
    [
        ("QUARANTINED", True, ["orders: rows were quarantined"]),
        ("FAILED", True, ["orders: quality rules failed"]),
        ("WARNED", True, ["orders: quality rules warned"]),
        ("PASSED", True, []),
        ("FAILED", False, []),
    ],
)
def test_a_job_reports_its_own_quality(status, wanted, subjects):
    account = Account()
    report_quality({"quality_status": status}, arguments(quality=wanted), account)
    assert account.subjects == subjects


def test_a_subject_is_one_short_line_of_ascii():
    account = Account()
    report_quality({"quality_status": "FAILED"}, arguments(quality=True, contract="é\n" + "x" * 200), account)
    assert account.subjects == ["??" + "x" * 97]


def test_an_alert_that_cannot_be_sent_is_logged_and_does_not_fail_the_run(caplog):
    def refuse(**_):
        raise OSError("no route")

    report_quality({"quality_status": "FAILED"}, arguments(quality=True), SimpleNamespace(publish=refuse))
    assert "The quality alert was not sent" in caplog.text


def test_the_monitor_loads_with_the_standard_library_alone():
    root = Path(contractforge_runner.__file__).parents[1]
    loaded = subprocess.run([sys.executable, "-BES", "-c", "import contractforge_runner.alerts.monitor"], cwd=root)
    assert loaded.returncode == 0
