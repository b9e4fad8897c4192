"""Types for columns of text, chosen so that no value changes: `007`, `+49301` and `12E3` stay text."""

from collections.abc import Mapping
from enum import IntFlag, auto

from pyspark.sql import DataFrame
from pyspark.sql.types import DataType, DecimalType, FloatType, StringType

from ...engine.columns import literal, quoted, visible
from ...plan.preparation import FAULTS
from .folders import folders_of
from .reading import Reading


class Seen(IntFlag):
    INT = auto()
    # Up to 15 digits, which a double holds exactly.
    LONG = auto()
    LONGER = auto()
    HUGE = auto()
    REAL = auto()
    BOOLEAN = auto()
    DATE = auto()
    TIMESTAMP = auto()
    TEXT = auto()
    # A number that the table's narrower type would change.
    MISFIT = auto()


_INTEGERS = Seen.INT | Seen.LONG | Seen.LONGER
# In order of preference.
_HOLDS = {
    "int": Seen.INT,
    "bigint": _INTEGERS,
    "decimal(38,0)": _INTEGERS | Seen.HUGE,
    "double": Seen.INT | Seen.LONG | Seen.REAL,
    "boolean": Seen.BOOLEAN,
    "date": Seen.DATE,
    "timestamp": Seen.DATE | Seen.TIMESTAMP,
}
_INTEGER = r"^ *+-?+(?:0|[1-9]\d{0,37}+) *+\z"
_REAL = r"^ *+-?+(?:(?:0|[1-9]\d*+)?+\.\d++(?:[eE][-+]?\d\d?)?|[1-9]\d*+[eE][-+]\d\d?) *+\z"
_NOT_SIGNIFICANT = r"^[^1-9]+|0*(?:[eE].*| *)\z|\."
_DAY = r"^ *+\d{4}-\d\d-\d\d"
_TIME = r"[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,6}+0*+)?+)?+(?:Z|[-+](?:0\d|1[0-4])(?::?[0-5]\d)?)?+"


def with_inferred_types(rows: DataFrame, reading: Reading) -> DataFrame:
    """One pass decides every column that has no declared type, and that the table doesn't hold as text."""
    plan, names = reading.plan, reading.columns
    strings = {field.name for field in rows.schema if field.dataType == StringType()}
    strings -= {name for name, _ in folders_of(reading.files) if names.stored_type(name) is None}
    stored = {name: names.stored_type(name) for name in visible(rows.columns)}
    undecided = [
        name
        for name, kind in stored.items()
        if plan["infer"] and name in strings and not names.stays_text(name) and kind != StringType()
    ]
    if not undecided:
        return rows
    surveys = [f"bit_or({_seen(quoted(name), stored[name], plan['options'])})" for name in undecided]
    found = rows.where(f"{FAULTS} = ''").selectExpr(*surveys).collect()[0]
    types = {name: _choose(Seen(seen or 0), stored[name]) for name, seen in zip(undecided, found, strict=True)}
    return rows.selectExpr(
        *(
            f"{_as(quoted(name), types[name], plan['options'])} AS {quoted(name)}" if name in types else quoted(name)
            for name in rows.columns
        )
    )


def _seen(value: str, stored: DataType | None, options: Mapping[str, str]) -> str:
    """Runs for every value, so each regular expression stands behind a cheaper test."""

    def like(pattern: str) -> str:
        return f"{value} RLIKE {literal(pattern)}"

    misfit = "0"
    if isinstance(stored, DecimalType | FloatType):
        kept = f"double(string(try_cast({value} AS {stored.simpleString()}))) <=> double({value})"
        misfit = f"if({kept}, 0, {Seen.MISFIT.value})"
    declared: list[str] = []
    iso: list[str] = []
    for kind, shape, seen in (("timestamp", _DAY + _TIME, Seen.TIMESTAMP), ("date", _DAY, Seen.DATE)):
        if f"{kind}format" in options:
            declared.insert(0, f"WHEN {_as(value, kind, options)} IS NOT NULL THEN {seen.value}")
        else:
            # The pattern checks the time, which is several times quicker than a cast does.
            whole = like(rf"{shape} *+\z")
            iso.append(f"WHEN instr({value}, '-') > 4 AND date({value}) IS NOT NULL AND {whole} THEN {seen.value}")
    boolean = f"octet_length({value}) < 8 AND lower(trim({value})) IN ('true', 'false')"
    digits = f"length(regexp_replace({value}, {literal(_NOT_SIGNIFICANT)}, ''))"
    return f"""CASE
        WHEN {value} IS NULL THEN 0
        WHEN string(int({value})) = {value} THEN {misfit} | {Seen.INT.value}
        {" ".join(declared)}
        WHEN ascii(ltrim({value})) > ascii('9') THEN if({boolean}, {Seen.BOOLEAN.value}, {Seen.TEXT.value})
        {" ".join(iso)}
        WHEN {like(_REAL)} AND (octet_length({value}) < 19 OR {digits} <= 17) THEN {misfit} | {Seen.REAL.value}
        WHEN {like(_INTEGER)} THEN {misfit} | CASE
            WHEN int({value}) IS NOT NULL THEN {Seen.INT.value}
            WHEN octet_length({value}) < 16 THEN {Seen.LONG.value}
            WHEN bigint({value}) IS NOT NULL THEN {Seen.LONGER.value}
            ELSE {Seen.HUGE.value} END
        ELSE {Seen.TEXT.value} END"""


def _choose(seen: Seen, stored: DataType | None) -> str:
    if stored is not None:
        name = stored.simpleString()
        if isinstance(stored, DecimalType | FloatType):
            holds = _INTEGERS | Seen.HUGE | Seen.REAL
        else:
            holds = _HOLDS.get(name.removesuffix("_ntz"), Seen(0))
        if holds and seen in holds:
            return name
    seen &= ~Seen.MISFIT
    return next((name for name, holds in _HOLDS.items() if seen and seen in holds), "string")


def _as(value: str, kind: str, options: Mapping[str, str]) -> str:
    def in_format(option: str) -> str:
        return f"CAST(try_to_timestamp({value}, {literal(options[option])}) AS {kind})"

    read = in_format(f"{kind}format") if f"{kind}format" in options else f"CAST({value} AS {kind})"
    # A column of timestamps may hold plain dates too.
    return f"coalesce({read}, {in_format('dateformat')})" if kind == "timestamp" and "dateformat" in options else read
