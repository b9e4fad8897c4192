"""Failure alerts come from outside the job, so a run that Glue kills or times out raises one too."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from ..arguments import decoded
from ..plan.check import OUTCOME_FILE, STEP_ARGUMENT, STEPS_ARGUMENT
from .notice import AlertSettings, Notice
from .project import Job, Project

# The states for which Glue sends an event, other than success.
ENDINGS = {"FAILED": "run failed", "TIMEOUT": "run timed out", "STOPPED": "run was stopped"}

REPORTED_ERRORS = ("ContractForge.StepFailed", "ContractForge.AcceptanceContractViolated")
REFUSED_INPUT = "ContractForge.InvalidInput"


def on_job_ended(project: Project, detail: Mapping[str, Any]) -> None:
    name, run_id, state = detail["jobName"], detail["jobRunId"], detail["state"]
    if name not in project.job_names:
        return
    run = project.glue.get_job_run(JobName=name, RunId=run_id)["JobRun"]
    counts = {"JobsFailed" if state in ENDINGS else "JobsSucceeded": 1}
    project.record(counts, job=name, state=state, seconds=run.get("ExecutionTime", 0), run=run_id)
    if state not in ENDINGS:
        return
    [job] = project.jobs([name])
    glue_tries_again = state == "FAILED" and run.get("Attempt", 0) < job.max_retries
    for alerts in job.alerts:
        error = alerts.failure and not glue_tries_again and _error_of(project, job, alerts.contract, run)
        if error is not False:
            check = job.check_of(alerts.contract)
            details = {"Run": f"{check['id'] if check else name}:{run_id}", "Error": error or detail.get("message")}
            project.alert(Notice("failure", alerts, ENDINGS[state], details))


def _error_of(project: Project, job: Job, step: str, run: Mapping[str, Any]) -> str | Literal[False]:
    """Why the step failed in a run that has ended, as far as is known. False if it didn't fail."""
    if run["JobRunState"] not in ENDINGS:
        return False
    check, given = job.check_of(step), run.get("Arguments", {})
    if check is None or not job.is_shared(step):
        return str(run.get("ErrorMessage", ""))
    if given.get(STEP_ARGUMENT, step) != step or check["id"] not in decoded(given, STEPS_ARGUMENT, [check["id"]]):
        return False
    stored = project.state_file(job, step, OUTCOME_FILE)
    outcome = json.load(stored["Body"]) if stored else {}
    if outcome.get("run") != run["Id"]:
        return str(run.get("ErrorMessage", ""))
    return outcome["status"] == "FAILED" and str(outcome["error"])


def on_execution_ended(project: Project, detail: Mapping[str, Any]) -> None:
    """Alerts on the failures for which no job run sends an event."""
    arn = detail["executionArn"]
    execution = project.step_functions.describe_execution(executionArn=arn)
    error = execution.get("error")
    if execution["status"] == "SUCCEEDED":
        if json.loads(execution["output"])["status"] == "SKIPPED":
            project.record({"StartsSkipped": 1}, execution=arn)
    elif error in REPORTED_ERRORS:
        _alert_on_steps(project, arn, json.loads(execution["cause"])["steps"])
    elif error != REFUSED_INPUT:
        summary = "pipeline timed out" if execution["status"] == "TIMED_OUT" else "pipeline failed"
        details = {"Execution": arn, "Error": error, "Cause": execution.get("cause")}
        project.alert(Notice("pipeline", AlertSettings(project.name), summary, details))


def _alert_on_steps(project: Project, execution_arn: str, steps: list[dict[str, Any]]) -> None:
    failed = {step["name"]: step for step in steps if step["status"] == "FAILED"}
    for job in project.jobs(project.job_names):
        for alerts in (each for each in job.alerts if each.failure and each.contract in failed):
            step = failed[alerts.contract]
            run_id = step.get("job_run_id")
            run = project.glue.get_job_run(JobName=job.name, RunId=run_id)["JobRun"] if run_id else None
            if run and _error_of(project, job, alerts.contract, run) is not False:
                continue
            summary = "step failed" if run or "skip_id" in step else "job did not start"
            project.alert(Notice("failure", alerts, summary, {"Execution": execution_arn, "Error": step.get("error")}))
