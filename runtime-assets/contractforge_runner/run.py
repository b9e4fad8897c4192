"""One run of one contract, from its first evidence to its last."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from pyspark.sql import SparkSession

from .commit.committer import Committer
from .commit.kept import KeptRecords
from .commit.ledger import Ledger
from .commit.receipt import Receipts
from .engine.documents import Json
from .engine.iceberg import Catalog
from .engine.jvm import find_common_names, reason
from .engine.session_settings import configured
from .engine.storage import Storage
from .evidence.private_errors import ErrorTeller
from .evidence.record import RunRecord
from .evidence.store import EvidenceStore
from .host import Host
from .plan.binding import bind
from .plan.check import Ticket
from .plan.job import JobPlan
from .plan.repair import RepairRequest
from .repair.job import Job
from .repair.perform import perform
from .secrets import Secrets
from .writing.target import Target

_log = logging.getLogger(__name__)


def run_job(
    spark: SparkSession,
    plan: JobPlan,
    host: Host,
    request: RepairRequest | None = None,
    *,
    ticket: Ticket | None = None,
) -> dict[str, Any]:
    """Loads the source, or makes the repair that is asked for. Returns the run's row of `ctrl_ingestion_runs`.

    A failure is recorded and then raised as it was, with the FAILED row as its `contractforge_run`.
    `ticket` is what the check before the job saw.
    """
    find_common_names(spark)
    plan = bind(plan, host.deploy_values)
    if request and not request["execute"]:
        plan = {**plan, "run": {**plan["run"], "dryRun": True}}
    # Local runs share a session, so one contract's settings must not reach the next.
    settings = {name: value for name, value in plan["spark"].items() if not _is_static(spark, name)}
    # A thread for each evidence table, so that a task never queues behind one that waits for it.
    with configured(spark, settings), ThreadPoolExecutor(len(plan["evidence"]["tables"]) + 1) as pool:
        return _run(spark, plan, host, request, ticket, pool)


def _run(
    spark: SparkSession, plan: JobPlan, host: Host, request: RepairRequest | None, ticket: Ticket | None, pool: Executor
) -> dict[str, Any]:
    secrets, catalog, storage = Secrets(host), Catalog(spark), Storage(spark)
    record = RunRecord(plan, _labels(spark, plan, host), secrets.redact, ErrorTeller(plan))
    evidence = EvidenceStore(catalog, storage, plan["evidence"], host.storage_uri(plan["evidence"]["location"]), pool)
    target, ledger, committer = None, None, None
    receipts = Receipts(catalog, storage, host.storage_uri(plan["progress"]["location"]), plan, ticket)
    try:
        if skipped := receipts.skipped_row(record):
            evidence.publish({"runs": [skipped]})
            return dict(skipped)
        receipts.begin()
        target = Target(catalog, plan["target"], host.storage_uri(plan["target"]["location"]))
        ledger = Ledger(storage, host.storage_uri(plan["progress"]["location"]), target, plan["progress"])
        kept = KeptRecords(spark, storage, host.storage_uri(plan["repair"]["location"]), plan["repair"])
        committer = Committer(target, ledger, kept, evidence, record, pool)
        record.snapshot_before = target.snapshot_id
        perform(Job(spark, host, secrets, catalog, storage, record, evidence, target, ledger, kept, committer), request)
        host.commit()
        rows = record.rows()
        evidence.publish(rows, committer.unpublished)
    except Exception as error:
        rows = record.rows(error)
        vars(error)["contractforge_run"] = rows["runs"][0]
        with _best_effort("record the failure", secrets):
            evidence.publish(rows, committer.unpublished if committer else None)
        raise
    finally:
        if target:
            with _best_effort("drop an unused draft", secrets):
                target.discard_draft()
        if ledger:
            with _best_effort("remove temporary files", secrets):
                ledger.discard_scratch()
    with _best_effort("remove published stages", secrets):
        committer.settle()
    with _best_effort("leave a receipt", secrets):
        metrics = [outcome.source_metrics for outcome in record.outcomes]
        receipts.issue(rows["runs"][0], target.metadata, metrics, kept.next_expiry(ledger.state))
    return dict(rows["runs"][0])


def _labels(spark: SparkSession, plan: JobPlan, host: Host) -> Json:
    """The contract's own ids beat the caller's."""
    return {
        "master_job_id": plan["job"],
        "master_run_id": host.run_id,
        **host.ancestry,
        **plan["evidence"]["labels"],
        "run_id": f"{plan['job']}:{host.run_id}",
        "runtime_type": host.runtime_type,
        "engine_version": spark.version,
    }


@contextmanager
def _best_effort(task: str, secrets: Secrets) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _log.error("Could not %s: %s", task, secrets.redact(reason(error)))


def _is_static(spark: SparkSession, name: str) -> bool:
    """Such a setting takes effect only when the session starts, from the job's `--conf`."""
    return not spark.conf.isModifiable(name) and not name.startswith("spark.sql.iceberg.")
