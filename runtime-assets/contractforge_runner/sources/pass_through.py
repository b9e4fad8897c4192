"""Formats that keep their own list of files, such as Delta, and so go to Spark as they are."""

from collections.abc import Iterator

from ..plan.sources import PassThroughPlan
from .reader import Batch, ReadContext


def read(plan: PassThroughPlan, context: ReadContext) -> Iterator[Batch]:
    resolve = context.secrets.resolve
    reader = context.spark.read.format(plan["format"])
    reader = reader.options(**{name: resolve(value) for name, value in plan["options"].items()})
    yield Batch(context.narrow(reader.load(context.host.source_uri(resolve(plan["path"])))))
