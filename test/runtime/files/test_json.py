import bz2
import gzip
import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from file_reading import batches, read, source

from contractforge_runner.errors import PreparationError, SourceError
from contractforge_runner.sources.files import text

RECORDS = [{"id": 1, "name": "Zoë"}, {"id": 2, "name": "}{"}]


def test_lines_arrays_and_documents_are_told_apart(lake):
    lines = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)
    variants = [
        "\ufeff" + lines,
        lines.encode("utf-16"),
        lines.replace('"id"', '"ID"'),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        gzip.compress("".join(map(json.dumps, RECORDS)).encode()),
        *(json.dumps(record, indent=1) for record in RECORDS),
    ]
    for index, content in enumerate(variants):
        lake.write(f"in/{index}.json", content)
    found = read(lake, source("json"))
    assert (found.types, found.faults) == ({"id": "bigint", "name": "string"}, [])
    assert found.rows == [(1, "Zoë")] * 9 + [(2, "}{")] * 9


def test_malformed_lines_are_quarantined_with_their_text(lake):
    malformed = ['{"id": 1, "cut', "null", "7", '{"id": 3} 4', '{"id": 5, "ID": 6}']
    lake.write("in/a.json", "\n".join([*malformed, '{"id": 2}']))
    found = read(lake, source("json"))
    assert (found.rows, found.malformed) == ([(2,)], sorted(malformed))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('[\n{"id": 1},\n{"id"', "not well-formed"),
        ('{\n"id": 1\n}\n{\n"id": 2\n', "not well-formed"),
        ("id,name\n1,a\n", "no JSON object"),
        (b'{"id": "1"}\n' * 2000 + b'{"id": "\xe9"}', "not UTF-8"),
    ],
    ids=["cut off", "second document cut off", "csv", "latin-1"],
)
def test_an_unreadable_file_is_named(lake, content, complaint):
    lake.write("in/a.json", content)
    with pytest.raises(SourceError, match=f"^s3://landing/in/a.json.*{complaint}"):
        read(lake, source("json"))


def test_declared_types_keep_digits_and_quarantine_misfits(lake):
    good = '{"Amount": 12345678901234567.89, "at": 1767225600, "tags": [1], "extra": 1}'
    lake.write("in/a.json", "\n".join([good, '{"amount": "5,2"}', '{"tags": ["x"]}']).replace("amount", "Amount"))
    found = read(lake, source("jsonl", read={"schema": "amount DECIMAL(30,2), at TIMESTAMP, tags ARRAY<INT>"}))
    ((amount, at, tags),) = found.rows
    assert (amount, at.astimezone(UTC), tags) == (
        Decimal("12345678901234567.89"),
        datetime(2026, 1, 1, tzinfo=UTC),
        [1],
    )
    assert sorted(fault["rule"] for fault in found.faults) == ["amount_cast", "tags_cast"]


def test_the_tables_types_beat_inference_where_the_values_fit(lake):
    lake.write("in/a.json", '{"code": 7, "gap": null, "n": "x", "place": {"lat": 1, "alt": null}, "tags": []}')
    target = {
        "code": "string",
        "gap": "bigint",
        "n": "bigint",
        "place": "struct<alt:bigint,lat:double,lon:double>",
        "tags": "array<bigint>",
    }
    found = read(lake, source("json"), target=", ".join(map(" ".join, target.items())))
    assert found.types == {**target, "n": "string"}
    assert found.rows == [("7", None, "x", {"alt": None, "lat": 1.0, "lon": None}, [])]


def test_an_empty_array_is_an_empty_source(lake):
    lake.write("in/a.json", "[ ]\n")
    (batch,) = batches(lake, lake.plan({"source": source("json")}))
    assert (batch.rows, batch.empty) == (None, True)


def lines(lake, *records, name="a.json"):
    lake.write(f"in/{name}", "\n".join(records))


@pytest.mark.parametrize("declared", [{}, {"schema": "email STRING, u STRUCT<ids: ARRAY<STRUCT<userid: STRING>>>"}])
def test_keys_match_in_any_case_at_every_depth_and_anywhere_in_a_file(lake, declared):
    usual = '{"email": "a", "u": {"ids": [{"userid": "p"}]}}'
    torn = ['{"eMail": "c", "EMAIL": "d"}', '{"u": {"ids": [{"userid": "r", "USERID": "s"}]}}']
    lines(lake, *[usual] * 500, '{"Email": "b", "U": {"IDS": [{"userId": "q"}]}}', *torn)
    found = read(lake, source("json", read=declared))
    assert found.rows == [("a", {"ids": [{"userid": "p"}]})] * 500 + [("b", {"ids": [{"userid": "q"}]})]
    assert len(found.faults) == len(torn)


def test_inference_rounds_no_integer(lake):
    big = 9007199254740993
    lines(
        lake,
        f'{{"id": {big}, "mixed": {big}, "deep": {{"ns": [2, {big}]}}, "real": 1, "vast": 1e400, "stored": {big}}}',
        '{"id": 1, "mixed": 1.5, "deep": {"ns": [0.5]}, "real": 0.5, "vast": 1.5}',
    )
    found = read(lake, source("json"), target="id bigint, stored double")
    assert list(found.types.values()) == ["struct<ns:array<string>>", "bigint", "string", "double", "bigint", "string"]
    assert found.rows == [
        ({"ns": ["0.5"]}, 1, "1.5", 0.5, None, "1.5"),
        ({"ns": ["2", str(big)]}, big, str(big), 1.0, big, "1e400"),
    ]


@pytest.mark.parametrize("typed", [{"read": {"schema": "n DECIMAL(9,3)"}}, {"schema_hints": "n DECIMAL(9,3)"}])
def test_declared_separators_apply_to_text_and_not_to_numbers(lake, typed):
    lines(lake, '{"n": 1.234}', '{"n": "1.234"}')
    formats = {"n": {"decimal_separator": ",", "group_separator": "."}}
    found = read(lake, source("json", **typed), extensions={"aws": {"formats": formats}})
    assert found.rows == [(Decimal("1.234"),), (Decimal("1234"),)]


def test_a_number_among_text_keeps_its_digits(lake):
    lines(lake, '{"v": "n/a", "x": 1.50}', '{"v": 12345678.90, "x": 1.50}')
    assert read(lake, source("json")).rows == [("12345678.90", 1.5), ("n/a", 1.5)]


@pytest.mark.parametrize("form", ["{}", "[{}]"], ids=["line", "array"])
def test_a_declared_field_keeps_its_digits_beside_inferred_ones(lake, form):
    lines(lake, form.format('{"raw": {"p": 1.10}, "x": 2.50, "o": {"n": 0.12345678901234567891, "y": 1e2}}'))
    columns = {"raw": {"cast": "STRING"}, "x": "x", "o.n": {"cast": "DECIMAL(21,20)"}, "o.y": "y"}
    ((raw, *numbers),) = read(lake, source("json"), shape={"columns": columns}).rows
    assert (raw.replace(" ", ""), numbers) == ('{"p":1.10}', [2.5, Decimal("0.12345678901234567891"), 100.0])


def test_a_null_or_an_empty_array_decides_no_type(lake):
    files = source("incremental_files", format="json")
    lines(
        lake,
        '{"id": 1, "addr": null, "tags": [], "o": {"a": 1, "b": null}, "blank": "", "t": ":null", "s": "\\":null"}',
    )
    lake.run({"source": files})
    lines(lake, '{"id": 2, "addr": {"zip": "1"}, "tags": [{"t": "x"}], "o": {"b": [5]}}', name="b.json")
    lake.run({"source": files})
    lines(lake, '{"id": 3, "addr": {}, "tags": [], "o": {"b": [null]}}', name="c.json")
    lake.run({"source": files})
    assert lake.values("id", "addr.zip", "to_json(tags)", "o.b", "blank", "s") == [
        (1, None, None, None, "", '":null'),
        (2, "1", '[{"t":"x"}]', [5], None, None),
        (3, None, "[]", [None], None, None),
    ]


def test_a_field_that_the_contract_reads_need_not_have_a_value_yet(lake):
    lines(lake, '{"id": 1, "addr": null, "o": {"a": 1, "b": null}, "n": null}')
    shape = {"columns": {"id": "id", "addr.zip": "zip", "o.b": "b", "n": {"cast": "DATE"}}}
    assert read(lake, source("json"), shape=shape).rows == [(1, None, None, None)]


def test_a_key_that_earlier_runs_saw_is_null_when_a_whole_batch_lacks_it(lake):
    contract = {
        "source": source("incremental_files", format="json"),
        "mode": "upsert",
        "merge_keys": ["id"],
        "schema_policy": "strict",
        "shape": {"columns": {"id": "id", "ctx.coupon": "coupon", "n": {"cast": "INT"}, "note": "note"}},
    }
    lines(lake, '{"id": 1, "ctx": {"coupon": "X", "ip": "a"}, "n": 5, "note": "x"}')
    lake.run(contract)
    lines(lake, '{"id": 1, "ctx": {"ip": "b"}}', name="b.json")
    lake.run(contract)
    assert lake.values("id", "coupon", "n", "note") == [(1, None, None, None)]


def test_only_a_schema_or_a_hint_declares_a_field(lake):
    lines(lake, '{"amount": 1}')
    assert read(lake, source("json", schema_hints="tax INT")).rows == [(1, None)]
    with pytest.raises(PreparationError, match="no column named 'amuont'"):
        read(lake, source("json"), transform={"cast": {"amuont": "INT"}})


def test_a_file_of_other_records_stops_the_run(lake):
    lines(lake, '{"id": 1}')
    lines(lake, '{"error": "denied"}', name="b.json")
    with pytest.raises(SourceError, match=r"b.json has no column in common.*pathGlobFilter"):
        read(lake, source("json"), target="id bigint")
    assert read(lake, source("json", options={"pathGlobFilter": "a.*"}), target="id bigint").rows == [(1,)]


def test_a_stated_compression_needs_no_ending(lake):
    lake.write("in/day=1/stream-1", bz2.compress(b'{"id": 1}{"id": 2, "cut'))
    with pytest.raises(SourceError, match=r"stream-1 is bzip2 data.*options.compression"):
        read(lake, source("json"))
    found = read(lake, source("json", options={"compression": "bzip2"}))
    assert (found.rows, "of stream-1 is" in found.faults[0]["reason"]) == ([(1, "1")], True)


@pytest.mark.parametrize("joined", ["[{}]".format, lambda records: records.replace(",", "")], ids=["array", "one line"])
def test_the_size_limit_counts_expanded_bytes(lake, monkeypatch, joined):
    monkeypatch.setattr(text, "MAX_DOCUMENT_BYTES", 1 << 20)
    records = ['{"id": "' + "a" * 1000 + '"}'] * 1100
    lake.write("in/a.json.gz", gzip.compress(joined(",".join(records)).encode()))
    with pytest.raises(SourceError, match=r"a.json.gz .* expands to over 1 MB.*one record on each line"):
        read(lake, source("json"))
    lake.write("in/a.json.gz", gzip.compress("\n".join(records).encode()))
    assert len(read(lake, source("json")).rows) == len(records)
