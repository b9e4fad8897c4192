"""Resolving `{{ secret:id/key }}` placeholders, and keeping credentials out of logs and evidence."""

import json
import re
from collections.abc import Callable
from threading import RLock
from urllib.parse import quote, quote_plus

from .errors import SecretError
from .host import Host
from .plan.redaction import CREDENTIAL_PATTERNS, REDACTED, SECRET_PATTERN

_PLACEHOLDER = re.compile(SECRET_PATTERN, re.IGNORECASE)
_PATTERNS = [re.compile(each["regex"], re.IGNORECASE if each["anyCase"] else 0) for each in CREDENTIAL_PATTERNS]

# A shorter value is hidden only where it stands alone; otherwise a secret "1" would shred every message.
_SHORTEST_EMBEDDED = 4


def has_secret(text: str) -> bool:
    return _PLACEHOLDER.search(text) is not None


class Secrets:
    """One run's secrets. Each is fetched once, and every value handed out is remembered for redaction."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._lock = RLock()
        self._fetched: dict[str, str] = {}
        self._hidden: set[str] = set()

    def resolve(self, text: str, escape: Callable[[str], str] = str) -> str:
        """Replace each placeholder with its value. A value is never searched for placeholders of its own."""
        return _PLACEHOLDER.sub(lambda match: self.hide(escape(self.hide(self._value(match[1].strip())))), text)

    def hide(self, value: str) -> str:
        """Redact this value from now on, also as URLs, JSON and Python spell it. For tokens made at run time."""
        spellings = {value, quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1], repr(value)[1:-1]}
        with self._lock:
            self._hidden.update(spelling.strip() for spelling in spellings if spelling.strip())
        return value

    def redact(self, text: str) -> str:
        """Hide the values resolved so far, then whatever else looks like a credential."""
        with self._lock:
            values = sorted(self._hidden, key=len, reverse=True)
        if values:
            # The marker comes first and matches itself, so that redacting twice changes nothing.
            text = re.sub("|".join([re.escape(REDACTED), *map(_value_pattern, values)]), REDACTED, text)
        for pattern in _PATTERNS:
            text = pattern.sub(rf"\g<1>{REDACTED}", text)
        return text

    def _value(self, reference: str) -> str:
        secret_id, slash, key = (part.strip() for part in reference.rpartition("/"))
        if not slash:
            return self._fetch(key)
        text = self._fetch(secret_id)
        members = _members(text)
        if members is None:
            return text
        member = members.get(key)
        if member is None:
            raise SecretError(
                f"Secret '{secret_id}' is a JSON object with no value under '{key}'. "
                "Add that key to the secret, or correct the part of the placeholder after its last slash."
            )
        return member if isinstance(member, str) else json.dumps(member)

    def _fetch(self, secret_id: str) -> str:
        with self._lock:
            if secret_id not in self._fetched:
                self._fetched[secret_id] = self.hide(self._host.secret(secret_id))
            return self._fetched[secret_id]


def _members(text: str) -> dict[str, object] | None:
    try:
        parsed = json.loads(text)
    except ValueError:
        return None
    return parsed if isinstance(parsed, dict) else None


def _value_pattern(value: str) -> str:
    escaped = re.escape(value)
    return escaped if len(value) >= _SHORTEST_EMBEDDED else rf"(?<!\w){escaped}(?!\w)"
