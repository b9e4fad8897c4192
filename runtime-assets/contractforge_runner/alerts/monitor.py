"""The project's monitor: one Lambda function, called by EventBridge when a run ends and every few minutes."""

import os
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import Any

from .failures import on_execution_ended, on_job_ended
from .freshness import check_freshness
from .project import Project


def handler(event: Mapping[str, Any], _context: object) -> None:
    handle(Project(os.environ, _clients()), event)


def handle(project: Project, event: Mapping[str, Any]) -> None:
    if event["source"] == "aws.glue":
        on_job_ended(project, event["detail"])
    elif event["source"] == "aws.states":
        on_execution_ended(project, event["detail"])
    else:
        check_freshness(project, datetime.fromisoformat(event["time"]))


@cache
def _clients() -> dict[str, Any]:
    import boto3
    from botocore.config import Config

    config = Config(retries={"mode": "standard", "max_attempts": 8})
    return {name: boto3.client(name, config=config) for name in ("glue", "s3", "scheduler", "sns", "stepfunctions")}
