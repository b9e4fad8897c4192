"""A source's URL, with its parameters, headers, body and credentials."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from urllib.parse import parse_qsl, quote, unquote, unquote_plus, urlencode, urlsplit

from ...errors import SourceError
from ...host import Host
from ...plan.http import EndpointPlan
from ...secrets import Secrets, has_secret
from . import exact_json
from .auth import authorization
from .client import CHUNK_BYTES, Client, HttpStatusError, Request, SizeLimit
from .guard import Origin, address_of


@dataclass(frozen=True)
class Additions:
    """Values that join every request of a run, such as its watermark."""

    params: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    body_fields: Mapping[str, Any] = field(default_factory=dict)


class Endpoint:
    def __init__(
        self, plan: EndpointPlan, host: Host, secrets: Secrets, client: Client, additions: Additions | None = None
    ) -> None:
        self._plan = plan
        self._secrets = secrets
        self._client = client
        self._additions = additions or Additions()
        self._authorization: str | None = None
        # A mapped source needs no secrets, unless its address is one.
        url = secrets.resolve(plan["url"]) if has_secret(address_of(plan["url"])) else plan["url"]
        self.address = secrets.redact(address_of(url))
        mapped = host.source_uri(url)
        is_file = mapped != url and mapped.startswith("file:")
        self.local_file = Path(unquote(address_of(mapped).removeprefix("file:"))) if is_file else None

    def url(self, params: Mapping[str, str] | None = None) -> str:
        """The source's URL with these parameters, which replace any of the same name."""
        if self.local_file:
            return self.address
        own = [(name, self._secrets.resolve(value)) for name, value in self._plan["params"]]
        url = _with_params(self._secrets.resolve(self._plan["url"]), own)
        return _with_params(url, list({**self._additions.params, **(params or {})}.items()))

    def fetch(self, url: str, into: IO[bytes], limit: SizeLimit) -> Mapping[str, str]:
        """Write the body at `url` to `into`, and return the response's headers."""
        if self.local_file:
            self._copy(self.local_file, into, limit)
            return {}
        had_token = self._authorization is not None and self._plan["auth"]["type"] == "oauth"
        try:
            return self._client.fetch(self._request(url), into, limit)
        except HttpStatusError as error:
            if error.status != 401 or not had_token:
                raise
        # The token served an earlier page, so it has probably expired.
        self._authorization = None
        return self._client.fetch(self._request(url), into, limit)

    def _request(self, url: str) -> Request:
        trusted = Origin.of(url) == Origin.of(self._secrets.resolve(self._plan["url"]))
        headers = {
            name: self._secrets.resolve(value).strip()
            for name, value in {**self._plan["headers"], **self._additions.headers}.items()
            if trusted or not has_secret(value)
        }
        if trusted and "auth" in self._plan:
            self._authorization = self._authorization or authorization(self._plan["auth"], self._secrets, self._client)
            headers["Authorization"] = self._authorization
        for name, value in headers.items():
            if not (value.isprintable() and value.isascii()):
                raise SourceError(f"The value of header {name} holds a line break or non-ASCII text. Correct it.")
        body = self._plan.get("json", self._plan.get("body", ""))
        if not trusted and has_secret(body):
            raise SourceError(
                f"The next page is at another origin, {address_of(url)}, and the request's body holds a secret. "
                "Credentials go to the first origin only: use that origin as the source's URL."
            )
        return Request(self._plan["method"], self._with_credentials(url) if trusted else url, headers, self._body())

    def _with_credentials(self, url: str) -> str:
        """Servers leave API keys out of the links that they send."""
        present = dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
        declared = [*parse_qsl(self._plan["url"].partition("?")[2]), *self._plan["params"]]
        missing = [(name, value) for name, value in declared if has_secret(value) and name not in present]
        return _with_params(url, [(name, self._secrets.resolve(value)) for name, value in missing])

    def _body(self) -> bytes | None:
        if "json" not in self._plan:
            return self._secrets.resolve(self._plan["body"]).encode() if "body" in self._plan else None
        text = self._secrets.resolve(self._plan["json"], escape=lambda value: json.dumps(value)[1:-1])
        if self._additions.body_fields:
            text = exact_json.dumps({**exact_json.loads(text), **self._additions.body_fields})
        return text.encode()

    def _copy(self, file: Path, into: IO[bytes], limit: SizeLimit) -> None:
        if not file.is_file():
            raise SourceError(f"{self.address} is mapped to {file}, which is not a file. Correct the mapping.")
        limit.check(file.stat().st_size, self.address)
        with file.open("rb") as content:
            while chunk := content.read(CHUNK_BYTES):
                into.write(chunk)


def _with_params(url: str, params: list[tuple[str, str]]) -> str:
    """The URL's other parameters keep their exact bytes, since a signed URL depends on them."""
    if not params:
        return url
    parts = urlsplit(url)
    replaced = {name for name, _ in params}
    kept = [pair for pair in parts.query.split("&") if pair and unquote_plus(pair.partition("=")[0]) not in replaced]
    return parts._replace(query="&".join([*kept, urlencode(params, quote_via=quote)])).geturl()
