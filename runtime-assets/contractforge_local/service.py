"""What the CLI can ask of local Spark."""

import json
import sys
import traceback
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

from contractforge_runner.engine.iceberg import Catalog
from contractforge_runner.errors import ContractForgeError
from contractforge_runner.host import Host
from contractforge_runner.plan.check import SharedPlan, Ticket
from contractforge_runner.plan.column_check import SparkColumn
from contractforge_runner.plan.repair import RepairRequest

from .column_requests import ColumnRequests
from .host import LocalHost
from .results import read_result, run_row
from .session import start_spark
from .source_columns import columns_of

_TABLES_NAMED = 30


class Service(ColumnRequests):
    def __init__(
        self, state_dir: str, jars: Sequence[str], mapped: Mapping[str, str], secrets: Mapping[str, str]
    ) -> None:
        self._state_dir = Path(state_dir)
        self._jars = jars
        self._mapped = mapped
        self._secrets = secrets

    def start(self) -> None:
        self._spark = start_spark(self._state_dir, self._jars)
        self._spark.sparkContext.setLogLevel("WARN")

    def stop(self) -> None:
        """Let the JVM exit by itself, as it must to write a class archive. Otherwise it is just killed."""
        jvm = self._spark.sparkContext._gateway.proc  # type: ignore[union-attr]
        jvm.stdin.close()
        if jvm.wait(timeout=120):
            raise ContractForgeError("Spark's Java process didn't exit normally.")

    def run_job(
        self,
        plan: str,
        ancestry: Mapping[str, str],
        deploy_values: Mapping[str, str],
        ticket: Ticket | None = None,
        request: RepairRequest | None = None,
    ) -> dict[str, Any]:
        # A query shouldn't wait for the runner to load.
        from contractforge_runner.run import run_job

        host = LocalHost(self._state_dir, self._mapped, self._secrets, deploy_values, ancestry)
        try:
            # As on Glue, no job sees the settings or views of another.
            return run_row(run_job(self._spark.newSession(), json.loads(plan), host, request, ticket=ticket))
        except Exception as error:
            if not hasattr(error, "contractforge_run"):
                raise
            # The row's message, since only the runner knows the tokens that were made during the run.
            traceback.print_tb(error.__traceback__)
            print(error.contractforge_run["error_message"], file=sys.stderr)
            return run_row(error.contractforge_run)
        finally:
            self._spark.catalog.clearCache()

    def table_columns(self, name: str) -> list[SparkColumn] | None:
        return columns_of(self._queries.table(name)) if self._queries.catalog.tableExists(name) else None

    @cached_property
    def _columns_session(self) -> tuple[SparkSession, Host]:
        return self._spark.newSession(), LocalHost(self._state_dir, self._mapped, self._secrets)

    def run_shared(
        self,
        plan: SharedPlan,
        chosen: Sequence[str],
        ancestry: Mapping[str, str],
        tickets: Mapping[str, Ticket],
        deploy_values: Mapping[str, str],
    ) -> dict[str, Any]:
        from contractforge_runner.shared import run_shared

        host = LocalHost(self._state_dir, self._mapped, self._secrets, deploy_values, ancestry)
        try:
            ends = run_shared(self._spark, plan, host, tickets, chosen)
        finally:
            self._spark.catalog.clearCache()
        return {name: {"outcome": end.outcome, "run": end.run and run_row(end.run)} for name, end in ends.items()}

    def locate(self, kind: str, uri: str) -> str:
        host = LocalHost(self._state_dir, self._mapped)
        return host.source_uri(uri) if kind == "source" else host.storage_uri(uri)

    def metadata_location(self, database: str, table: str) -> str | None:
        loaded = Catalog(self._spark).load(database, table)
        return None if loaded is None else str(loaded.operations().current().metadataFileLocation())

    def query(self, sql: str) -> dict[str, Any]:
        try:
            return read_result(self._queries.sql(sql))
        except AnalysisException as error:
            if "TABLE_OR_VIEW_NOT_FOUND" not in str(error):
                raise
            cause = str(error).partition(" Verify ")[0]
            raise ContractForgeError(f"{cause} {self._known_tables()}") from error

    @cached_property
    def _queries(self) -> SparkSession:
        session = self._spark.newSession()
        session.conf.set("spark.sql.defaultCatalog", "glue_catalog")
        session.conf.set("spark.sql.ansi.enabled", "false")
        # Every result has a limit, for which Spark would first try one partition, and then a few more.
        session.conf.set("spark.sql.limit.initialNumPartitions", "16")
        # Otherwise Spark replaces `${...}` even inside a string literal.
        session.conf.set("spark.sql.variable.substitute", "false")
        return session

    def _known_tables(self) -> str:
        names = sorted(
            f"{database}.{table.tableName}"
            for (database,) in self._queries.sql("SHOW DATABASES").collect()
            for table in self._queries.sql(f"SHOW TABLES IN {database}").collect()
        )
        if not names:
            return f"{self._state_dir} holds no tables yet. Use run-project --local first, with the same --state-dir."
        # Evidence tables are many and alike, so they come last.
        names.sort(key=lambda name: ".ctrl_" in name)
        return f"Local tables: {', '.join(names[:_TABLES_NAMED])}{', …' if len(names) > _TABLES_NAMED else ''}."
