"""Pagination and sign-in, from a planned contract to the records. No Spark job runs here."""

import json
from base64 import b64encode
from contextlib import closing
from urllib.parse import parse_qsl

import pytest

from contractforge_runner.errors import SourceError
from contractforge_runner.secrets import Secrets
from contractforge_runner.sources.http.client import Client
from contractforge_runner.sources.http.endpoint import Endpoint
from contractforge_runner.sources.http.guard import AddressGuard
from contractforge_runner.sources.rest.pagination import Pages
from http_server import Answer, http_server

KEY, PLACEHOLDER = 'planted "key"&1', "{{ secret:api/key }}"
CURSOR = {"pagination": {"type": "cursor", "next_cursor_path": "$.meta.next"}, "response": {"records_path": "data"}}


@pytest.fixture
def ids(lake):
    def read(server, **fields):
        source = {"type": "rest_api", "url": f"{server.url}/items", **fields}
        plan = lake.plan({"source": source}, extensions={"aws": {"http": {"allow_hosts": ["127.0.0.1"]}}})["source"]
        host, settings = lake.host({"api": KEY}), plan["endpoint"]
        with closing(Client(settings, AddressGuard(settings["allowHosts"]))) as client:
            pages = Pages(plan, Endpoint(settings, host, Secrets(host), client))
            return [record.get("id", record) for page in pages for record in page.records]

    return read


def records(*numbers):
    return [{"id": number} for number in numbers]


def three_cursor_pages(asked):
    number, following = {None: (1, "b/2"), "b/2": (2, 3), "3": (3, None)}[asked.params.get("cursor")]
    return {"data": records(number), "meta": {"next": following}}


def two_numbered_pages(asked):
    return {"1": records(1, 2), "2": records(3, 4)}.get(asked.params["page"], [])


def test_a_cursor_is_followed_to_the_end(ids):
    with http_server(three_cursor_pages) as server:
        assert ids(server, **CURSOR) == [1, 2, 3]


def test_a_cursor_that_is_an_address_is_followed_as_a_link_is(ids):
    def pages(asked):
        following = {None: f"{server.url}/items?page=2", "2": "/items?page=3", "3": f"{other.url}/last"}
        return {"data": records(len(server.asked)), "meta": {"next": following[asked.params.get("page")]}}

    with http_server(lambda _: {"data": records(4)}) as other, http_server(pages) as server:
        assert ids(server, auth={"type": "bearer_token", "token": PLACEHOLDER}, **CURSOR) == [1, 2, 3, 4]
    assert [bool(asked.headers["Authorization"]) for asked in server.asked + other.asked] == [True, True, True, False]


@pytest.mark.parametrize("cap", [50, 2])
def test_numbered_pages_stop_at_the_first_empty_one(ids, cap):
    with http_server(two_numbered_pages) as server:
        assert ids(server, pagination={"type": "page", "max_pages": cap}) == [1, 2, 3, 4]
    assert len(server.asked) == 3


def test_an_offset_moves_by_what_came_when_the_server_caps_the_page_size(ids):
    with http_server(lambda asked: records(*range(5)[int(asked.params["offset"]) :][:2])) as server:
        assert ids(server, pagination={"type": "offset"}) == [0, 1, 2, 3, 4]
    assert server.asked[0].params == {"limit": "100", "offset": "0"}


def test_a_404_ends_the_pages_only_after_a_page_that_looked_like_the_last(ids):
    pages = {"1": records(1, 2), "2": records(3)}
    with http_server(lambda asked: pages.get(asked.params["page"], Answer(status=404))) as server:
        assert ids(server, pagination={"type": "page"}) == [1, 2, 3]
        del pages["2"]
        with pytest.raises(SourceError, match="404"):
            ids(server, pagination={"type": "page"})


@pytest.mark.parametrize(
    ("answer", "fields", "message"),
    [
        (three_cursor_pages, {**CURSOR, "limits": {"max_pages": 2}}, "more pages than the 2"),
        (two_numbered_pages, {"pagination": {"type": "page", "max_pages": 1}}, "more pages than the 1"),
        (three_cursor_pages, {**CURSOR, "limits": {"max_total_bytes": 60}}, "max_total_bytes"),
        (three_cursor_pages, {**CURSOR, "limits": {"max_page_bytes": 20}}, "max_page_bytes"),
        (three_cursor_pages, {"response": {"records_path": "dta"}}, "records_path 'dta', but has 'data'"),
        (three_cursor_pages, {**CURSOR, "pagination": {"type": "cursor", "next_cursor_path": "next"}}, "'meta.next'"),
        (lambda _: {"data": records(1), "meta": {"next": "same"}}, CURSOR, "leads back"),
        (lambda _: records(1), {"pagination": {"type": "page"}}, "ignores 'page'"),
        (lambda _: {"error": "slow down"}, CURSOR, "but has 'error'"),
        (lambda _: "<html>", {}, "Page 1 of .* is not JSON"),
        (lambda _: b'["caf\xe9"]', {}, "is not utf-8 text"),
    ],
)
def test_what_would_lose_or_repeat_records_fails(ids, answer, fields, message):
    with http_server(answer) as server, pytest.raises(SourceError, match=message):
        ids(server, **fields)


@pytest.mark.parametrize(
    ("body", "expected"),
    [({"data": {"id": 1}}, [1]), ({"data": [7]}, [{"value": 7}]), ({"data": None}, []), ({"total": 0}, []), ("", [])],
)
def test_the_shape_at_records_path_decides_the_rows(ids, body, expected):
    with http_server(lambda _: body) as server:
        assert ids(server, response={"records_path": "data"}) == expected


def test_links_carry_credentials_to_the_first_origin_only(ids):
    def first_pages(asked):
        following = f"{other.url}/last" if asked.path == "/second" else "/second?a=1,2"
        return Answer(records(1), headers={"Link": f'</items>; rel="first", <{following}>; title="n"; rel="next"'})

    with http_server(lambda _: records(2)) as other, http_server(first_pages) as server:
        request = {"params": {"key": PLACEHOLDER}, "headers": {"X-Session": PLACEHOLDER, "Accept": "text/json"}}
        auth = {"type": "basic", "username": "ana", "password": PLACEHOLDER}
        assert ids(server, pagination={"type": "link_header"}, request=request, auth=auth) == [1, 1, 2]

    second, [last] = server.asked[1], other.asked
    assert second.params == {"a": "1,2", "key": KEY}
    assert second.headers["Authorization"] == f"Basic {b64encode(f'ana:{KEY}'.encode()).decode()}"
    assert (last.params, last.headers["Authorization"], last.headers["X-Session"]) == ({}, None, None)
    assert last.headers["Accept"] == "text/json"


@pytest.mark.parametrize(
    ("auth", "header", "value"),
    [
        ({"type": "bearer_token", "token": PLACEHOLDER}, "Authorization", f"Bearer {KEY}"),
        ({"type": "api_key", "value": PLACEHOLDER}, "X-Api-Key", KEY),
        ({"type": "none"}, "Content-Type", "application/json"),
    ],
)
def test_a_post_carries_its_sign_in_and_its_json(ids, auth, header, value):
    with http_server(lambda _: []) as server:
        ids(server, auth=auth, request={"method": "POST", "json": {"key": PLACEHOLDER, "n": 9007199254740993}})
    [asked] = server.asked
    assert (asked.method, asked.headers[header]) == ("POST", value)
    assert json.loads(asked.body) == {"key": KEY, "n": 9007199254740993}


def test_an_oauth_token_is_renewed_when_it_expires_between_pages(ids):
    tokens = iter(["first", "second"])

    def api(asked):
        if asked.path == "/token":
            return {"access_token": next(tokens)}
        valid = "Bearer second" if asked.params.get("cursor") == "3" else "Bearer first"
        return three_cursor_pages(asked) if asked.headers["Authorization"] == valid else Answer(status=401)

    with http_server(api) as server:
        client = {"client_id": "app", "client_secret": PLACEHOLDER}
        auth = {"type": "oauth_client_credentials", "token_url": f"{server.url}/token", "scopes": ["a", "b"], **client}
        assert ids(server, auth=auth, **CURSOR) == [1, 2, 3]
    form = dict(parse_qsl(server.asked[0].body.decode()))
    assert form == {"grant_type": "client_credentials", "client_id": "app", "client_secret": KEY, "scope": "a b"}
