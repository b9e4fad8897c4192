"""Orders text of no declared type: numbers and ISO times by their value, and anything else as text.

Values are compared by value only if all of them are of one kind. So a hexadecimal position that happens to hold digits
alone still orders as text among its neighbours. Each function takes SQL for a text value, and returns SQL.
"""

from ..errors import PreparationError
from .columns import literal

# An exponent needs a point or a sign, since `1e50` may as well be hexadecimal.
_NUMBER = literal(r"^[+-]?(\d{1,38}(\.\d+)?|\d+\.\d+[eE][+-]?\d{1,3}|\d+[eE][+-]\d{1,3})$")
_ISO_TIME = literal(r"^\d{4}-\d\d?-\d\d?([T ]\d\d?(:.*)?)?$")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_SPELLINGS = (
    r"\d\d?[/-]\d\d?[/-](\d\d|\d{4})",
    r"\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d",
    r"\d{4}[/.-]\d\d?[/.-]\d\d?",
    rf"\d\d?(st|nd|rd|th|\.)?[ /-]?{_MONTH}[ /.,-]*(\d\d|\d{{4}})",
    rf"{_MONTH}[ /.-]+\d\d?(st|nd|rd|th)?[ /,-]+(\d\d|\d{{4}})",
    rf"\d{{4}}[ /-]{_MONTH}[ /-]\d\d?",
)
_DATE_LIKE = literal(rf"(?i)^((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?({'|'.join(_SPELLINGS)})($|[T ,:]+\d)")


def kind_of(text: str) -> str:
    """'number', 'time' or 'text', or NULL for a blank value."""
    bare = f"trim({text})"
    return f"""CASE WHEN {bare} RLIKE {_NUMBER} THEN 'number'
        WHEN {bare} RLIKE {_ISO_TIME} AND try_cast({bare} AS TIMESTAMP) IS NOT NULL THEN 'time'
        WHEN {bare} <> '' THEN 'text' END"""


def all_by_value(text: str, over: str = "") -> str:
    """An aggregate: whether the values are all numbers, or all times. `over` makes a window function of it."""
    kind = kind_of(text)
    return f"coalesce(min({kind}) {over} = max({kind}) {over} AND max({kind}) {over} <> 'text', false)"


def both_by_value(one: str, other: str) -> str:
    return f"coalesce({kind_of(one)} = {kind_of(other)} AND {kind_of(one)} <> 'text', false)"


def order_key(text: str, by_value: str) -> str:
    """A value that sorts as the text should, or NULL for a blank one. `by_value` is SQL that says which order holds."""
    bare = f"trim({text})"
    # A double orders any two numbers that it can tell apart, and the decimals decide between the rest.
    number = _key(
        f"try_cast({bare} AS DOUBLE)", f"try_cast({bare} AS DECIMAL(38,0))", f"try_cast({bare} AS DECIMAL(38,18))"
    )
    below_micros = f"concat('0.0', regexp_extract({bare}, ':[0-9]+[.][0-9]{{6}}([0-9]+)', 1))"
    time = _key("NULL", f"unix_micros(try_cast({bare} AS TIMESTAMP))", below_micros)
    return f"""CASE WHEN coalesce({bare}, '') = '' THEN NULL
        WHEN NOT ({by_value}) THEN {_key("NULL", "NULL", "NULL", text)}
        WHEN {bare} RLIKE {_NUMBER} THEN {number} ELSE {time} END"""


def _key(rough: str, whole: str, fine: str, text: str = "NULL") -> str:
    return f"""struct(CAST({rough} AS DOUBLE) AS rough, CAST({whole} AS DECIMAL(38,0)) AS whole,
        CAST({fine} AS DECIMAL(38,18)) AS fine, CAST({text} AS STRING) AS text)"""


def is_misdated(text: str) -> str:
    """Whether the text looks like a date in a spelling other than ISO, which neither order would put in its place."""
    return f"coalesce({kind_of(text)} = 'text' AND trim({text}) RLIKE {_DATE_LIKE}, false)"


def misdated_error(field: str, name: str) -> PreparationError:
    return PreparationError(
        f"{field}: nothing was written. '{name}' holds text that looks like a date but is not ISO, so its order is "
        "unknown. Give it the type DATE or TIMESTAMP under transform.cast, with its spelling under "
        "extensions.aws.formats. To order it as text, give it the type STRING."
    )
