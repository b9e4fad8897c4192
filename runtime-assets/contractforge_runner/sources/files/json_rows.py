"""JSON files as rows: a record on each line, or one document that is a record or an array of them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from ...errors import SourceError
from ...plan.formats import FileFormatPlan
from ..reader import ReadContext
from .data_file import DataFile
from .failures import CORRUPT, faults, refuse
from .heads import Head, by_layout
from .json_schema import record_schema
from .names import Names
from .scan import union
from .text import TEXT, documents, lines

_LINE_BREAK = re.compile(r"[\r\n]+")


@dataclass(frozen=True)
class _Layout:
    encoding: str
    document: bool
    array: bool
    # The file's own spelling of declared columns, where it differs in case.
    spellings: tuple[str, ...]


def json_rows(plan: FileFormatPlan, files: Sequence[DataFile], context: ReadContext) -> DataFrame | None:
    groups = by_layout(context.spark, files, lambda head: _layout(plan, head))
    if not groups:
        return None
    records = union([_records(context.spark, plan, layout, group) for layout, group in groups.items()])
    names = Names(plan, context.target_types)
    schema = record_schema(records, plan, names, {name for layout in groups for name in layout.spellings})
    if not schema.fields:
        if records.where(~F.col(TEXT).rlike(r"^\s*\{\s*\}\s*$")).isEmpty():
            return None
        raise SourceError(f"{files[0].name} holds no JSON object. Check source.format and source.options.multiLine.")
    fields: dict[str, list[Column]] = {}
    for index, field in enumerate(schema):
        fields.setdefault(names.spelling(field.name), []).append(F.col(f"_{index}"))
    problems = [
        (F.col(CORRUPT).isNotNull(), "is not a JSON object with values of the columns' types"),
        (_several_values(F.col(TEXT)), "goes on after its JSON value"),
        *(
            (F.size(F.array_compact(F.array(*spelled))) > 1, f"has the key '{name}' in more than one letter case")
            for name, spelled in fields.items()
            if len(spelled) > 1
        ),
    ]
    parsing = {**plan["options"], "mode": "PERMISSIVE", "columnNameOfCorruptRecord": CORRUPT}
    positions = [f"_{index}" for index in range(len(schema))]
    # Behind a generator, a later filter can't make Spark parse each record twice.
    parsed = records.select(TEXT, F.inline(F.array(F.from_json(TEXT, schema.add(CORRUPT, "string"), parsing))))
    return parsed.toDF(TEXT, *positions, CORRUPT).select(
        *(F.coalesce(*spelled).alias(name) for name, spelled in fields.items()), faults(plan, F.col(TEXT), *problems)
    )


def _records(spark: SparkSession, plan: FileFormatPlan, layout: _Layout, files: Sequence[DataFile]) -> DataFrame:
    text = F.col(TEXT)
    found = (documents if layout.document else lines)(spark, files, layout.encoding, plan["options"])
    found = found.where((F.ascii(text) > ord(" ")) | text.rlike(r"\S"))
    if plan["exact"]:
        # Spark 3 passes a fraction through a double on its way to text. In quotes it keeps every digit.
        keys = "|".join(rf"\Q{name}\E" for name in plan["exact"])
        long_number = rf'("(?i:{keys})"\s*:\s*)(-?[\d.]{{17,}}+(?:[eE][-+]?\d+)?)'
        found = found.select(F.regexp_replace(text, long_number, '$1"$2"').alias(TEXT))
    if not (layout.array or layout.document):
        return found
    items = F.when(text.rlike(r"^\s*\["), F.from_json(text, "array<string>", dict(plan["options"])))
    if layout.document:
        items = F.coalesce(items, F.when(F.json_object_keys(text).isNotNull(), F.array(text)))
        unreadable = refuse("is not one well-formed JSON object or array. Repair it, or write one record on each line.")
    else:
        unreadable = F.array(text)
    cut = found.select(F.explode(F.coalesce(F.when(~_several_values(text), items), unreadable)).alias(TEXT))
    return cut.select(F.coalesce(text, F.lit("null")).alias(TEXT))


def _several_values(text: Column) -> Column:
    """Spark parses the first value and ignores the rest. The cheap tests spare most records a second parse."""
    count = F.json_array_length(F.concat(F.lit("["), text, F.lit("]")))
    flat = F.octet_length(F.substring_index(text, "}", 1)) + 1 == F.octet_length(text)
    doubtful = ~flat & (~text.endswith("}") | text.rlike(r"[}\]]\s*+,?+\s*+[{\[]"))
    return doubtful & ~count.eqNullSafe(1)


def _layout(plan: FileFormatPlan, head: Head) -> _Layout | None:
    text, encoding = head.decode(plan["encoding"])
    text = text.strip()
    if not text and head.complete:
        return None
    unseen = [each["name"] for each in plan.get("columns", []) if f'"{each["name"]}"' not in text]
    spellings = {key for name in unseen for key in re.findall(rf'"({re.escape(name)})"\s*:', text, re.IGNORECASE)}
    document = plan["multiLine"] if "multiLine" in plan else _is_document(text, head.complete)
    # A one-line document is read as a line, and so is each line of a file wrongly declared to be one document.
    if document and _is_json(_LINE_BREAK.split(text, maxsplit=1)[0]):
        document = False
    return _Layout(encoding, document, text.startswith("["), tuple(sorted(spellings)))


def _is_document(text: str, complete: bool) -> bool:
    first, *rest = _LINE_BREAK.split(text, maxsplit=10)
    if first.startswith("[") or first.strip() == "{":
        return True
    if not rest or _is_json(first):
        return False
    return _is_json(text) if complete else not any(line.startswith("{") and _is_json(line) for line in rest)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
