"""A fixed bound. Spark pushes the comparison down, in the database's own dialect."""

from pyspark.sql import DataFrame

from ...engine.columns import literal, quoted, require
from ...errors import SourceError
from ...plan.jdbc import BoundPlan


def beyond(rows: DataFrame, plan: BoundPlan, text: str) -> DataFrame:
    require(rows, [plan["column"]], "incremental.watermark_column")
    column = quoted(plan["column"])
    kind = rows.selectExpr(column).schema[0].dataType.simpleString()
    value = f"try_cast({literal(text)} AS {kind})"
    # As NULL it would select no rows, silently.
    if rows.sparkSession.sql(f"SELECT {value} IS NULL").collect()[0][0]:
        raise SourceError(
            f"The watermark bound '{text}' is not a {kind}, as column '{plan['column']}' is. "
            "Correct it in source.incremental."
        )
    return rows.where(f"{column} {'<' if plan['descending'] else '>'} {value}")
