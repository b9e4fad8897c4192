"""The one alert that a job sends itself, since a run that quarantines rows looks like any other success to Glue."""

import logging
from collections.abc import Mapping
from typing import Any

from .notice import TOPIC_ARGUMENT, AlertSettings, Notice

SUMMARIES = {
    "FAILED": "quality rules failed",
    "QUARANTINED": "rows were quarantined",
    "WARNED": "quality rules warned",
}


def quality_notice(run: Mapping[str, Any], settings: AlertSettings | None) -> Notice | None:
    summary = SUMMARIES.get(run.get("quality_status") or "")
    # Whatever the contract asks: such a run succeeds, and has all but lost its batch.
    if 2 * (run.get("rows_quarantined") or 0) > (run.get("rows_read") or 0):
        summary, settings = "most rows were quarantined", settings or AlertSettings(run["target_table"])
    elif summary is None or settings is None or not settings.quality:
        return None
    details = {
        "Table": run.get("target_table"),
        "Run": run.get("run_id"),
        "Run status": run.get("status"),
        "Rows read": run.get("rows_read"),
        "Rows quarantined": run.get("rows_quarantined"),
        "Rules": "see this run's rows in ctrl_ingestion_quality",
    }
    return Notice("quality", settings, summary, details)


def report_quality(
    run: Mapping[str, Any], arguments: Mapping[str, str], sns: Any = None, step: str | None = None
) -> None:
    """Never raises: the data may be committed, and failing the run now would hold back its dependants.

    `step` says whose run it is, in a shared job.
    """
    try:
        own = (each for each in AlertSettings.from_arguments(arguments) if step in (None, each.contract))
        notice = quality_notice(run, next(own, None))
        if notice:
            topic_arn = arguments[TOPIC_ARGUMENT]
            notice.publish(sns or _client(topic_arn), topic_arn)
    except Exception:
        logging.getLogger(__name__).exception("The quality alert was not sent. A job in a VPC needs a route to SNS.")


def _client(topic_arn: str) -> Any:
    import boto3
    from botocore.config import Config

    # Glue bills while the job waits for a network that may have no route.
    patience = Config(connect_timeout=5, read_timeout=10, retries={"mode": "standard", "total_max_attempts": 3})
    return boto3.client("sns", region_name=topic_arn.split(":")[3], config=patience)
