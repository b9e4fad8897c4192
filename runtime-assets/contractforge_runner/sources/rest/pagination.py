"""Walking an API's pages until they end. Only one page is in memory at a time."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from math import inf
from urllib.parse import urljoin

from ...errors import SourceError
from ...plan.binding import unknown
from ...plan.http import NumberedPagination, RestPlan
from ..http import exact_json
from ..http.client import HttpStatusError, SizeLimit
from ..http.endpoint import Endpoint
from .page import Page

# A cursor that is the next page's own address. Base64 can start with a slash, but holds no question mark.
_ADDRESS = re.compile(r"https?://|(/[^?\s]*)?\?[^=\s]+=", re.IGNORECASE)


class Pages:
    def __init__(self, plan: RestPlan, endpoint: Endpoint) -> None:
        self._plan = plan
        self._pagination = plan["pagination"]
        self._endpoint = endpoint
        self.bytes_read = 0

    def __iter__(self) -> Iterator[Page]:
        pagination = self._pagination
        if pagination["type"] == "none" or self._endpoint.local_file:
            return iter([self._fetch(1, self._endpoint.url())])
        if pagination["type"] == "page" or pagination["type"] == "offset":
            return self._numbered(pagination)
        if pagination["type"] == "cursor" or pagination["type"] == "link_header":
            return self._linked()
        unknown("kind of pagination", pagination["type"])
        return None

    def _numbered(self, pagination: NumberedPagination) -> Iterator[Page]:
        """Ends at the first empty page. A short page proves nothing, since servers cap the size that was asked for."""
        position = pagination["start"]
        previous: int | None = None
        looked_last, longest = False, 0
        for number in count(1):
            try:
                page = self._fetch(number, self._endpoint.url({pagination["param"]: str(position)}))
            except HttpStatusError as error:
                # Some frameworks answer 404 past the end.
                if error.status == 404 and looked_last:
                    return
                raise
            if not page.items:
                return
            content = hash(exact_json.dumps(page.items))
            if content == previous:
                raise SourceError(
                    f"{page.place} repeats the page before it, so the API ignores '{pagination['param']}' or "
                    "never sends an empty page. Check source.pagination and response.records_path."
                )
            self._check_cap(number)
            yield page
            previous, longest = content, max(longest, len(page.items))
            says_last = isinstance(page.document, dict) and page.document.get("next", True) is None
            looked_last = says_last or len(page.items) < longest
            position += 1 if pagination["type"] == "page" else len(page.items)

    def _linked(self) -> Iterator[Page]:
        url = self._endpoint.url()
        visited = {hash(url)}
        for number in count(1):
            self._check_cap(number)
            page = self._fetch(number, url)
            yield page
            following = self._following(page)
            if following is None or (following == url and (self._pagination["type"] != "cursor" or not page.items)):
                return
            if hash(following) in visited:
                raise SourceError(
                    f"{page.place} leads back to a page that was read, so the pages would never end. "
                    "Check source.pagination."
                )
            visited.add(hash(following))
            url = following

    def _following(self, page: Page) -> str | None:
        if self._pagination["type"] != "cursor":
            return page.next_link()
        cursor = page.cursor(self._pagination["cursorPath"])
        if cursor is None:
            return None
        if _ADDRESS.match(cursor):
            return urljoin(page.url, cursor)
        return self._endpoint.url({self._pagination["param"]: cursor})

    def _fetch(self, number: int, url: str) -> Page:
        limits = [
            SizeLimit(self._plan["maxPageBytes"], "limits.max_page_bytes"),
            SizeLimit(self._plan.get("maxTotalBytes", inf) - self.bytes_read, "limits.max_total_bytes"),
        ]
        body = BytesIO()
        headers = self._endpoint.fetch(url, body, min(limits, key=lambda limit: limit.size))
        self.bytes_read += body.tell()
        place = f"Page {number} of {self._endpoint.address}"
        return Page(number, url, place, body.getvalue(), headers, self._plan["recordsPath"])

    def _check_cap(self, number: int) -> None:
        if number > self._plan["maxPages"]:
            raise SourceError(
                f"{self._endpoint.address} has more pages than the {self._plan['maxPages']} that limits.max_pages "
                "allows, and nothing was loaded. Raise that limit, or request less."
            )
