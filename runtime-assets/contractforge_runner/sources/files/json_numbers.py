"""Keeps the digits of JSON's fractions, which Spark passes through a double on their way to text."""

from ...engine.columns import literal
from ...plan.conversion import NUMBER_MARK, UP_TO_FRACTION

# The fractions that Java writes as they were sent.
STURDY = r"(?:[1-9]\d{0,6}+\.(?:\d{0,7}[1-9]|0)|0\.(?:0{0,2}+[1-9](?:\d{0,13}[1-9])?|0))(?![\deE])"
_FRAGILE = rf"[:,\[]\s*+-?+(?=\d++[.eE][-+.\deE]*+\s*+[,\]}}])(?!{STURDY})"


def is_fragile(text: str) -> str:
    """SQL for whether JSON may hold a fraction that Spark would write another way."""
    return f"{text} RLIKE {literal(_FRAGILE)}"


def marked(text: str) -> str:
    """SQL for JSON with its fractions made into marked strings."""
    return f"""regexp_replace({text}, {literal(UP_TO_FRACTION)}, '$1"{NUMBER_MARK}$2"')"""


def unmarked(text: str) -> str:
    """SQL for a part of marked JSON, as it was sent."""
    plain = f"""regexp_replace({text}, '"{NUMBER_MARK}([^"]*)"|^{NUMBER_MARK}', '$1')"""
    return f"IF(contains({text}, '{NUMBER_MARK}'), {plain}, {text})"
