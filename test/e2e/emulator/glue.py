"""Makes Glue's job runs real, and its table updates conditional as Iceberg's commits need."""

from datetime import timedelta
from threading import Lock, Thread
from typing import Any

from moto.core.exceptions import JsonRESTError
from moto.core.responses import ActionResult
from moto.core.utils import camelcase_to_underscores, utcnow
from moto.glue.models import FakeJob, FakeJobRun, glue_backends
from moto.glue.responses import GlueResponse

from .glue_worker import run_script
from .settings import ACCOUNT, REGION, Json, client

_throttled: set[str] = set()
_catalog = Lock()

_start_job_run = FakeJob.start_job_run
_describe_run = FakeJobRun.as_dict
_create_table = GlueResponse.create_table
_update_table = GlueResponse.update_table


def throttle_next_start(job_name: str) -> None:
    _throttled.add(job_name)


def backdate(job_name: str, days: int) -> None:
    glue_backends[ACCOUNT][REGION].get_job(job_name).created_on -= timedelta(days)


def _start_trigger(response: GlueResponse) -> ActionResult:
    """The rig names a trigger after its job."""
    client("glue").start_job_run(JobName=response.parameters["Name"].removeprefix("start-"))
    return ActionResult({"Name": response.parameters["Name"]})


def _start(job: FakeJob, **options: Any) -> str:
    if job.name in _throttled:
        _throttled.remove(job.name)
        raise JsonRESTError("ThrottlingException", "Rate exceeded")
    run_id: str = _start_job_run(job, **options)
    run = job.job_runs.pop()
    # Glue lists the newest run first.
    job.job_runs.insert(0, run)
    run.facts = {"GlueVersion": job.glue_version, "ExecutionClass": job.execution_class}
    Thread(target=_run, args=(job, run), daemon=True).start()
    return run_id


def _run(job: FakeJob, run: FakeJobRun) -> None:
    try:
        error = run_script(job.as_dict(), run.job_run_id, run.arguments)
    except Exception as launch_error:
        error = f"LAUNCH ERROR | {launch_error}"
    run.completed_on = utcnow()
    run.facts |= {"ErrorMessage": error} if error else {}
    run.state = "FAILED" if error else "SUCCEEDED"


def _describe(run: FakeJobRun) -> Json:
    description: Json = _describe_run(run) | getattr(run, "facts", {})
    description["ExecutionTime"] = round((run.completed_on - run.started_on).total_seconds())
    if description["JobRunState"] == "RUNNING":
        del description["CompletedOn"]
    return description


def _create_table_alone(response: GlueResponse) -> Any:
    with _catalog:
        return _create_table(response)


def _update_table_if_current(response: GlueResponse) -> Any:
    request = response.parameters
    with _catalog:
        current = response.glue_backend.get_table(request["DatabaseName"], request["TableInput"]["Name"]).as_dict()
        if request.get("VersionId", current["VersionId"]) != current["VersionId"]:
            raise JsonRESTError("ConcurrentModificationException", "Update table failed due to concurrent changes.")
        return _update_table(response)


def _update_job(response: GlueResponse) -> ActionResult:
    job = response.glue_backend.get_job(response.parameters["JobName"])
    for name, value in response.parameters["JobUpdate"].items():
        setattr(job, camelcase_to_underscores(name), value)
    return ActionResult({"JobName": job.name})


def install() -> None:
    FakeJob.start_job_run = _start
    FakeJobRun.as_dict = _describe
    FakeJobRun.status = property(lambda run: getattr(run, "state", "RUNNING"))
    FakeJobRun.advance = lambda run: None
    GlueResponse.create_table = _create_table_alone
    GlueResponse.update_table = _update_table_if_current
    GlueResponse.start_trigger = _start_trigger
    GlueResponse.update_job = _update_job
