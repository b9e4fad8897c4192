"""Marks the rows that delete their key."""

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.jvm import reason
from ..errors import PreparationError
from ..plan.preparation import DELETES, DeleteStep


def mark_deletes(rows: DataFrame, step: DeleteStep) -> DataFrame:
    """A condition that doesn't fit these columns leaves the rows as an earlier step marked them."""
    try:
        return rows.withColumn(DELETES, F.expr(step["sql"]))
    except AnalysisException as error:
        if step["tentative"] or DELETES in rows.columns:
            return rows
        raise PreparationError(
            f"{step['field']}: {reason(error)} If only some files have the column, as with a full load and its "
            "changes, declare it in source.schema_hints."
        ) from error
