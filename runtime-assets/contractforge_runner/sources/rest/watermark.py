"""Gives the runner's watermark each record's value and fingerprint, which parsing could change or leave out."""

from hashlib import blake2b
from typing import Any

from pyspark.sql import DataFrame

from ...errors import SourceError
from ...plan.formats import FileFormatPlan
from ..http import exact_json
from ..reader import SUPPLIED
from .page import Page

_MEMBER = "_cf_supplied"


def marked_records(page: Page, column: str) -> list[dict[str, Any]]:
    """The page's records, each with one more member."""
    values = [_value(record, column) for record in page.records]
    if (
        page.number == 1
        and values
        and all(column not in record for record in page.records)
        and not any(value is not None for value in values)
    ):
        raise SourceError(f"{page.place}: no record has the field '{column}'. Correct incremental.watermark_column.")
    return [{**record, _MEMBER: _supplied(record, value)} for record, value in zip(page.records, values, strict=True)]


def with_member(plan: FileFormatPlan) -> FileFormatPlan:
    plan = {**plan, "text": [*plan["text"], _MEMBER]}
    return {**plan, "columns": [*plan["columns"], {"name": _MEMBER, "type": "STRING"}]} if "columns" in plan else plan


def with_supplied(rows: DataFrame) -> DataFrame:
    parsed = f"from_json({_MEMBER}, 'print BIGINT, text STRING, spelled STRING') AS {SUPPLIED}"
    return rows.selectExpr("*", parsed).drop(_MEMBER)


def _supplied(record: dict[str, Any], value: Any) -> str:
    digest = blake2b(exact_json.dumps(_in_key_order(record)).encode(), digest_size=8).digest()
    mark = {} if value is None else {"text": str(value), "spelled": exact_json.dumps(value)}
    return exact_json.dumps({"print": int.from_bytes(digest, signed=True), **mark})


def _value(record: dict[str, Any], column: str) -> Any:
    value: Any = record
    for key in [column] if column in record else column.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return None if value == "" else value


def _in_key_order(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _in_key_order(value[key]) for key in sorted(value)}
    return [_in_key_order(item) for item in value] if isinstance(value, list) else value
