"""What a driver's exception means for the contract."""

import re

from ...engine.explaining import is_a, java_causes
from ...errors import SourceError, SourceUnavailableError
from .numerics import REFUSAL_END, REFUSAL_START

_REFUSAL = re.compile(f"{REFUSAL_START}(.*?){REFUSAL_END}")

# SQLSTATE classes: connection, rolled-back transaction, resources, and PostgreSQL's shutdown.
_PASSING = ("08", "40", "53", "57P")
_SIGN_IN = ("28",)


def explain(address: str, error: Exception) -> Exception | None:
    causes = java_causes(error)
    for cause in reversed(causes):
        message = (cause.getMessage() or "").strip()
        if refusal := _REFUSAL.search(message):
            return SourceError(
                f"{address}: {refusal[1]}. Declare a type that holds it in source.read.schema, such as string, "
                "or round it in source.query."
            )
        if is_a(cause, "java.lang.ClassNotFoundException") or message.startswith("No suitable driver"):
            return SourceError(
                f"{address}: no JDBC driver ({message}). Check source.url and source.options.driver, "
                "and list the driver's jar under dependencies.extra_jars."
            )
        if is_a(cause, "java.sql.SQLException"):
            return _refused(address, cause.getSQLState() or "", " ".join(message.split()).rstrip("."))
    return None


def _refused(address: str, state: str, message: str) -> Exception:
    if state.startswith(_SIGN_IN):
        return SourceError(f"{address}: the database refused the sign-in: {message}. Check source.auth and its secret.")
    if state.startswith(_PASSING):
        return SourceUnavailableError(
            f"{address}: the database is unavailable: {message}. "
            "Check source.url, and glue_job.connection_names if it is in a VPC."
        )
    return SourceError(
        f"{address}: the database refused the read: {message}. Check the table or query, and its grants."
    )
