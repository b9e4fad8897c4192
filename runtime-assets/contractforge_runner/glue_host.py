"""A run on Glue: its arguments, its plan in S3, its secrets, and a failure that gives none of them away."""

import json
import logging
import traceback
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from threading import Lock
from typing import Any

from pyspark.sql import SparkSession

from .alerts.quality import report_quality
from .arguments import decoded, deploy_values
from .engine.storage import Storage
from .errors import ContractForgeError, SecretError
from .plan.check import STEP_ARGUMENT, STEPS_ARGUMENT, TICKETS_ARGUMENT, SharedPlan
from .plan.job import JobPlan, MaintenancePlan
from .plan.repair import REPAIR_ARGUMENT
from .repair.requests import Mailbox
from .run import run_job

PLAN_ARGUMENT = "--CONTRACTFORGE_PLAN"
_ANCESTRY = ("parent_run_id", "run_group_id", "master_job_id", "master_run_id")
_SUMMARY = ("run_id", "status", "skip_reason", "quality_status", "rows_read", "rows_written", "rows_quarantined")

_SECRET_FIXES = {
    "ResourceNotFoundException": "Create it in the job's account and region, or correct the placeholder.",
    "AccessDeniedException": "Check that it exists, and that the job's role may read it and decrypt with its key.",
    "DecryptionFailure": "Let the job's role decrypt with the secret's KMS key.",
}

# boto3's default session can't make two clients at once, and a shared job's steps run side by side.
_creating = Lock()

Plan = JobPlan | SharedPlan | MaintenancePlan
ClientFactory = Callable[[str, str | None], Any]


class JobFailedError(ContractForgeError):
    """What Glue is told of a failure: its redacted text, with no link to the exception that may hold a secret."""


def aws_client(service: str, region: str | None) -> Any:
    import boto3
    from botocore.config import Config

    # Glue bills while a job waits for a network that has no route to the service.
    patience = Config(connect_timeout=10, retries={"mode": "standard", "total_max_attempts": 5})
    with _creating:
        return boto3.client(service, region_name=region, config=patience)


class GlueHost:
    runtime_type = "aws_glue"

    def __init__(
        self, spark: SparkSession, arguments: Mapping[str, str], commit: Callable[[], object], client: ClientFactory
    ) -> None:
        self._spark = spark
        self._commit = commit
        self._client = client
        self.has_secrets = False
        self.run_id = arguments["--JOB_RUN_ID"]
        given = {name: arguments.get(f"--CONTRACTFORGE_{name.upper()}") for name in _ANCESTRY}
        self.ancestry = {name: value for name, value in given.items() if value}
        self.deploy_values = deploy_values(arguments)

    def source_uri(self, uri: str) -> str:
        return uri

    def storage_uri(self, uri: str) -> str:
        return uri

    def commit(self) -> None:
        self._commit()

    def secret(self, secret_id: str) -> str:
        # Spark logs a failed task with its JDBC URL or Kafka settings, and that log can't be redacted.
        self._spark.sparkContext.setLogLevel("OFF")
        region = secret_id.split(":")[3] if secret_id.startswith("arn:") and secret_id.count(":") > 3 else None
        try:
            answer = self._client("secretsmanager", region).get_secret_value(SecretId=secret_id)
        except Exception as error:
            code = getattr(error, "response", {}).get("Error", {}).get("Code", type(error).__name__)
            fix = _SECRET_FIXES.get(code, "A job in a VPC needs a route to Secrets Manager.")
            raise SecretError(f"Secret '{secret_id}' could not be read ({code}). {fix}") from None
        self.has_secrets = True
        return str(answer["SecretString"]) if "SecretString" in answer else _decoded(secret_id, answer["SecretBinary"])


def run_on_glue(
    spark: SparkSession, argv: Sequence[str], commit: Callable[[], object], client: ClientFactory = aws_client
) -> None:
    """Runs the plan that the job's arguments name. Raises `JobFailedError`, which fails the Glue run."""
    logging.basicConfig(level=logging.WARNING)
    # Some of Glue's own flags come without a value, so each name is paired with whatever follows it.
    arguments = {name: value for name, value in pairwise(argv) if name.startswith("--")}
    host = GlueHost(spark, arguments, commit, client)
    run, failure, mailbox = None, None, None
    try:
        plan = _narrowed(_read_plan(arguments[PLAN_ARGUMENT], client), arguments)
        if "steps" in plan:
            failure = _run_steps(spark, plan, arguments, client)
            commit()
        elif "kind" in plan:
            from .maintenance import run_maintenance

            run_maintenance(spark, plan, host)
        elif REPAIR_ARGUMENT in arguments:
            mailbox = Mailbox(Storage(spark), plan, host, arguments[REPAIR_ARGUMENT])
            run = run_job(spark, plan, host, mailbox.take())
        else:
            run = run_job(spark, plan, host, ticket=decoded(arguments, TICKETS_ARGUMENT, {}).get(plan["job"]))
    except Exception as error:
        run = getattr(error, "contractforge_run", None)
        # Only the runner knows every value to redact, the tokens that it minted among them.
        unrecorded = "its text is withheld, as it may hold a secret" if host.has_secrets else str(error)
        failure = f"{type(error).__name__}: {run['error_message'] if run else unrecorded}"
        print("".join(traceback.format_tb(error.__traceback__)))
    if run:
        print(json.dumps({name: run.get(name) for name in _SUMMARY}))
        if mailbox:
            mailbox.answer(run)
        else:
            report_quality(run, arguments, step=arguments.get(STEP_ARGUMENT))
    # Raised out here, so that Python doesn't chain the original exception and print its text.
    if failure:
        raise JobFailedError(failure)


def _narrowed(plan: Plan, arguments: Mapping[str, str]) -> Plan:
    """A shared job that is asked for one step acts as that step's own."""
    if "steps" not in plan or STEP_ARGUMENT not in arguments:
        return plan
    plans = {step["name"]: step["plan"] for step in plan["steps"]}
    if arguments[STEP_ARGUMENT] not in plans:
        raise ContractForgeError(f"This job has no step '{arguments[STEP_ARGUMENT]}'. It has {', '.join(plans)}.")
    return plans[arguments[STEP_ARGUMENT]]


def _run_steps(
    spark: SparkSession, plan: SharedPlan, arguments: Mapping[str, str], client: ClientFactory
) -> str | None:
    """Returns the failures, if any."""
    from .shared import run_shared

    host = GlueHost(spark, arguments, lambda: None, client)
    # Glue's retry of the job must not append again what the steps that succeeded have loaded.
    host.ancestry.setdefault("run_group_id", host.run_id.partition("_attempt_")[0])
    chosen = decoded(arguments, STEPS_ARGUMENT, [step["plan"]["job"] for step in plan["steps"]])
    ends = run_shared(spark, plan, host, decoded(arguments, TICKETS_ARGUMENT, {}), chosen)
    for name, end in ends.items():
        if end.run:
            print(json.dumps({column: end.run.get(column) for column in _SUMMARY}))
            report_quality(end.run, arguments, step=name)
    return "; ".join(f"{name}: {end.outcome['error']}" for name, end in ends.items() if "error" in end.outcome) or None


def _read_plan(uri: str, client: ClientFactory) -> Plan:
    bucket, _, key = uri.removeprefix("s3://").partition("/")
    try:
        plan: Plan = json.load(client("s3", None).get_object(Bucket=bucket, Key=key)["Body"])
    except Exception as error:
        raise ContractForgeError(
            f"The job's plan {uri} could not be read: {error}. "
            "Deploy the stack again if it was deleted; a given role_arn needs s3:GetObject on it."
        ) from error
    return plan


def _decoded(secret_id: str, value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        raise SecretError(f"Secret '{secret_id}' holds bytes that are not UTF-8 text. Store it as a string.") from None
