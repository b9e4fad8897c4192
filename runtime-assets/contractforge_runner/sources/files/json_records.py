"""Cuts JSON files into records: one on each line, an array of them, or objects that follow one another."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from .data_file import DataFile
from .failures import refuse
from .heads import Head
from .json_numbers import marked, unmarked
from .reading import Reading
from .text import TEXT, check_fits_memory, documents, lines

_LINE_BREAK = re.compile(r"[\r\n]+")
_VALUE_START = re.compile(r"\s*(?=\S)")
_KEY = re.compile(r'[{,]\s*"((?:[^"\\]|\\.)*)"\s*:')
# Outside a string, one object follows another without a comma only at the top.
_JOINT = r"\}\s*+\{"
_UP_TO_JOINT = r"""(?=\S)(?:[^"'}]++|"(?:[^"\\]++|\\[\s\S]?)*+"?|'(?:[^'\\]++|\\[\s\S]?)*+'?|\}(?!\s*+\{))*+\}?"""


@dataclass(frozen=True)
class JsonLayout:
    encoding: str
    document: bool
    array: bool
    # Whether its first line is too long to see the end of.
    long_line: bool
    # The keys at its start that stand for columns of `read.schema`, but are written otherwise.
    spellings: tuple[str, ...]


def layout_of(reading: Reading, head: Head) -> JsonLayout | None:
    plan, columns = reading.plan, reading.columns
    text, encoding = head.decode(plan["encoding"])
    text = text.strip()
    if not text and head.complete:
        return None
    keys = {_unescaped(key) for key in set(_KEY.findall(text))} if "columns" in plan else set()
    first, *rest = _LINE_BREAK.split(text, maxsplit=10)
    columns.check_not_respelled(head.file.name, outer_keys(text))
    columns.check_belongs(head.file.name, outer_keys(text))
    listed = {column["name"].lower(): column["name"] for column in plan.get("columns", [])}
    read_as = {key: listed.get(plan["aliases"].get(key.lower(), key).lower(), key) for key in keys}
    spellings = tuple(sorted(key for key, name in read_as.items() if name != key))
    document = plan["multiLine"] if "multiLine" in plan else _is_document(text, first, rest, head.complete)
    # A one-line document is read as a line, and so is each line of a file wrongly declared to be one document.
    document = document and not _is_json(first)
    return JsonLayout(encoding, document, text.startswith("["), not (rest or head.complete), spellings)


def records_of(reading: Reading, layout: JsonLayout, files: Sequence[DataFile]) -> DataFrame:
    text, options = F.col(TEXT), reading.plan["options"]
    if layout.long_line and not layout.document:
        check_fits_memory(reading.spark, files)
    found = (documents if layout.document else lines)(reading.spark, files, layout.encoding, options)
    found = found.where((F.ascii(text) > ord(" ")) | text.rlike(r"\S"))
    if not (layout.array or layout.document):
        return _apart(found, text.contains("}{") | text.contains("} ") | text.contains("}\t"))
    is_array = text.rlike(r"^\s*\[")
    found = _apart(found, ~is_array)
    items = F.when(is_array, F.from_json(F.expr(marked(TEXT)), "array<string>", dict(options)))
    if layout.document:
        items = F.coalesce(items, F.when(F.json_object_keys(text).isNotNull(), F.array(text)))
        unreadable = refuse("is not well-formed JSON. Repair it, or write one record on each line.")
    else:
        unreadable = F.array(text)
    cut = found.select(F.explode(F.coalesce(F.when(~several_values(text), items), unreadable)).alias(TEXT))
    return cut.selectExpr(f"coalesce({unmarked(TEXT)}, 'null') AS {TEXT}")


def _apart(found: DataFrame, may_be_joined: Column) -> DataFrame:
    """Firehose writes its records with nothing between them."""
    text = F.col(TEXT)
    pieces = F.when(may_be_joined & text.rlike(_JOINT), F.regexp_extract_all(text, F.lit(_UP_TO_JOINT), 0))
    return found.select(F.explode(pieces.otherwise(F.array(text))).alias(TEXT))


def several_values(text: Column) -> Column:
    """Spark parses the first value and ignores the rest. The cheap tests spare most records a second parse."""
    count = F.json_array_length(F.concat(F.lit("["), text, F.lit("]")))
    flat = F.octet_length(F.substring_index(text, "}", 1)) + 1 == F.octet_length(text)
    doubtful = ~flat & (~text.endswith("}") | text.rlike(r"[}\]]\s*+,?+\s*+[{\[]"))
    return doubtful & ~count.eqNullSafe(1)


def _is_document(text: str, first: str, rest: Sequence[str], complete: bool) -> bool:
    if first.startswith("[") or first.strip() == "{":
        return True
    if not rest or _is_json(first) or re.search(_JOINT, first):
        return False
    return _is_json(text) if complete else not any(line.startswith("{") and _is_json(line) for line in rest)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def outer_keys(text: str) -> Iterator[str]:
    """The keys of the records up to the first that is cut off or malformed."""
    decoder, position = json.JSONDecoder(), 0
    while start := _VALUE_START.match(text, position):
        try:
            value, position = decoder.raw_decode(text, start.end())
        except (ValueError, RecursionError):
            return
        for record in value if isinstance(value, list) else [value]:
            yield from record if isinstance(record, dict) else ()


def _unescaped(key: str) -> str:
    return str(json.loads(f'"{key}"')) if "\\" in key and _is_json(f'"{key}"') else key
