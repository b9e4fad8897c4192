"""Stored state as bytes, and the one place where an earlier format becomes the current one."""

import gzip
import json
from typing import Any

from ..engine.documents import Json
from ..errors import StateError
from ..plan.state import STATE_FORMAT, PendingEvidence, State


def encode(content: State | PendingEvidence) -> bytes:
    text = json.dumps({**content, "format": STATE_FORMAT}, separators=(",", ":"))
    return gzip.compress(text.encode(), compresslevel=3)


def decode_state(content: bytes, uri: str) -> State:
    found, stored = _decode(content, uri)
    state: State = _state_from_format_1(stored) if found == 1 else stored
    return state


def decode_pending(content: bytes, uri: str) -> PendingEvidence:
    """Format 1 has the same members as format 2."""
    pending: PendingEvidence = _decode(content, uri)[1]
    return pending


def _decode(content: bytes, uri: str) -> tuple[int, Any]:
    stored = json.loads(gzip.decompress(content))
    found = stored.pop("format")
    if not 1 <= found <= STATE_FORMAT:
        raise StateError(
            f"{uri} has format {found}, and this runner reads formats up to {STATE_FORMAT}."
            " Deploy the newer contractforge-cdk that wrote it."
        )
    return found, stored


def _state_from_format_1(stored: Json) -> Any:
    """Members that format 2 adds are optional, so their absence needs no step here."""
    return stored
