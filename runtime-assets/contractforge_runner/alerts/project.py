"""A deployed project, as the monitor reads it. Alert settings live on the jobs, so it has no copy to update."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from ..arguments import decoded, deploy_values
from ..plan.check import CHECK_ARGUMENT, StepCheck
from .notice import AlertSettings, Notice

PROJECT_TAG = "contractforge:pipeline"
METRIC_NAMESPACE = "ContractForge"
JOBS_PER_BATCH = 25


@dataclass(frozen=True)
class Job:
    name: str
    arguments: Mapping[str, str]
    max_retries: int
    created: datetime
    modified: datetime

    @property
    def alerts(self) -> list[AlertSettings]:
        return AlertSettings.from_arguments(self.arguments)

    def check_of(self, step: str) -> StepCheck | None:
        return next((each for each in decoded(self.arguments, CHECK_ARGUMENT, []) if each["step"] == step), None)

    def is_shared(self, step: str) -> bool:
        check = self.check_of(step)
        return check is not None and check["id"] != self.name


class Project:
    def __init__(self, environment: Mapping[str, str], clients: Mapping[str, Any]) -> None:
        self.name = environment["PIPELINE"]
        self.glue = clients["glue"]
        self.step_functions = clients["stepfunctions"]
        self._clients = clients
        self._environment = environment

    @cached_property
    def job_names(self) -> list[str]:
        request = {"Tags": {PROJECT_TAG: self.name}, "MaxResults": 1000}
        page = self.glue.list_jobs(**request)
        names = list(page["JobNames"])
        while page.get("NextToken"):
            page = self.glue.list_jobs(**request, NextToken=page["NextToken"])
            names += page["JobNames"]
        return names

    def jobs(self, names: list[str]) -> list[Job]:
        batches = (names[start : start + JOBS_PER_BATCH] for start in range(0, len(names), JOBS_PER_BATCH))
        return [
            Job(
                name=job["Name"],
                arguments=job.get("DefaultArguments", {}),
                max_retries=job.get("MaxRetries", 0),
                created=job["CreatedOn"],
                modified=job.get("LastModifiedOn", job["CreatedOn"]),
            )
            for batch in batches
            for job in self.glue.batch_get_jobs(JobNames=batch)["Jobs"]
        ]

    def state_file(self, job: Job, step: str, name: str) -> Mapping[str, Any] | None:
        """S3's answer for a file in the step's state folder, if the step has a check and the file exists."""
        check = job.check_of(step)
        if check is None:
            return None
        folder = check["state"]
        for value_name, value in deploy_values(job.arguments).items():
            folder = folder.replace(f"{{{{ deploy:{value_name} }}}}", value)
        bucket, _, key = f"{folder}/{name}".partition("://")[2].partition("/")
        s3 = self._clients["s3"]
        try:
            found: Mapping[str, Any] = s3.get_object(Bucket=bucket, Key=key)
        except s3.exceptions.NoSuchKey:
            return None
        return found

    def schedule(self) -> Mapping[str, Any] | None:
        """The schedule as it is now, which someone may have disabled since the last deploy."""
        if "SCHEDULE" not in self._environment:
            return None
        group, name = self._environment["SCHEDULE"].split("/")
        schedule: Mapping[str, Any] = self._clients["scheduler"].get_schedule(GroupName=group, Name=name)
        return schedule

    def alert(self, notice: Notice) -> None:
        notice.publish(self._clients["sns"], self._environment["TOPIC_ARN"])
        self.record({}, alert=notice.kind, contract=notice.about.contract, summary=notice.summary)

    def record(self, counts: Mapping[str, int], **fields: object) -> None:
        """Logs one line for the dashboard. CloudWatch turns `counts` into metrics, by its embedded metric format."""
        metrics = [{"Name": name, "Unit": "Count"} for name in counts]
        directive = {"Namespace": METRIC_NAMESPACE, "Dimensions": [["Pipeline"]], "Metrics": metrics}
        header = {"_aws": {"Timestamp": int(time.time() * 1000), "CloudWatchMetrics": [directive]}} if counts else {}
        print(json.dumps({**header, "Pipeline": self.name, **counts, **fields}))
