"""One HTTP exchange at a time: guarded, paced, retried, and cut off at a size limit."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import IO, Any
from urllib.parse import urlsplit

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, SSLError

from ...errors import SourceError, SourceUnavailableError
from ...plan.http import EndpointPlan
from .guard import AddressGuard, Origin, address_of

CHUNK_BYTES = 1 << 16
LONGEST_RETRY_AFTER_SECONDS = 900

_RETRIED_STATUSES = {408, 425, 429, 500, 502, 503, 504}


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None


@dataclass(frozen=True)
class SizeLimit:
    """The most bytes that a body may have once decompressed, and the contract's words for that limit."""

    size: float
    name: str

    def check(self, size: int, url: str) -> None:
        if size > self.size:
            raise SourceError(f"{address_of(url)} sends more than {self.name} allows. Raise it, or request less.")


class HttpStatusError(SourceError):
    """The server refused the request, and would refuse it again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _BusyError(SourceUnavailableError):
    retry_after = 0.0


class Client:
    def __init__(
        self, settings: EndpointPlan, guard: AddressGuard, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self._settings = settings
        self._guard = guard
        self._sleep = sleep
        self._pools: dict[tuple[Origin, str], urllib3.HTTPConnectionPool] = {}
        self._next_request_at = 0.0
        self.requests = 0

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def fetch(self, request: Request, into: IO[bytes], limit: SizeLimit) -> dict[str, str]:
        """Write the body of a successful response to `into`, and return its headers by lower-case name."""
        attempt = 1
        while True:
            into.seek(0)
            into.truncate()
            self._pace()
            try:
                return self._exchange(request, into, limit)
            except SourceUnavailableError as error:
                asked = error.retry_after if isinstance(error, _BusyError) else 0
                if attempt >= self._settings["attempts"] or asked > LONGEST_RETRY_AFTER_SECONDS:
                    raise SourceUnavailableError(
                        f"{error} Gave up after try {attempt} of {self._settings['attempts']} (limits.retry_attempts)."
                    ) from error
                self._sleep(max(asked, self._settings["backoffSeconds"] * attempt))
            attempt += 1

    def _pace(self) -> None:
        wait = self._next_request_at - time.monotonic()
        if wait > 0:
            self._sleep(wait)
        self._next_request_at = time.monotonic() + self._settings["intervalSeconds"]

    def _exchange(self, request: Request, into: IO[bytes], limit: SizeLimit) -> dict[str, str]:
        place = f"{request.method} {address_of(request.url)}"
        try:
            response = self._open(request)
            try:
                headers = {name.lower(): response.headers[name] for name in response.headers}
                _check_status(place, response.status, headers)
                size = 0
                for chunk in response.stream(CHUNK_BYTES, decode_content=True):
                    size += len(chunk)
                    limit.check(size, request.url)
                    into.write(chunk)
                return headers
            finally:
                # A connection that was read to its end is back in the pool already; any other must not be reused.
                response.close()
        except SSLError as error:
            raise SourceUnavailableError(f"{place} failed in TLS: {error}. Check the host's certificate.") from error
        except (HTTPError, OSError) as error:
            raise SourceUnavailableError(f"{place} failed: {error}.") from error

    def _open(self, request: Request) -> Any:
        origin = Origin.of(request.url)
        *first, last = self._guard.addresses(origin.host)
        self.requests += 1
        for address in first:
            try:
                return self._send(request, origin, address)
            except ConnectTimeoutError:
                continue
        return self._send(request, origin, last)

    def _send(self, request: Request, origin: Origin, address: str) -> Any:
        parts = urlsplit(request.url)
        headers = urllib3.response.HTTPHeaderDict(  # type: ignore[attr-defined]
            {"Host": origin.authority, "User-Agent": "contractforge-cdk", "Accept-Encoding": "gzip"}
        )
        headers.update(request.headers)
        return self._pool(origin, address).urlopen(
            request.method,
            (parts.path or "/") + (f"?{parts.query}" if parts.query else ""),
            body=request.body,
            headers=headers,
            retries=False,
            redirect=False,
            assert_same_host=False,
            timeout=self._settings["timeoutSeconds"],
            preload_content=False,
            enforce_content_length=True,
        )

    def _pool(self, origin: Origin, address: str) -> urllib3.HTTPConnectionPool:
        """Connections to the checked address itself. The certificate must still match the host's name."""
        if (origin, address) not in self._pools:
            self._pools[origin, address] = (
                urllib3.HTTPSConnectionPool(
                    address, origin.port, cert_reqs="CERT_REQUIRED", server_hostname=origin.host
                )
                if origin.scheme == "https"
                else urllib3.HTTPConnectionPool(address, origin.port)
            )
        return self._pools[origin, address]


def _check_status(place: str, status: int, headers: Mapping[str, str]) -> None:
    answer = f"{place} answered HTTP {status}"
    if status in _RETRIED_STATUSES:
        seconds = _retry_after(headers.get("retry-after", ""))
        error = _BusyError(f"{answer} and asked to wait {seconds:.0f} s." if seconds else f"{answer}.")
        error.retry_after = seconds
        raise error
    if 300 <= status < 400:
        target = address_of(headers.get("location", "nowhere"))
        raise HttpStatusError(f"{answer}, a redirect to {target}. Redirects are refused: give the final URL.", status)
    if status >= 400:
        fix = "source.auth and its secret" if status in (401, 403) else "the URL and source.request"
        raise HttpStatusError(f"{answer}. Check {fix}.", status)


def _retry_after(header: str) -> float:
    if header.strip().isdecimal():
        return float(header)
    try:
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return 0.0
