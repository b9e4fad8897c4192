"""Binds a plan's conversions to the types that values really have, down through structs, arrays and maps."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

from pyspark.sql.types import ArrayType, DataType, MapType, NullType, StringType, StructField, StructType

from ..engine.columns import folded, literal, quoted
from ..plan.conversion import (
    JSON_TYPE,
    VALUE,
    Conversion,
    ConvertStep,
    MapConversion,
    ScalarConversion,
    StructConversion,
)

# Above this many, a struct's fields that are alike share their SQL, as an array. That plans faster, but runs slower.
MANY_FIELDS = 4


class _Json(StringType):
    """A member of an opened JSON value."""

    @classmethod
    def typeName(cls) -> str:
        return "json"


class Binder:
    """Writes SQL for a `value`, which must be cheap to repeat. `place` is that of its conversion in the step."""

    def __init__(self, step: ConvertStep, numbers: Iterator[int] | None = None) -> None:
        self._step = step
        self._numbers = numbers or count()

    def converted(self, value: str, source: DataType, place: int) -> str:
        """The value in its declared type, or NULL if any part of it doesn't fit."""
        conversion = self._step["conversions"][place]
        nothing = f"CAST(NULL AS {self._type(conversion)})"
        if isinstance(source, NullType):
            return nothing
        if conversion["kind"] == "scalar":
            return self._scalar(value, source, conversion)
        if isinstance(source, StringType):
            found = self._json(value, place)
        elif conversion["kind"] == "array" and isinstance(source, ArrayType):
            found = self._array(value, source.elementType, conversion["element"])
        elif conversion["kind"] == "map" and isinstance(source, MapType):
            found = self._map(value, source, conversion)
        elif conversion["kind"] == "struct" and isinstance(source, MapType):
            found = self._struct_of_map(value, source, conversion)
        elif conversion["kind"] == "struct" and isinstance(source, StructType) and _has_distinct_names(source):
            found = self._struct(value, source, conversion)
        else:
            found = self._bind(self.text(value, source), lambda text: self._json(text, place))
        return f"CASE WHEN {value} IS NOT NULL THEN {found} ELSE {nothing} END"

    def lost(self, value: str, source: DataType, place: int, result: str) -> str | None:
        """True when a value was sent and its `result` is NULL. None if that can't happen."""
        conversion = self._step["conversions"][place]
        if isinstance(source, NullType) or (conversion["kind"] == "scalar" and self._is_safe(source, conversion)):
            return None
        sent = f" AND NOT {value} RLIKE {literal(conversion['blank'])}" if isinstance(source, StringType) else ""
        return f"({result} IS NULL AND {value} IS NOT NULL{sent})"

    def text(self, value: str, source: DataType) -> str:
        rules = self._step["asText"]
        return rules.get(source.typeName(), rules["other"]).replace(VALUE, value)

    def variable(self) -> str:
        return f"__cf_{next(self._numbers)}"

    def _bind(self, sql: str, body: Callable[[str], str]) -> str:
        """Evaluates `sql` once, however often the body uses it."""
        name = self.variable()
        return f"transform(array({sql}), {name} -> {body(name)})[0]"

    def _type(self, conversion: Conversion) -> str:
        return conversion["type"]

    def _is_safe(self, source: DataType, conversion: ScalarConversion) -> bool:
        return conversion["sql"].get(source.typeName()) == VALUE

    def _opened(self, text: str, kind: str) -> str:
        return self._step["openJson"].replace(JSON_TYPE, literal(kind)).replace(VALUE, text)

    def _json(self, text: str, place: int) -> str:
        """Most JSON is parsed once. What Spark's parser might misread, or refuses, is opened level by level."""
        conversion = self._step["conversions"][place]
        assert conversion["kind"] != "scalar"
        usual = f"NOT {text} RLIKE {literal(conversion['otherSpelling'])}"
        at_once = f"CASE WHEN {usual} THEN {self._opened(text, conversion['ofTexts'])} END"
        by_levels = _Opener(self._step, self._numbers).converted(text, _Json(), place)
        exact = self._bind(
            f"coalesce({at_once}, {by_levels})", lambda texts: self.converted(texts, self._of_texts(place), place)
        )
        return f"coalesce({conversion['plain'].replace(VALUE, text)}, {exact})" if "plain" in conversion else exact

    def _of_texts(self, place: int) -> DataType:
        conversion = self._step["conversions"][place]
        if conversion["kind"] == "array":
            return ArrayType(self._of_texts(conversion["element"]))
        if conversion["kind"] == "map":
            return MapType(StringType(), self._of_texts(conversion["value"]))
        if conversion["kind"] == "struct":
            return StructType([StructField(f["name"], self._of_texts(f["conversion"])) for f in conversion["fields"]])
        return _Json()

    def _scalar(self, value: str, source: DataType, conversion: ScalarConversion) -> str:
        rules = conversion["sql"]
        if source.typeName() in rules:
            return rules[source.typeName()].replace(VALUE, value)
        rule, text = rules.get("other", rules["string"]), self.text(value, source)
        return text if rule == VALUE else self._bind(text, lambda name: rule.replace(VALUE, name))

    def _array(self, value: str, source: DataType, place: int) -> str:
        item, result = self.variable(), self.variable()
        results = f"transform({value}, {item} -> {self.converted(item, source, place)})"
        lost = self.lost(item, source, place, result)
        if lost is None:
            return results
        return self._bind(
            results,
            lambda all_: (
                f"IF(array_contains(zip_with({value}, {all_}, ({item}, {result}) -> {lost}), true), NULL, {all_})"
            ),
        )

    def _map(self, value: str, source: MapType, conversion: MapConversion) -> str:
        """Keys that become NULL or equal don't fit."""
        keys = self._bind(f"map_keys({value})", lambda name: self._array(name, source.keyType, conversion["key"]))
        values = self._bind(
            f"map_values({value})", lambda name: self._array(name, source.valueType, conversion["value"])
        )
        key = self.variable()
        return self._bind(
            keys,
            lambda name: (
                f"CASE WHEN size(array_distinct(filter({name}, {key} -> {key} IS NOT NULL))) = size({value}) "
                f"THEN map_from_arrays({name}, {values}) END"
            ),
        )

    def _struct(self, value: str, source: StructType, conversion: StructConversion) -> str:
        """Fields match by name. One that the source lacks is NULL, and one that isn't declared is left out."""
        present = {field.name.lower(): field for field in source}
        alike: dict[tuple[DataType, int], dict[str, str]] = {}
        for field in conversion["fields"]:
            found = present.get(field["name"].lower())
            sent, kind = (f"{value}.{quoted(found.name)}", found.dataType) if found else ("NULL", NullType())
            alike.setdefault((kind, field["conversion"]), {})[field["name"]] = sent
        held, losses = self.variable(), []
        parts: list[str] = []
        results: dict[str, str] = {}
        for (kind, place), members in alike.items():
            if len(members) > MANY_FIELDS:
                part = f"{held}.col{len(parts) + 1}"
                parts.append(
                    self._bind(f"array({', '.join(members.values())})", partial(self._array, source=kind, place=place))
                )
                losses.append(f"{part} IS NULL")
                results |= {name: f"{part}[{index}]" for index, name in enumerate(members)}
                continue
            for name, sent in members.items():
                results[name] = f"{held}.col{len(parts) + 1}"
                parts.append(self.converted(sent, kind, place))
                losses.append(self.lost(sent, kind, place, results[name]) or "false")
        numbered = ", ".join(f"'col{index + 1}', {sql}" for index, sql in enumerate(parts))
        named = ", ".join(f"{literal(field['name'])}, {results[field['name']]}" for field in conversion["fields"])
        checked = f"CASE {' '.join(f'WHEN {loss} THEN NULL' for loss in losses)} ELSE named_struct({named}) END"
        return f"transform(array(named_struct({numbered})), {held} -> {checked})[0]"

    def _struct_of_map(self, value: str, source: MapType, conversion: StructConversion) -> str:
        """Keys match in any case. Two values for one field don't fit."""
        entry, names = self.variable(), [field["name"] for field in conversion["fields"]]
        key, wanted = f"lower(CAST({entry}.key AS STRING))", [f"lower({literal(name)})" for name in names]
        fields = StructType([StructField(name, source.valueType) for name in names])

        def picked(entries: str, keys: str) -> str:
            members = ", ".join(
                f"{literal(name)}, get({entries}, CAST(array_position({keys}, {lowered}) AS INT) - 1).value"
                for name, lowered in zip(names, wanted, strict=True)
            )
            struct = self._bind(f"named_struct({members})", lambda name: self._struct(name, fields, conversion))
            return f"CASE WHEN size(array_distinct({keys})) = size({keys}) THEN {struct} END"

        return self._bind(
            f"filter(map_entries({value}), {entry} -> {entry}.value IS NOT NULL AND {key} IN ({', '.join(wanted)}))",
            lambda entries: self._bind(f"transform({entries}, {entry} -> {key})", lambda keys: picked(entries, keys)),
        )


class _Opener(Binder):
    """Gives JSON its declared shape one level at a time, and leaves its scalars as text."""

    def _type(self, conversion: Conversion) -> str:
        return "string" if conversion["kind"] == "scalar" else conversion["ofTexts"]

    def _is_safe(self, source: DataType, conversion: ScalarConversion) -> bool:
        return True

    def _scalar(self, value: str, source: DataType, conversion: ScalarConversion) -> str:
        return value

    def _json(self, text: str, place: int) -> str:
        is_array = self._step["conversions"][place]["kind"] == "array"
        members = ArrayType(_Json()) if is_array else MapType(StringType(), _Json())
        opened = self._opened(text, "array<string>" if is_array else "map<string,string>")
        return self._bind(opened, lambda name: self.converted(name, members, place))


def _has_distinct_names(struct: StructType) -> bool:
    return len(folded(struct.names)) == len(struct.names)
