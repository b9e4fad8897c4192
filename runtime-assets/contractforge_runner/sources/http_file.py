"""A file behind a URL: downloaded once, then parsed like any other file."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from math import inf
from tempfile import NamedTemporaryFile

from ..engine.explaining import explaining
from ..engine.frames import pinned
from ..engine.storage import Storage
from ..errors import SourceError
from ..plan.http import HttpFilePlan
from .files import DataFile, parse_files
from .http.client import Client, SizeLimit
from .http.endpoint import Endpoint
from .http.guard import AddressGuard
from .reader import Batch, ReadContext

_HEAD_BYTES = 256
_GZIP_MAGIC = b"\x1f\x8b"
# A sign-in or preview page comes with status 200, and would pass for a CSV file of one column.
_WEB_PAGE = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)


def read(plan: HttpFilePlan, context: ReadContext) -> Iterator[Batch]:
    settings = plan["endpoint"]
    limit = SizeLimit(plan.get("maxBytes", inf), "limits.max_bytes")
    with closing(Client(settings, AddressGuard(settings["allowHosts"]))) as client, NamedTemporaryFile() as download:
        endpoint = Endpoint(settings, context.host, context.secrets, client)
        endpoint.fetch(endpoint.url(), download.file, limit)
        size = download.tell()
        download.seek(0)
        head = download.read(_HEAD_BYTES)
        if plan["format"]["name"] != "text" and _WEB_PAGE.match(head):
            raise SourceError(
                f"{endpoint.address} answered with a web page, not {plan['format']['name']}. "
                "Use the file's direct URL, and check source.auth."
            )
        # Spark tells gzip by the suffix, and a URL's own says little.
        uri = f"{context.scratch_uri}/download{'.gz' if head.startswith(_GZIP_MAGIC) else ''}"
        Storage(context.spark).upload(download.name, uri)

    batch = parse_files(plan["format"], [DataFile(uri=uri, name=endpoint.address, size=size)], context)
    if "maxRecords" in plan:
        batch = _limited(batch, plan["maxRecords"], endpoint.address)
    yield replace(batch, metrics={**batch.metrics, "requests": client.requests})


def _limited(batch: Batch, max_records: int, address: str) -> Batch:
    if batch.rows is None:
        return batch
    rows = pinned(batch.rows)
    with explaining(batch.explain):
        count = rows.count()
    if count > max_records:
        raise SourceError(f"{address} holds {count} records, more than limits.max_records allows. Raise that limit.")
    return replace(batch, rows=rows)
