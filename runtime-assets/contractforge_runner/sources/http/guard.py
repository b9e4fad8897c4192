"""Deciding which addresses a contract may make the job connect to."""

import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from ...errors import SourceError, SourceUnavailableError
from ...plan.addresses import INTERNAL, NEVER_REACHED

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Sequence[str]]

_DEFAULT_PORTS = {"http": 80, "https": 443}
_NEVER_REACHED, _INTERNAL = ([ip_network(block) for block in blocks] for blocks in (NEVER_REACHED, INTERNAL))


@dataclass(frozen=True)
class Origin:
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> "Origin":
        try:
            parts = urlsplit(url)
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError as error:
            raise SourceError(f"{address_of(url)} is not a valid URL: {error}.") from error
        if parts.scheme not in _DEFAULT_PORTS or not host:
            raise SourceError(f"Refused {address_of(url)}: a source URL must be http:// or https://, with a host.")
        return cls(parts.scheme, host, port or _DEFAULT_PORTS[parts.scheme])

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"


def address_of(url: str) -> str:
    """The URL for a message: its query is where credentials tend to be."""
    return url.partition("?")[0]


def system_resolver(host: str) -> list[str]:
    return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


class AddressGuard:
    """Admits public addresses, and the internal ones that `allow_hosts` names by host, `*.domain` or CIDR block."""

    def __init__(self, allow_hosts: Sequence[str], resolver: Resolver = system_resolver) -> None:
        self._allowed = [entry.lower() for entry in allow_hosts]
        self._resolver = resolver

    def addresses(self, host: str) -> Sequence[str]:
        """The host's addresses, all checked. Connect to these: a second look-up could answer differently."""
        try:
            addresses = self._resolver(host)
        except OSError as error:
            raise SourceUnavailableError(f"The host {host} doesn't resolve: {error}. Check the URL.") from error
        for text in addresses:
            self._check(host, ip_address(text))
        return addresses

    def _check(self, host: str, address: Address) -> None:
        if any(address in block for block in _NEVER_REACHED):
            raise SourceError(
                f"Refused {host}: its address {address} is link-local, multicast or unspecified, "
                "which no setting admits. Check the URL."
            )
        internal = any(address in block for block in _INTERNAL)
        if internal and not any(_admits(entry, host, address) for entry in self._allowed):
            raise SourceError(
                f"Refused {host}: its address {address} is loopback, private or reserved. "
                "If this is your own API, list the host under extensions.aws.http.allow_hosts."
            )


def _admits(entry: str, host: str, address: Address) -> bool:
    with suppress(ValueError):
        return address in ip_network(entry, strict=False)
    return host.endswith(entry[1:]) if entry.startswith("*.") else host == entry
