"""Reading a REST API as records, or as one row of text for each page."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from math import inf
from typing import Any

from pyspark.sql import functions as F

from ...errors import SourceError
from ...plan.http import RestIncrementalPlan, RestPlan
from ...plan.state import WatermarkState
from ..files import DataFile, parse_files
from ..http import exact_json
from ..http.client import Client
from ..http.endpoint import Additions, Endpoint
from ..http.guard import AddressGuard
from ..reader import Batch, ReadContext
from .pagination import Pages
from .spool import Spool
from .watermark import marked_records, with_member, with_supplied


def read(plan: RestPlan, context: ReadContext) -> Iterator[Batch]:
    incremental = plan.get("incremental", {})
    column = incremental.get("column") if context.tracks_progress else None
    since = _since(incremental, context)

    spool = Spool(context)
    page_count = row_count = 0
    settings = plan["endpoint"]
    with closing(Client(settings, AddressGuard(settings["allowHosts"]))) as client:
        endpoint = Endpoint(settings, context.host, context.secrets, client, _carrying(since, incremental))
        pages = Pages(plan, endpoint)
        for page in pages:
            page_count += 1
            if "rawColumn" in plan:
                row_count += 1
                # Base64 keeps a page on one line, clear of the JSON reader's limit on the length of a string.
                spool.add(b"%d %s\n" % (page.number, b64encode(page.text.encode())))
            else:
                records = marked_records(page, column) if column else page.records
                row_count += len(records)
                spool.add(exact_json.dump_lines(records).encode())
            if row_count > plan.get("maxRecords", inf):
                raise SourceError(f"{page.place} brings more records than limits.max_records allows. Raise that limit.")

    metrics = {"pages_read": page_count, "bytes_read": pages.bytes_read, "requests": client.requests}
    if column is None:
        yield _batch(plan, context, spool.finish(), endpoint.address, metrics)
    elif row_count:
        marked: RestPlan = {**plan, "format": with_member(plan["format"])}
        batch = _batch(marked, context, spool.finish(), endpoint.address, metrics)
        yield replace(batch, rows=batch.rows and with_supplied(batch.rows))


def _batch(
    plan: RestPlan, context: ReadContext, sizes: Mapping[str, int], address: str, metrics: Mapping[str, Any]
) -> Batch:
    if not sizes:
        return Batch(None, metrics=metrics, empty=True)
    if "rawColumn" not in plan:
        files = [DataFile(uri=uri, name=address, size=size) for uri, size in sizes.items()]
        return replace(parse_files(plan["format"], files, context), metrics=metrics)
    rows = context.spark.read.text(list(sizes)).select(
        F.unbase64(F.substring_index("value", " ", -1)).cast("string").alias(plan["rawColumn"]),
        F.substring_index("value", " ", 1).cast("bigint").alias("response_page_number"),
    )
    return Batch(rows, metrics=metrics)


def _since(incremental: RestIncrementalPlan, context: ReadContext) -> Any:
    """The stored watermark as the API spelled it, else the contract's starting point."""
    stored: WatermarkState | None = context.progress
    if stored and stored["value"]:
        return exact_json.loads(stored["value"][1])
    if context.start_after is not None:
        return context.start_after
    return context.secrets.resolve(incremental["start"]) if "start" in incremental else None


def _carrying(since: Any, incremental: RestIncrementalPlan) -> Additions:
    if since is None:
        return Additions()
    return Additions(
        params={incremental["param"]: str(since)} if "param" in incremental else {},
        headers={incremental["header"]: str(since)} if "header" in incremental else {},
        body_fields={incremental["bodyField"]: since} if "bodyField" in incremental else {},
    )
