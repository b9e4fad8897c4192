"""Spares large JSON the pass that infers it, by checking that each record has only the fields of earlier runs."""

import re
from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from ...engine.haste import SURPRISE
from .columns import SourceColumns
from .nested import leaves
from .reading import Reading
from .records import Path
from .text import TEXT

# A working column: whether a record is one object with known fields and types.
USUAL = "__cf_usual"

# Each key is tried against every field, which for more of them is slower than inference.
_MOST_FIELDS = 100

# These patterns mean the same in Python and in Java. Longer numbers may need a type of their own.
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_WHOLE = r"-?+[0-9]{1,15}+"
_NUMBER = rf"{_WHOLE}(?:\.[0-9]++)?+(?:[eE][-+]?+[0-9]{{1,2}}+)?+"
_LEAVES = {"string": _STRING, "long": _WHOLE, "double": _NUMBER, "boolean": "true|false"}


def known_fields(reading: Reading, keys: set[str], sample: Sequence[str]) -> list[T.StructField]:
    """The fields of earlier runs, or none if a sample of the records has others. `keys` are the sample's own."""
    columns = reading.columns
    names = {*columns.expected(every_stored=True), *keys}
    fields = [T.StructField(name, kind) for name, kind in columns.seen.items() if name in names]
    if not sample or sum(1 for field in fields for _ in leaves(field.dataType)) > _MOST_FIELDS:
        return []
    return fields if all(map(re.compile(_record(columns, fields)).match, sample)) else []


def verified(records: DataFrame, reading: Reading, fields: Sequence[T.StructField]) -> DataFrame:
    """Adds `USUAL`. Any other record is a surprise, unless it is malformed and so could tell inference nothing."""
    judged = records.withColumn(USUAL, F.col(TEXT).rlike(_record(reading.columns, fields)))
    is_malformed = F.from_json(TEXT, "map<string,string>", dict(reading.plan["options"])).isNull()
    return judged.withColumn(TEXT, F.when(F.col(USUAL) | is_malformed, F.col(TEXT)).otherwise(F.expr(SURPRISE)))


def _record(columns: SourceColumns, fields: Sequence[T.StructField]) -> str:
    return rf"^ *+{_value(columns, T.StructType(list(fields)), ())} *+$"


def _value(columns: SourceColumns, kind: T.DataType, path: Path) -> str:
    if isinstance(kind, T.StructType):
        members = [
            rf'"{re.escape(field.name)}" *+: *+(?>{_value(columns, field.dataType, (*path, field.name))}|null)'
            for field in kind
            if "\\" not in field.name
        ]
        return rf"\{{{_items('|'.join(members) or '(?!)', '}')}\}}"
    if isinstance(kind, T.ArrayType):
        return rf"\[{_items(f'{_value(columns, kind.elementType, path)}|null', ']')}\]"
    if kind == T.StringType() and columns.stays_text(*path):
        return "|".join([_STRING, _NUMBER, _LEAVES["boolean"]])
    return _LEAVES.get(kind.typeName(), "(?!)")


def _items(item: str, end: str) -> str:
    return rf" *+(?:(?>{item}) *+(?:, *+|(?=\{end})))*+"
