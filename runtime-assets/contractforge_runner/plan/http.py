"""Generated from lib/job-plan/http.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .formats import FileFormatPlan


@final
class BasicAuth(TypedDict):
    type: Literal["basic"]
    username: str
    password: str


@final
class OAuth(TypedDict):
    type: Literal["oauth"]
    tokenUrl: str
    form: Mapping[str, str]


AuthPlan = BasicAuth | OAuth


@final
class PlainPagination(TypedDict):
    type: Literal["none", "link_header"]


@final
class NumberedPagination(TypedDict):
    type: Literal["page", "offset"]
    param: str
    start: int


@final
class CursorPagination(TypedDict):
    type: Literal["cursor"]
    param: str
    cursorPath: Sequence[str]


PaginationPlan = PlainPagination | NumberedPagination | CursorPagination


@final
class EndpointPlan(TypedDict):
    url: str
    method: Literal["GET", "POST"]
    params: Sequence[tuple[str, str]]
    headers: Mapping[str, str]
    json: NotRequired[str]
    body: NotRequired[str]
    auth: NotRequired[AuthPlan]
    allowHosts: Sequence[str]
    timeoutSeconds: float
    attempts: int
    backoffSeconds: float
    intervalSeconds: float


@final
class RestIncrementalPlan(TypedDict):
    param: NotRequired[str]
    header: NotRequired[str]
    bodyField: NotRequired[str]
    start: NotRequired[str]
    column: NotRequired[str]


@final
class RestPlan(TypedDict):
    kind: Literal["rest"]
    endpoint: EndpointPlan
    pagination: PaginationPlan
    recordsPath: Sequence[str]
    rawColumn: NotRequired[str]
    format: NotRequired[FileFormatPlan]
    incremental: NotRequired[RestIncrementalPlan]
    maxPages: int
    maxPageBytes: int
    maxTotalBytes: NotRequired[int]
    maxRecords: NotRequired[int]


@final
class HttpFilePlan(TypedDict):
    kind: Literal["http_file"]
    endpoint: EndpointPlan
    format: FileFormatPlan
    maxBytes: NotRequired[int]
    maxRecords: NotRequired[int]
