"""A stored watermark as the evidence tables spell it."""

import json

from ..plan.state import WatermarkState


def describe(stored: WatermarkState | None) -> str | None:
    if not stored or not stored["value"] or not stored["types"]:
        return None
    parts = zip(stored["columns"], stored["types"], stored["value"], strict=True)
    return json.dumps({name: {"type": kind, "value": value} for name, kind, value in parts}, sort_keys=True)
