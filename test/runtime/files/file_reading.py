"""Reads a file source and prepares its rows, without the cost of a table."""

import json
from dataclasses import dataclass
from uuid import uuid4

from pyspark.sql.types import _parse_datatype_string

from contractforge_runner import sources
from contractforge_runner.plan.preparation import ABSENT, FAULTS
from contractforge_runner.prepare.steps import prepare, with_faults
from contractforge_runner.secrets import Secrets


@dataclass
class Reading:
    types: dict
    rows: list
    # The faults of rows that would be quarantined.
    faults: list
    # For the next run: what this one saw.
    fields: str

    @property
    def malformed(self):
        return sorted(fault["text"] for fault in self.faults if fault["rule"] == "malformed_record")


def source(kind, path="in", **fields):
    return {"type": kind, "path": f"s3://landing/{path}", **fields}


def csv(path="in", read=None, **options):
    return source("csv", path, options={"header": True, **options}, **({"read": read} if read else {}))


def batches(lake, plan, *, progress=None, target=None, secrets=None, mapped=None, **more):
    for name, value in plan["spark"].items():
        lake.spark.conf.set(name, value)
    host = lake.host(secrets, mapped)
    types = {field.name: field.dataType for field in _parse_datatype_string(target)} if target else {}
    start_after = plan["progress"].get("startAfter")
    scratch = f"file:{lake.folder}/scratch"
    context = sources.ReadContext(lake.spark, host, Secrets(host), True, progress, start_after, types, scratch, **more)
    return list(sources.read(plan["source"], context))


def read(lake, source, *, target=None, secrets=None, after=None, **contract):
    """`target` is the DDL of the table that would be written, and `after` is an earlier Reading."""
    plan = lake.plan({"source": source, **contract})
    (batch,) = batches(lake, plan, target=target, secrets=secrets, fields=after and after.fields)
    frame, _ = prepare(with_faults(batch.rows), plan["preparation"])
    frame = frame.drop(ABSENT)
    try:
        collected = [row.asDict(recursive=True) for row in frame.collect()]
    except Exception as error:
        raise batch.explain(error) or error from None
    faults = [fault for row in collected for fault in json.loads(f"[{row[FAULTS]}]")]
    rows = [tuple(value for name, value in row.items() if name != FAULTS) for row in collected if not row[FAULTS]]
    return Reading(dict(frame.drop(FAULTS).dtypes), sorted(rows, key=repr), faults, batch.fields)


def save(lake, format_name, query, name=None):
    """Put the rows of a query at s3://landing/in/<name>."""
    folder = lake.folder / f"saved-{uuid4().hex}"
    lake.spark.sql(query).coalesce(1).write.format(format_name).save(str(folder))
    (file,) = folder.glob("part-*")
    return lake.write(f"in/{name or file.name}", file.read_bytes())
