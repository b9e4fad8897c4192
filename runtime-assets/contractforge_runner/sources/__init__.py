"""Reads a JobPlan's source."""

from collections.abc import Iterator

from ..plan.binding import unknown
from ..plan.sources import SourcePlan
from .reader import Batch, ReadContext

__all__ = ["Batch", "ReadContext", "read"]


def read(plan: SourcePlan, context: ReadContext) -> Iterator[Batch]:
    """Each kind's module is loaded on demand, so that a file job never imports an HTTP client."""
    if plan["kind"] == "files":
        from . import files

        return files.read(plan, context)
    if plan["kind"] == "query":
        from . import query

        return query.read(plan, context)
    if plan["kind"] == "jdbc":
        from . import jdbc

        return jdbc.read(plan, context)
    if plan["kind"] == "rest":
        from . import rest

        return rest.read(plan, context)
    if plan["kind"] == "http_file":
        from . import http_file

        return http_file.read(plan, context)
    if plan["kind"] == "kafka":
        from . import kafka

        return kafka.read(plan, context)
    if plan["kind"] == "pass_through":
        from . import pass_through

        return pass_through.read(plan, context)
    unknown("source", plan["kind"])
    return None
