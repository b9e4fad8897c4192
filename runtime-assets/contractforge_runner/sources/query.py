"""Tables and Spark SQL queries. The planner turns a table into a query."""

from collections.abc import Iterator

from ..plan.sources import QueryPlan
from . import incremental
from .reader import Batch, ReadContext


def read(plan: QueryPlan, context: ReadContext) -> Iterator[Batch]:
    if "incremental" in plan and context.tracks_progress:
        yield from incremental.read(plan["incremental"], context)
        return
    yield Batch(context.narrow(context.spark.sql(context.secrets.resolve(plan["sql"]))))
