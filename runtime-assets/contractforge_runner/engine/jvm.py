"""Reaching Java classes through Py4J."""

from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

# PySpark turns some Java exceptions into its own.
JAVA_ERRORS = (Py4JJavaError, PySparkException)


def java_class(spark: SparkSession, name: str) -> Any:
    """Py4J would search every jar for it on each use."""
    found = vars(spark._jvm)[name] = getattr(spark._jvm, name)
    return found


def find_common_names(spark: SparkSession) -> None:
    """PySpark looks these up for each function that it calls, and for each error."""
    for name in ("functions", "PythonUtils", "org", "py4j"):
        java_class(spark, name)


def is_java(error: BaseException, simple_name: str) -> bool:
    return isinstance(error, Py4JJavaError) and error.java_exception.getClass().getSimpleName() == simple_name


def reason(error: BaseException) -> str:
    """What went wrong, without the Java stack trace or the query plan that Spark adds."""
    if isinstance(error, Py4JJavaError):
        cause = error.java_exception
        while (deeper := cause.getCause()) is not None:
            cause = deeper
        return str(cause.toString())
    if isinstance(error, PySparkException):
        return str(error).strip().split("\n")[0].rstrip(";")
    return str(error)
