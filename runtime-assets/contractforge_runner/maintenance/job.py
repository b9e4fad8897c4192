"""The maintenance job: every table of the project, a few at a time, in one Spark session."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import timedelta

from pyspark.sql import SparkSession

from ..engine.jvm import reason
from ..errors import ContractForgeError
from ..host import Host
from ..plan.binding import bind
from ..plan.job import MaintenancePlan
from ..plan.tables import LocatedTable
from .policy import Policy
from .table import TableReport, maintain_table

# Most of the time goes on waiting for S3 and the catalog, and Glue bills for that too.
_TABLES_AT_ONCE = 4
_FAILURES_NAMED = 10


class MaintenanceError(ContractForgeError):
    """Upkeep failed for some tables. The others were maintained."""


def run_maintenance(spark: SparkSession, plan: MaintenancePlan, host: Host) -> list[TableReport]:
    """Logs a line for each table."""
    plan = bind(plan, host.deploy_values)
    days = plan.get("snapshotDays")
    # Whoever asks for so many days of history gets them, however busy the table.
    policy = Policy() if days is None else Policy(snapshot_age=timedelta(days), reader_grace=timedelta(days))

    def maintain(target: LocatedTable) -> TableReport:
        location = host.storage_uri(target["location"])
        return maintain_table(spark, target["database"], target["table"], policy, location=location)

    reports, failures = [], []
    with ThreadPoolExecutor(_TABLES_AT_ONCE) as pool:
        for target, task in [(target, pool.submit(maintain, target)) for target in plan["tables"]]:
            if error := task.exception():
                failures.append(f"{target['database']}.{target['table']}: {reason(error)}")
                print(failures[-1])
            else:
                reports.append(task.result())
                print(json.dumps(asdict(reports[-1])))
    if failures:
        raise MaintenanceError(
            f"Upkeep failed for {len(failures)} of the tables. {'; '.join(failures[:_FAILURES_NAMED])}"
        )
    return reports
