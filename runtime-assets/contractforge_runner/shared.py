"""Several steps in one Spark application, each with its own session, commit, evidence and failure."""

import json
import logging
import traceback
from collections.abc import Collection, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Semaphore

from pyspark.java_gateway import ensure_callback_server_started
from pyspark.sql import SparkSession

from .engine.documents import Json
from .engine.storage import Storage
from .host import Host
from .plan.binding import bind
from .plan.check import FRESH_FILE, OUTCOME_FILE, SharedOutcome, SharedPlan, SharedStep, Ticket
from .run import run_job

# A small step spends most of its time waiting for S3 and the catalog.
_STEPS_AT_ONCE = 4

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ended:
    outcome: SharedOutcome
    # The run row, unless the step never came to have one.
    run: Json | None

    @property
    def succeeded(self) -> bool:
        return self.outcome["status"] not in ("FAILED", "UPSTREAM_FAILED")


def run_shared(
    spark: SparkSession, plan: SharedPlan, host: Host, tickets: Mapping[str, Ticket], chosen: Collection[str]
) -> dict[str, Ended]:
    """Runs each step whose id is chosen, once those before it have succeeded. The result is by the steps' names."""
    ended: dict[str, Ended] = {}
    clear: dict[str, Future[bool]] = {}
    slots = Semaphore(_STEPS_AT_ONCE)
    # Two steps that came to their first MERGE together would both start it.
    ensure_callback_server_started(spark.sparkContext._gateway)  # type: ignore[no-untyped-call]

    def visit(step: SharedStep) -> bool:
        may_run = all(clear[name].result() for name in step["dependsOn"])
        if step["plan"]["job"] not in chosen:
            return may_run
        with slots:
            session, ticket = spark.newSession(), tickets.get(step["plan"]["job"])
            stopped = Ended({"run": host.run_id, "status": "UPSTREAM_FAILED"}, None)
            result = ended[step["name"]] = _run_step(session, step, host, ticket) if may_run else stopped
            _note(session, step, host, result)
        return result.succeeded

    with ThreadPoolExecutor(len(plan["steps"])) as pool:
        for step in plan["steps"]:
            clear[step["name"]] = pool.submit(visit, step)
    for task in clear.values():
        task.result()
    return ended


def _run_step(spark: SparkSession, step: SharedStep, host: Host, ticket: Ticket | None) -> Ended:
    try:
        run = run_job(spark, step["plan"], host, ticket=ticket)
    except Exception as error:
        traceback.print_tb(error.__traceback__)
        failed = getattr(error, "contractforge_run", None)
        # Only the run row's text is known to be free of secrets.
        cause = failed["error_message"] if failed else "it failed before it could record why"
        return Ended({"run": host.run_id, "status": "FAILED", "error": f"{type(error).__name__}: {cause}"}, failed)
    outcome: SharedOutcome = {"run": host.run_id, "status": run["status"]}
    if run["metrics_source"] == "check":
        outcome["skipped"] = run["skip_reason"]
    return Ended(outcome, run)


def _note(spark: SparkSession, step: SharedStep, host: Host, ended: Ended) -> None:
    """For the state machine and the monitor."""
    try:
        storage = Storage(spark)
        folder = host.storage_uri(bind(step["plan"], host.deploy_values)["progress"]["location"])
        storage.write(f"{folder}/{OUTCOME_FILE}", json.dumps(ended.outcome).encode())
        if ended.succeeded:
            storage.write(f"{folder}/{FRESH_FILE}", b"")
    except Exception:
        _log.exception("Could not note how %s ended. It counts as the whole job does.", step["name"])
