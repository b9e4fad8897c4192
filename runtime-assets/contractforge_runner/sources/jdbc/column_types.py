"""Has the database hand over each column in a form that its driver and Spark read without loss.

The database also names the values that have no such form, in `FAULTS`. So filters on either still reach it.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import BinaryType, BooleanType, DataType, DateType, FloatType, TimestampNTZType, TimestampType

from ...engine.columns import WORKING_PREFIX, folded, quoted
from ...engine.jvm import java_class
from ...plan.conversion import VALUE
from ...plan.database_types import ColumnRule, DatabaseTypes, TypeFamily
from ...plan.jdbc import JdbcPlan
from ...plan.preparation import FAULTS

_JDBC_ARRAY = 2003
_EXACT = f"{WORKING_PREFIX}exact_"
_FAMILIES: Mapping[type[DataType], TypeFamily] = {
    BooleanType: "boolean",
    BinaryType: "binary",
    FloatType: "float",
    DateType: "time",
    TimestampType: "time",
    TimestampNTZType: "time",
}


@dataclass(frozen=True)
class Selection:
    """The relation that `options` name has each column as it is, for the database to compare by its indexes."""

    options: Mapping[str, str]
    # Spark SQL for the value of each column that has a better one beside it.
    replacements: Mapping[str, str]

    def exact(self, rows: DataFrame) -> DataFrame:
        """The rows as they are to be stored. Spark doesn't fetch the columns that this leaves out."""
        if not self.replacements:
            return rows
        names = [name for name in rows.columns if not name.startswith(_EXACT)]
        return rows.selectExpr(*(f"{self.replacements.get(name, quoted(name))} AS {quoted(name)}" for name in names))


def select_columns(
    spark: SparkSession, options: Mapping[str, str], source: JdbcPlan, stored: Mapping[str, DataType]
) -> Selection:
    plan = source["types"]
    database = next((each for each in plan["databases"] if re.match(each["url"], options["url"], re.IGNORECASE)), None)
    if database is None:
        return Selection(options, {})
    options = {**database["options"], **options}
    families = {name.lower(): _FAMILIES.get(type(kind)) for name, kind in stored.items()}
    selected, faults, replacements, ruled = [], [], {}, False
    for index, (name, kind) in enumerate(_described(spark, options)):
        key, column = name.lower(), _name(database, name)
        # A watermark is ordered by its own type, whatever it is stored as.
        declared = None if key in folded(source["readAsIs"]) else plan["declared"].get(key)
        rule = _rule(database, kind, declared, families.get(plan["storedAs"].get(key, key)))
        if rule is None or key in plan["custom"]:
            selected.append(column)
            continue
        ruled, sql = True, rule["sql"].replace(VALUE, column)
        # Nothing compares arrays, and Spark has no type for some.
        if kind.endswith("[]"):
            selected.append(f"{sql} AS {column}")
        else:
            held = f"{_EXACT}{index}"
            selected += [column, f"{sql} AS {_name(database, held)}"]
            replacements[name] = rule.get("inSpark", VALUE).replace(VALUE, held)
        if "fault" in rule:
            faults.append(_fault(database, name, rule))
    if faults:
        selected.append(f"TRIM(TRAILING ',' FROM {_joined(database, faults)}) AS {_name(database, FAULTS)}")
    elif not ruled:
        return Selection(options, {})
    relation = f"(SELECT {', '.join(selected)} FROM {options['dbtable']}) cf_typed"
    return Selection({**options, "dbtable": relation}, replacements)


def _described(spark: SparkSession, options: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each column's name, and its type as `ColumnRule` spells it. Spark's schema has neither that nor every column."""
    settings = java_class(spark, "org.apache.spark.sql.execution.datasources.jdbc.JDBCOptions")(
        java_class(spark, "org.apache.spark.api.python.PythonUtils").toScalaMap(dict(options))
    )
    dialect = java_class(spark, "org.apache.spark.sql.jdbc.JdbcDialects").get(options["url"])
    connection = dialect.createConnectionFactory(settings).apply(-1)
    try:
        statement = connection.prepareStatement(dialect.getSchemaQuery(options["dbtable"]))
        statement.setQueryTimeout(settings.queryTimeout())
        found = statement.executeQuery().getMetaData()
        return [
            (
                found.getColumnLabel(place),
                f"{found.getColumnTypeName(place).lower()}({found.getPrecision(place)})"
                + ("[]" if found.getColumnType(place) == _JDBC_ARRAY else ""),
            )
            for place in range(1, found.getColumnCount() + 1)
        ]
    finally:
        connection.close()


def _rule(
    database: DatabaseTypes, kind: str, declared: TypeFamily | None, stored: TypeFamily | None
) -> ColumnRule | None:
    def wanted(rule: ColumnRule) -> bool:
        if "declared" not in rule:
            return True
        return declared in rule["declared"] if declared else stored is not None and stored == rule.get("stored")

    return next((rule for rule in database["rules"] if re.fullmatch(rule["type"], kind) and wanted(rule)), None)


def _fault(database: DatabaseTypes, name: str, rule: ColumnRule) -> str:
    fault, column = rule["fault"], _name(database, name)
    described = {"rule": f"{name}_cast", "column": name, "reason": f"The value of '{name}' {fault['reason']}"}
    start = json.dumps(described, ensure_ascii=False)[:-1] + ',"text":'
    # Whether a backslash in a literal is an escape depends on the server's settings.
    concat = database["concat"]
    backslash = f"'{concat['separator']}{concat['backslash']}{concat['separator']}'"
    opening = "'" + start.replace("'", "''").replace("\\", backslash) + "'"
    entry = _joined(database, [opening, fault["text"].replace(VALUE, column), "'},'"])
    return f"coalesce(CASE WHEN {fault['when'].replace(VALUE, column)} THEN {entry} END, '')"


def _joined(database: DatabaseTypes, texts: Sequence[str]) -> str:
    return database["concat"]["sql"].replace(VALUE, database["concat"]["separator"].join(texts))


def _name(database: DatabaseTypes, name: str) -> str:
    mark = database["nameQuote"]
    return mark + name.replace(mark, mark * 2) + mark
