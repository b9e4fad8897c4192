"""What `init --from` learns of a sample file or a database."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import AtomicType, NumericType, StringType

from contractforge_runner.engine.columns import quoted
from contractforge_runner.engine.frames import totals
from contractforge_runner.engine.jvm import java_class
from contractforge_runner.plan.column_check import ColumnProfile, DatabaseSchema, DatabaseTable, SampleProfile
from contractforge_runner.plan.preparation import FAULTS
from contractforge_runner.prepare.steps import with_faults

from .source_columns import columns_of

_SAMPLED_ROWS = 100_000
_FEW_VALUES = 8
# JSON has no type for these, so its reader leaves them as text.
_MOMENTS = {"date": "^[0-9]{4}-[0-9]{2}-[0-9]{2}$", "timestamp": "^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}"}

# The driver lists each partition as a table, beside the parent that has all their rows.
_POSTGRES_PARTITIONS = """SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relispartition AND nspname = ?"""


def profile(rows: DataFrame) -> SampleProfile:
    columns = columns_of(rows)
    rows = with_faults(rows).where(f"{FAULTS} = ''").limit(_SAMPLED_ROWS)
    aggregates = {"rows": "count(1)"}
    for at, column in enumerate(columns):
        name, kind = quoted(column["name"]), rows.schema[column["name"]].dataType
        aggregates[f"nulls {at}"] = f"count_if({name} IS NULL)"
        if isinstance(kind, AtomicType):
            aggregates[f"distinct {at}"] = f"size(collect_set({name}))"
            aggregates[f"values {at}"] = f"slice(sort_array(collect_set(CAST({name} AS STRING))), 1, {_FEW_VALUES})"
        if isinstance(kind, StringType):
            for moment, pattern in _MOMENTS.items():
                fits = f"{name} RLIKE '{pattern}' AND try_cast({name} AS {moment}) IS NOT NULL"
                aggregates[f"{moment} {at}"] = f"bool_and({fits}) FILTER (WHERE {name} IS NOT NULL)"
        if isinstance(kind, NumericType):
            aggregates[f"not negative {at}"] = f"min({name}) >= 0"
    found = totals(rows, aggregates)

    def described(at: int) -> ColumnProfile:
        result: ColumnProfile = {
            "name": columns[at]["name"],
            "type": next((moment for moment in _MOMENTS if found.get(f"{moment} {at}")), columns[at]["type"]),
            "nulls": found[f"nulls {at}"],
            "distinct": found.get(f"distinct {at}", 0),
        }
        if 0 < result["distinct"] <= _FEW_VALUES:
            result["values"] = found[f"values {at}"]
        if found.get(f"not negative {at}"):
            result["notNegative"] = True
        return result

    return {"rows": found["rows"], "columns": [described(at) for at in range(len(columns))]}


def database_schema(spark: SparkSession, options: Mapping[str, str], schema: str | None) -> DatabaseSchema:
    """The tables of a schema, by default the connection's own. `options` are those of Spark's JDBC reader."""
    properties = java_class(spark, "java.util.Properties")()
    for name in options.keys() & {"user", "password"}:
        properties.setProperty(name, options[name])
    with closing(java_class(spark, "java.sql.DriverManager").getConnection(options["url"], properties)) as connection:
        about = connection.getMetaData()
        # MySQL and MariaDB call a schema a catalog.
        has_schemas = about.supportsSchemasInDataManipulation()
        schema = schema or (connection.getSchema() if has_schemas else connection.getCatalog()) or ""
        place = (None, schema) if has_schemas else (schema, None)
        mark = about.getIdentifierQuoteString().strip()
        partitions = set()
        if about.getDatabaseProductName() == "PostgreSQL":
            query = connection.prepareStatement(_POSTGRES_PARTITIONS)
            query.setString(1, schema)
            partitions = {name for (name,) in _rows(query.executeQuery(), "relname")}

        def described(name: str, comment: str | None) -> DatabaseTable:
            keys = _rows(about.getPrimaryKeys(*place, name), "KEY_SEQ", "COLUMN_NAME")
            table: DatabaseTable = {
                "name": name,
                "sqlName": ".".join(mark + part.replace(mark, mark * 2) + mark for part in (schema, name)),
                "keys": [column for _, column in sorted(keys, key=lambda key: int(key[0]))],
            }
            return {**table, "comment": comment} if comment else table

        # The schema is taken as a pattern, in which `_` matches any character.
        owner = "TABLE_SCHEM" if has_schemas else "TABLE_CAT"
        listed = list(_rows(about.getTables(*place, "%", None), owner, "TABLE_TYPE", "TABLE_NAME", "REMARKS"))
        tables = [
            described(name, comment)
            for within, kind, name, comment in listed
            if within == schema and kind in ("TABLE", "BASE TABLE", "PARTITIONED TABLE") and name not in partitions
        ]
    return {"name": schema, "tables": sorted(tables, key=lambda table: table["name"])}


def _rows(results: Any, *columns: str) -> Iterator[list[Any]]:
    with closing(results):
        while results.next():
            yield [results.getString(name) for name in columns]
