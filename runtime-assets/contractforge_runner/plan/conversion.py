"""Generated from lib/job-plan/conversion.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


VALUE: Final = "__cf_value"


JSON_TYPE: Final = "__cf_type"


NUMBER_MARK: Final = "__cf_number:"


UP_TO_FRACTION: Final = "\\G((?:[^\"'\\dNI-]++|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'|-?\\d++(?![.eE]))*+)(NaN|-?Infinity|-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?+(?:[eE][+-]?\\d++)?+)"


@final
class Converted(TypedDict):
    type: str
    blank: str


@final
class ScalarConversion(TypedDict):
    type: str
    blank: str
    kind: Literal["scalar"]
    sql: Mapping[str, str]


@final
class NestedConversion(TypedDict):
    type: str
    blank: str
    ofTexts: str
    otherSpelling: str
    plain: NotRequired[str]


@final
class ArrayConversion(TypedDict):
    type: str
    blank: str
    ofTexts: str
    otherSpelling: str
    plain: NotRequired[str]
    kind: Literal["array"]
    element: int


@final
class MapConversion(TypedDict):
    type: str
    blank: str
    ofTexts: str
    otherSpelling: str
    plain: NotRequired[str]
    kind: Literal["map"]
    key: int
    value: int


@final
class StructConversionFields(TypedDict):
    name: str
    conversion: int


@final
class StructConversion(TypedDict):
    type: str
    blank: str
    ofTexts: str
    otherSpelling: str
    plain: NotRequired[str]
    kind: Literal["struct"]
    fields: Sequence[StructConversionFields]


Conversion = ScalarConversion | ArrayConversion | MapConversion | StructConversion


@final
class ConvertedColumnFault(TypedDict):
    rule: str
    column: str
    reason: str


@final
class ConvertedColumn(TypedDict):
    name: str
    sql: str
    conversion: int
    fault: ConvertedColumnFault


@final
class ConvertStep(TypedDict):
    op: Literal["convert"]
    field: str
    columns: Sequence[ConvertedColumn]
    conversions: Sequence[Conversion]
    asText: Mapping[str, str]
    openJson: str
