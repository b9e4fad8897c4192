"""Selecting many columns."""

from collections.abc import Iterable
from uuid import uuid4

from pyspark.sql import DataFrame

from .jvm import java_class


def select(rows: DataFrame, expressions: Iterable[str]) -> DataFrame:
    """As `selectExpr`, which makes a round trip to the JVM for each expression. This sends them as one text."""
    spark, separator = rows.sparkSession, uuid4().hex
    array = java_class(spark, "java.util.regex.Pattern").compile(separator).split(separator.join(expressions))
    return DataFrame(rows._jdf.selectExpr(array), spark)
