"""JSON files as rows. A field with a declared type is handed on as text."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, FractionalType, StringType, StructField, StructType

from ...engine.columns import literal
from ...errors import SourceError
from .data_file import DataFile
from .failures import CORRUPT, faults
from .heads import Head, by_layout
from .json_inference import Inferred, infer
from .json_known import USUAL, known_fields, verified
from .json_numbers import is_fragile, marked, unmarked
from .json_records import JsonLayout, layout_of, outer_keys, records_of, several_values
from .nested import Change, change_leaves, leaves, with_leaves
from .reading import Reading
from .records import RecordColumn, RecordTypes, two_values, values_of
from .scan import union
from .store import Store
from .text import TEXT

_EXACT, _RESPELLED = "__cf_exact", "__cf_respelled"
_SAMPLE_BYTES = 64 << 10


def json_rows(reading: Reading) -> DataFrame | None:
    groups = by_layout(reading, partial(layout_of, reading))
    if not groups:
        return None
    records = union([records_of(reading, layout, files) for layout, files in groups])
    if "columns" in reading.plan:
        return _declared(reading, records, sorted({key for layout, _ in groups for key in layout.spellings}))
    if reading.hasty and (fields := _known(reading, *groups[0])):
        return _typed(reading, verified(records, reading, fields), Inferred(fields, set()))
    return _typed(reading, records, infer(records, reading.plan["options"]))


def _known(reading: Reading, layout: JsonLayout, files: Sequence[DataFile]) -> list[StructField]:
    data = Store(reading.spark).start(files[0], _SAMPLE_BYTES)
    text = Head(files[0], data, complete=False).decode(layout.encoding)[0]
    return known_fields(reading, set(outer_keys(text)), [line for line in text.splitlines()[:-1] if line])


def _typed(reading: Reading, records: DataFrame, inferred: Inferred) -> DataFrame | None:
    columns = RecordTypes(reading, inferred.large).columns(inferred.fields)
    if not inferred.fields and records.isEmpty():
        return None
    if not columns and not inferred.fields:
        if records.where(~F.col(TEXT).rlike(r"^\s*\{\s*\}\s*$")).isEmpty():
            return None
        name = reading.files[0].name
        raise SourceError(f"{name} holds no JSON object. Check source.format and source.options.multiLine.")
    # Rows need a column, even if none has had a value yet.
    columns = columns or RecordTypes(reading).columns([StructField(f.name, StringType()) for f in inferred.fields])
    keys = {key: column.parsed for column in columns for key in column.keys}
    parsed = {key: f"_{index}" for index, key in enumerate(keys)}
    rows = _parsed(reading, records, F.col(TEXT), keys)
    rows, exact = _with_digits(reading, rows, columns, parsed)
    return _checked(reading, rows, *values_of(reading, columns, {**parsed, **exact}))


def _with_digits(
    reading: Reading, rows: DataFrame, columns: Sequence[RecordColumn], parsed: Mapping[str, str]
) -> tuple[DataFrame, dict[str, str]]:
    """Parses again the records in which a fraction may have become text. Returns SQL for the keys that it covers."""
    texts = [column for column in columns if column.made_text]
    keys = {key: column.parsed for column in texts for key in column.keys}
    if not keys:
        return rows, {}
    kept = _marked_keys(reading, texts)
    doubtful = "true" if kept else is_fragile(TEXT)
    as_text = {key: with_leaves(kind, map(_text_if_fraction, leaves(kind))) for key, kind in keys.items()}
    again = F.when(F.expr(doubtful), F.from_json(F.expr(marked(TEXT)), _schema(as_text), _options(reading)))
    *names, corrupt = (f"{_EXACT}{index}" for index in range(len(keys) + 1))
    return _once(rows, again, [*names, corrupt]), {
        key: name if key in kept else f"coalesce({change_leaves(name, as_text[key], _restoring(kind))}, {parsed[key]})"
        for name, (key, kind) in zip(names, keys.items(), strict=True)
    }


def _declared(reading: Reading, records: DataFrame, spellings: Sequence[str]) -> DataFrame:
    """Without a pass to infer anything, a key in a new spelling is found only as its record is parsed."""
    names = [column["name"] for column in reading.plan["columns"]]
    keys: dict[str, DataType] = dict.fromkeys([*names, *spellings], StringType())
    columns = RecordTypes(reading).columns([StructField(key, kind) for key, kind in keys.items()])
    kept = _marked_keys(reading, columns)
    text = marked(TEXT) if kept else f"IF({is_fragile(TEXT)}, {marked(TEXT)}, {TEXT})"
    rows = _parsed(reading, records, F.expr(text), keys)
    position = {key: f"_{index}" for index, key in enumerate(keys)}
    lacking = [
        f"coalesce({', '.join(position[key] for key in column.keys)}) IS NULL" for column in columns if column.keys
    ]
    doubtful = F.array_contains(F.expr(f"array({', '.join(lacking)})"), True)
    rows = _once(rows, F.when(doubtful, _respelled(reading, names, list(keys))), [_RESPELLED, "__cf_twice"])
    found = {key: f"coalesce({sql}, {_RESPELLED}[{literal(key.lower())}])" for key, sql in position.items()}
    values, problems = values_of(
        reading, columns, {key: sql if key in kept else unmarked(sql) for key, sql in found.items()}
    )
    return _checked(reading, rows, values, [*problems, (F.col("__cf_twice"), two_values("a declared column"))])


def _marked_keys(reading: Reading, columns: Sequence[RecordColumn]) -> set[str]:
    plain = (column for column in columns if column.kind == StringType())
    return {key for column in plain if column.name.lower() in reading.plan["marked"] for key in column.keys}


def _respelled(reading: Reading, names: Sequence[str], tried: Sequence[str]) -> Column:
    """A record's values by their columns' lower-case names, and whether any has two. NULL if no key is respelled."""
    read_as = {name.lower(): name.lower() for name in names}
    read_as |= {key: name.lower() for key, name in reading.plan["aliases"].items() if name.lower() in read_as}

    def any_of(keys: Sequence[str]) -> str:
        return "|".join(rf"\Q{key}\E" for key in keys)

    escaped = "" if all(key.isascii() for key in read_as) else r'|[^"\\]*+\\u'
    unusual = rf'[{{,]\s*+"(?:(?=(?iu:{any_of(list(read_as))})")(?!(?:{any_of(tried)})"){escaped})'
    column = F.expr(f"map({', '.join(literal(each) for pair in read_as.items() for each in pair)})")
    members = F.map_entries(F.from_json(F.expr(marked(TEXT)), "map<string,string>", dict(reading.plan["options"])))
    named = F.transform(members, lambda each: F.struct(column[F.lower(each["key"])].alias("key"), each["value"]))
    entries = F.array_distinct(F.filter(named, lambda each: each["key"].isNotNull() & each["value"].isNotNull()))

    def described(found: Column) -> Column:
        twice = F.size(F.array_distinct(found["key"])) < F.size(found)
        return F.struct(F.when(~twice, F.map_from_entries(found)), twice)

    return F.when(F.col(TEXT).rlike(unusual), F.transform(F.array(entries), described)[0])


def _parsed(reading: Reading, records: DataFrame, text: Column, keys: dict[str, DataType]) -> DataFrame:
    names = [*(f"_{index}" for index in range(len(keys))), CORRUPT]
    return _once(records, F.from_json(text, _schema(keys), _options(reading)), names)


def _once(rows: DataFrame, struct: Column, names: Sequence[str]) -> DataFrame:
    """Adds a struct's fields. Behind a generator, a later filter can't make Spark compute it twice."""
    return rows.select("*", F.inline(F.array(struct)).alias(*names))


def _schema(keys: dict[str, DataType]) -> StructType:
    return StructType([StructField(key, kind) for key, kind in keys.items()]).add(CORRUPT, "string")


def _options(reading: Reading) -> dict[str, str]:
    return {**reading.plan["options"], "mode": "PERMISSIVE", "columnNameOfCorruptRecord": CORRUPT}


def _text_if_fraction(leaf: DataType) -> DataType:
    return StringType() if isinstance(leaf, FractionalType) else leaf


def _restoring(kind: DataType) -> Iterator[Change | None]:
    for leaf in leaves(kind):
        if isinstance(leaf, FractionalType):
            yield partial(lambda name, value: f"CAST({unmarked(value)} AS {name})", leaf.simpleString())
        else:
            yield unmarked if leaf == StringType() else None


def _checked(
    reading: Reading, rows: DataFrame, values: Sequence[Column], problems: Sequence[tuple[Column, str]]
) -> DataFrame:
    doubtful = ~F.col(USUAL) if USUAL in rows.columns else F.lit(True)
    malformed = [
        (F.col(CORRUPT).isNotNull(), "is not a JSON object with values of the columns' types"),
        (doubtful & several_values(F.col(TEXT)), "goes on after its JSON value"),
    ]
    return rows.select(*values, faults(reading, F.col(TEXT), *malformed, *problems))
