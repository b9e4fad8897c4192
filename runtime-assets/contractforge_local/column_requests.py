"""What `test` and `init --from` can ask of local Spark."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from pyspark.sql import SparkSession

from contractforge_runner.engine.session_settings import configured
from contractforge_runner.host import Host
from contractforge_runner.plan.binding import bind
from contractforge_runner.plan.column_check import ColumnCheck, DatabaseSchema, SampleProfile, SparkColumn
from contractforge_runner.plan.job import JobPlan
from contractforge_runner.secrets import Secrets

from .column_check import ColumnChecker
from .source_columns import columns_of, source_rows
from .survey import database_schema, profile


class ColumnRequests(ABC):
    @property
    @abstractmethod
    def _columns_session(self) -> tuple[SparkSession, Host]:
        """One for all requests, since a new session takes longer to set up than a contract takes to check."""

    @contextmanager
    def _opened(self, plan: str, deploy_values: Mapping[str, str]) -> Iterator[tuple[SparkSession, JobPlan, Host]]:
        spark, host = self._columns_session
        parsed: JobPlan = json.loads(plan)
        bound = bind(parsed, deploy_values)
        with configured(
            spark, {name: value for name, value in bound["spark"].items() if spark.conf.isModifiable(name)}
        ):
            yield spark, bound, host

    def check_columns(
        self, plan: str, deploy_values: Mapping[str, str], source: Sequence[SparkColumn] | None, creates_table: bool
    ) -> ColumnCheck:
        with self._opened(plan, deploy_values) as opened:
            return ColumnChecker(*opened).check(source, creates_table)

    def source_columns(self, plan: str, deploy_values: Mapping[str, str]) -> list[SparkColumn]:
        with self._opened(plan, deploy_values) as opened:
            return columns_of(source_rows(*opened))

    def profile_source(self, plan: str, deploy_values: Mapping[str, str]) -> SampleProfile:
        with self._opened(plan, deploy_values) as opened:
            return profile(source_rows(*opened))

    def database_schema(self, plan: str, deploy_values: Mapping[str, str], schema: str | None) -> DatabaseSchema:
        with self._opened(plan, deploy_values) as (spark, bound, host):
            source, secrets = bound["source"], Secrets(host)
            assert source["kind"] == "jdbc"
            options = {name: secrets.resolve(value) for name, value in source["options"].items()}
            return database_schema(spark, options, schema)
