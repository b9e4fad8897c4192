"""What a value must be once it has a declared type, worked out in plain Python.

A type is a name, or ("array", type), ("map", type) or ("struct", {name: type}).
"""

import json
import math
import re
import struct
from datetime import UTC, date, datetime, timedelta
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal

BITS = {"smallint": 16, "int": 32, "bigint": 64}
TRUTHS = {**dict.fromkeys(["true", "yes", "1"], True), **dict.fromkeys(["false", "no", "0"], False)}


class Unfit(Exception):
    pass


class SpelledTime(str):
    """Text that was made from this time, in the zone in which it is written."""

    time: datetime


class JsonText:
    """Equal to any text that is this JSON value."""

    def __init__(self, value):
        self.value = json.loads(as_json(value), parse_float=Decimal)

    def __eq__(self, text):
        return isinstance(text, str) and json.loads(text, parse_float=Decimal) == self.value

    def __repr__(self):
        return f"JSON {self.value}"

    __hash__ = None


def as_text(value):
    if isinstance(value, bool | list | dict):
        return as_json(value)
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S.%f}".rstrip("0").rstrip(".")
    return format(value, "f") if isinstance(value, Decimal) else str(value)


def as_json(value):
    if isinstance(value, list):
        return f"[{', '.join(map(as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {as_json(each)}" for key, each in value.items()) + "}"
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    return as_text(value) if isinstance(value, int | float | Decimal) else json.dumps(as_text(value))


def expected(value, kind):
    """Raises `Unfit` if the row must be quarantined."""
    if value is None:
        return None
    if isinstance(kind, str) and kind.startswith(("string", "varchar")):
        text = JsonText(value) if isinstance(value, list | dict) else as_text(value)
        return text if kind == "string" else _only_if(len(text) <= int(kind[8:-1]), text)
    if isinstance(value, str) and not value.strip():
        return None
    if isinstance(kind, str):
        return _scalar(_only_if(not isinstance(value, list | dict), value), kind)
    container, inner = kind
    _only_if(isinstance(value, list if container == "array" else dict), value)
    if container == "array":
        return [expected(each, inner) for each in value]
    if container == "map":
        return {key: expected(each, inner) for key, each in value.items()}
    members = {key.lower(): each for key, each in value.items()}
    return {name: expected(members.get(name.lower()), each) for name, each in inner.items()}


def _only_if(condition, value):
    if not condition:
        raise Unfit
    return value


def _number(value):
    text = as_text(value).strip()
    return Decimal(_only_if(re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text), text))


def _scalar(value, kind):
    if kind in ("date", "timestamp"):
        return _time(value, kind)
    if kind == "boolean":
        text = re.sub(r"^([01])\.0+$", r"\1", as_text(value).strip().lower())
        return TRUTHS[_only_if(text in TRUTHS, text)]
    number = _number(value)
    if kind in BITS:
        return _only_if(
            number == int(number) and -(2 ** (BITS[kind] - 1)) <= number < 2 ** (BITS[kind] - 1), int(number)
        )
    if kind.startswith("decimal"):
        digits, scale = map(int, re.findall(r"\d+", kind))
        rounded = number.quantize(Decimal(10) ** -scale, ROUND_HALF_UP, Context(prec=2000))
        return _only_if(rounded.copy_abs() < 10 ** (digits - scale), rounded)
    nearest = float(number)
    if kind == "float":
        nearest = struct.unpack("f", struct.pack("f", _only_if(abs(nearest) < 3.4e38, nearest)))[0]
    _only_if(math.isfinite(nearest), nearest)
    if not re.fullmatch(r"[+-]?\d+(\.0*)?", as_text(value).strip()):
        return nearest
    # A whole number must read back as itself, to as many digits as it has.
    significant = len(str(abs(int(number))).rstrip("0")) or 1
    return _only_if(number in (Decimal(nearest), Decimal(f"{nearest:.{significant - 1}e}")), nearest)


def _time(value, kind):
    if isinstance(value, SpelledTime | datetime):
        time = value.time if isinstance(value, SpelledTime) else value
    elif isinstance(value, date):
        time = datetime(value.year, value.month, value.day, tzinfo=UTC)
    else:
        seconds = _number(value)
        _only_if(10**8 <= abs(seconds) < 10**10, seconds)
        micros = int((seconds * 10**6).to_integral_value(ROUND_FLOOR))
        time = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=micros)
    return time.date() if kind == "date" else time.astimezone(UTC)
