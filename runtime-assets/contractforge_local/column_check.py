"""Sends no rows through a contract's preparation and rules, so that Spark resolves every name, function and type."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from typing import TypeVar

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import types as T

from contractforge_runner.engine.columns import folded, quoted, visible
from contractforge_runner.engine.iceberg import Catalog
from contractforge_runner.engine.jvm import JAVA_ERRORS, reason
from contractforge_runner.errors import ContractForgeError
from contractforge_runner.host import Host
from contractforge_runner.plan.column_check import ColumnCheck, ColumnFault, ReadColumn, SparkColumn, TracedColumn
from contractforge_runner.plan.conversion import ConvertedColumn
from contractforge_runner.plan.job import JobPlan
from contractforge_runner.plan.preparation import NamedSql, PreparationStep
from contractforge_runner.plan.tables import CATALOG
from contractforge_runner.prepare.steps import prepare, with_faults
from contractforge_runner.quality.rule_flags import flagged
from contractforge_runner.writing.modes import control_columns
from contractforge_runner.writing.schema_policy import Evolution, evolve
from contractforge_runner.writing.target import Target

from .column_lineage import Column, Lineage, Origins
from .source_columns import ddl

_Value = TypeVar("_Value", NamedSql, ConvertedColumn)

_REFUSALS = (ContractForgeError, *JAVA_ERRORS)
_PLACEHOLDER = "CAST(NULL AS STRING)"


class ColumnChecker:
    """Goes on after a fault, with a placeholder for the column, so that one pass finds all faults."""

    def __init__(self, spark: SparkSession, plan: JobPlan, host: Host) -> None:
        self._spark = spark
        self._plan = plan
        self._host = host
        self._lineage = Lineage()
        self._faults: list[ColumnFault] = []
        # Columns that could not be computed. What fails on them is no further fault.
        self._broken: set[str] = set()
        # Missing columns, which the rows are given so that the next step can be checked.
        self._invented: set[str] = set()

    def check(self, source: Sequence[SparkColumn] | None, creates_table: bool) -> ColumnCheck:
        """`source` is None for a query, whose tables must exist. `creates_table` is for the steps that follow."""
        try:
            rows = self._source(source)
        except _REFUSALS as error:
            return {
                "faults": [{"field": "source", "message": reason(error).removeprefix("source: "), "available": []}],
                "uses": [],
            }
        for step in self._plan["preparation"]:
            rows = self._prepare(rows, step)
        self._check_rules(rows)
        control = control_columns(self._plan["write"])
        own = set(visible(rows.columns))
        fields = [field for field in rows.schema if field.name in own and field.name.lower() not in control.names]
        try:
            evolution = evolve(None, T.StructType(fields), control, self._plan["write"]["schema"])
        except _REFUSALS as error:
            self._fault(rows, "source", None, re.sub(r"^Nothing was written.*?\. ", "", reason(error)))
            return {"faults": self._faults, "uses": []}
        self._create_table(rows, evolution, creates_table)
        origins = {name: each for name, each in self._lineage.columns().items() if name not in control.names}
        columns = [_traced(field, origins.get(field.name.lower(), Origins())) for field in evolution.schema]
        uses = _listed(self._lineage.uses)
        return {
            "faults": self._faults,
            "columns": columns,
            "uses": uses,
            "prepared": self._names(rows),
            "hasPlaceholders": bool(self._broken),
        }

    def _source(self, columns: Sequence[SparkColumn] | None) -> DataFrame:
        source = self._plan["source"]
        if columns is None and source["kind"] == "query":
            rows = self._spark.sql(source["sql"])
        else:
            values = (f"CAST(NULL AS {each['type']}) AS {quoted(each['name'])}" for each in columns or [])
            rows = self._spark.sql(f"SELECT {', '.join(values)} WHERE false")
            self._lineage.begin(rows)
        rows = prepare(with_faults(rows), [])[0]
        self._lineage.follow(rows)
        return rows

    def _names(self, rows: DataFrame) -> list[str]:
        return [name for name in visible(rows.columns) if name not in self._invented]

    def _fault(self, rows: DataFrame, field: str, item: str | None, message: str | None) -> None:
        fault: ColumnFault = {"field": field, "available": self._names(rows)}
        if item is not None:
            fault["item"] = item
        if message is not None:
            fault["message"] = message.removeprefix(f"{field}: ")
        self._faults.append(fault)

    def _prepare(self, rows: DataFrame, step: PreparationStep) -> DataFrame:
        if step["op"] == "require":
            return self._require(rows, step["columns"], step["field"])
        try:
            return self._applied(rows, step)
        except _REFUSALS as error:
            refusal = reason(error)
        with suppress(*_REFUSALS):
            if step["op"] == "convert":
                return self._applied(rows, {**step, "columns": self._mended(rows, step["columns"], step["field"])})
            if step["op"] == "set" or step["op"] == "select":
                return self._applied(rows, {**step, "columns": self._mended(rows, step["columns"], step["field"])})
        if not self._is_broken(str(step)):
            self._fault(rows, step["field"], None, refusal)
        if step["op"] == "convert" or step["op"] == "set" or step["op"] == "select":
            self._broken |= folded(each["name"] for each in step["columns"])
        return rows

    def _applied(self, rows: DataFrame, step: PreparationStep) -> DataFrame:
        prepared = prepare(rows, [step])[0]
        if step["op"] == "convert":
            values = (f"{each['sql']} AS {quoted(each['name'])}" for each in step["columns"])
            self._lineage.carry(rows.selectExpr(*values), prepared)
        elif step["field"] == "transform.standardize":
            self._lineage.carry(rows, prepared)
        else:
            self._lineage.follow(prepared)
        return prepared

    def _require(self, rows: DataFrame, names: Sequence[str], field: str) -> DataFrame:
        missing = [name for name in dict.fromkeys(names) if name.lower() not in folded(rows.columns)]
        self._invented.update(missing)
        for name in missing:
            self._fault(rows, field, name, None)
        return rows.selectExpr("*", *(f"{_PLACEHOLDER} AS {quoted(name)}" for name in missing)) if missing else rows

    def _mended(self, rows: DataFrame, columns: Sequence[_Value], field: str) -> list[_Value]:
        """Tries each column alone, and puts a placeholder for those that fail."""
        mended = [copy(column) for column in columns]
        for column in mended:
            try:
                rows.selectExpr(column["sql"])
            except JAVA_ERRORS as error:
                if not self._is_broken(column["sql"]):
                    self._fault(rows, field, column["name"], reason(error))
                self._broken.add(column["name"].lower())
                column["sql"] = _PLACEHOLDER
        return mended

    def _is_broken(self, sql: str) -> bool:
        """A name may go on after an underscore, as those of a flattened column do."""
        return any(re.search(rf"(?<!\w){re.escape(name)}(?![a-z0-9])", sql.lower()) for name in self._broken)

    def _check_rules(self, rows: DataFrame) -> None:
        rules = [rule for rule in self._plan["quality"]["rules"] if rule["check"] == "rows"]
        try:
            if rules:
                flagged(rows, dict(enumerate(rules)))
        except _REFUSALS:
            for rule in rules:
                try:
                    rows.selectExpr(rule["sql"])
                except JAVA_ERRORS as error:
                    if not self._is_broken(rule["sql"]):
                        self._fault(rows, "quality_rules", rule["name"], reason(error))

    def _create_table(self, rows: DataFrame, evolution: Evolution, needed: bool) -> None:
        """Iceberg itself judges the partitioning and the sort order."""
        plan = self._plan["target"]
        if not (needed or plan.get("partitionBy") or plan.get("sortOrder")):
            return
        self._spark.sql(f"DROP TABLE IF EXISTS {CATALOG}.{quoted(plan['database'])}.{quoted(plan['table'])}")
        catalog, location = Catalog(self._spark), self._host.storage_uri(plan["location"])
        try:
            Target(catalog, plan, location).shape(evolution)
        except _REFUSALS as error:
            self._fault(rows, "extensions.aws.iceberg", None, reason(error))
            Target(catalog, {**plan, "partitionBy": [], "sortOrder": [], "properties": {}}, location).shape(evolution)


def _traced(field: T.StructField, origins: Origins) -> TracedColumn:
    computed = _listed(origins.columns - origins.copies)
    return {
        "name": field.name,
        "type": ddl(field.dataType),
        "copies": _listed(origins.copies),
        "computedFrom": computed,
    }


def _listed(columns: Iterable[Column]) -> list[ReadColumn]:
    return [{"table": table, "column": column} for table, column in sorted(columns)]
