"""Stored state as bytes, and the one place where an earlier format becomes the current one."""

import gzip
import json
from collections.abc import Sequence
from typing import Any

from ..engine.documents import Json
from ..errors import StateError
from ..plan.repair import KeptState
from ..plan.state import STATE_FORMAT, PendingEvidence, State, WatermarkState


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


def empty_state() -> State:
    return {"sources": {}, "watermark": None, "windows": [], "keys": {}, "groups": {}, "snapshot": None}


def without_progress(state: State, *, rereads: bool) -> State:
    """What outlasts a fresh start. Rejected records that the source will give again no longer await replay."""
    fresh: State = {**empty_state(), "undo": state.get("undo", []), "rejected": kept_in(state)}
    return withdrawn(fresh) if rereads else fresh


def kept_in(state: State) -> KeptState:
    return state.get("rejected", KeptState(batches=[], settled=[]))


def awaiting(state: State) -> int:
    return sum(batch["waiting"] for batch in kept_in(state)["batches"])


def withdrawn(state: State) -> State:
    """The state in which no record awaits replay. The folders stay, for an undo or an erasure to find."""
    if not awaiting(state):
        return state
    kept = kept_in(state)
    return {**state, "rejected": {**kept, "batches": [{**batch, "waiting": 0} for batch in kept["batches"]]}}


def folders_of(state: State) -> list[str]:
    """The folders in the state folder that this state needs."""
    parts: list[Any] = [state["watermark"] or {}, *state["sources"].values()]
    parts += state["sequences"]["segments"] if "sequences" in state else []
    return [part["folder"] for part in parts if part.get("folder")]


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
    """Format 1 had three kinds of watermark. The other members that format 2 adds are optional."""
    upgrades = {"jdbc": _database_watermark, "rest": _api_watermark}
    sources = {kind: upgrades[kind](old) if kind in upgrades else old for kind, old in stored["sources"].items()}
    return {**stored, "sources": sources, "watermark": stored["watermark"] and _columns_watermark(stored["watermark"])}


def new_watermark(columns: Sequence[str], descending: bool, after: Sequence[str] | None) -> WatermarkState:
    return {
        "columns": columns,
        "descending": descending,
        "types": [],
        "orders": [],
        "value": None,
        "floor": None,
        "ahead": None,
        "after": after,
        "hashed": {},
        "remembered": "",
        "folder": None,
    }


def _columns_watermark(old: Json) -> WatermarkState:
    return {
        **new_watermark(old["columns"], False, None),
        "types": old["types"],
        "value": old["loaded"],
        "floor": old["loaded"],
        "inheritedMarks": [mark for mark in (old["loaded"], *old["rejected"]) if mark],
    }


def _database_watermark(old: Json) -> WatermarkState:
    value, floor, after = (None if old[name] is None else [old[name]] for name in ("value", "floor", "after"))
    return {
        **new_watermark([old["column"]], old["descending"], after),
        "value": value,
        "floor": floor,
        "remembered": "\n".join(_line(fingerprint, None) for fingerprint in old["loaded"].split()),
        "inheritedColumns": old["columns"],
    }


def _api_watermark(old: Json) -> WatermarkState:
    """It didn't name its column."""
    value = json.loads(old["value"], parse_float=str)
    mark = None if value is None else [str(value), old["value"]]
    lines = [*(_line(each, mark) for each in old["atValue"]), *(_line(each, None) for each in old["withoutValue"])]
    return {**new_watermark([], False, None), "value": mark, "floor": mark and mark[:1], "remembered": "\n".join(lines)}


def _line(hexadecimal: str, mark: Sequence[str] | None) -> str:
    return f"{int.from_bytes(int(hexadecimal, 16).to_bytes(8), signed=True)} {json.dumps(mark or [None])}"
