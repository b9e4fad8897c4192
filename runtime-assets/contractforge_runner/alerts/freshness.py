"""Checks each `freshness_sla_minutes` against the step's last success, or the last time that it was skipped."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from ..plan.check import FRESH_FILE
from .notice import Notice
from .project import Job, Project

CHECK_INTERVAL = timedelta(minutes=5)
REMINDER_INTERVAL = timedelta(days=1)
PARALLEL_LOOKUPS = 4
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def check_freshness(project: Project, due_at: datetime) -> None:
    """Alerts when a contract goes stale, and daily while it stays so.

    Nothing is stored. Each check owns the interval that ends at its own time, and alerts on what fell due in it.
    """
    schedule = project.schedule()
    if schedule and schedule["State"] != "ENABLED":
        return
    # A schedule that was just switched on gets one SLA to catch up.
    watched_since = schedule["LastModificationDate"] if schedule else EPOCH
    now = due_at - (due_at - EPOCH) % CHECK_INTERVAL
    watched = [
        (job, alerts, alerts.freshness_minutes)
        for job in project.jobs(project.job_names)
        for alerts in job.alerts
        if alerts.freshness_minutes
    ]
    with ThreadPoolExecutor(PARALLEL_LOOKUPS) as pool:
        successes = list(pool.map(lambda entry: _last_success(project, entry[0], entry[1].contract), watched))
    stale = 0
    for (job, alerts, minutes), success in zip(watched, successes, strict=True):
        deadline = max(success or job.created, watched_since) + timedelta(minutes=minutes)
        # A deploy that tightens the SLA can put the deadline in an interval that has already been checked.
        overdue = now - max(deadline, job.modified)
        stale += now >= deadline
        if overdue >= timedelta(0) and overdue % REMINDER_INTERVAL < CHECK_INTERVAL:
            last = success.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if success else "never"
            details = {"Job": job.name, "Last success": last}
            project.alert(Notice("freshness", alerts, f"no successful run in {minutes} minutes", details))
    if watched:
        project.record({"StaleContracts": stale})


def _last_success(project: Project, job: Job, step: str) -> datetime | None:
    marked = project.state_file(job, step, FRESH_FILE)
    times = [marked["LastModified"] if marked else None, None if job.is_shared(step) else _last_good_run(project, job)]
    return max((time for time in times if time), default=None)


def _last_good_run(project: Project, job: Job) -> datetime | None:
    pages = project.glue.get_paginator("get_job_runs").paginate(JobName=job.name, PaginationConfig={"PageSize": 50})
    newest_first = (run for page in pages for run in page["JobRuns"])
    return next((run["CompletedOn"] for run in newest_first if run["JobRunState"] == "SUCCEEDED"), None)
