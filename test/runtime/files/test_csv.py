import bz2
import csv as reference
import gzip
import io
import random
from datetime import date
from decimal import Decimal

import pytest
from file_reading import csv, read, source

from contractforge_runner.errors import SourceError
from contractforge_runner.sources.files import csv_parser

CLEAN = 'id,name\n1,"say ""hi"", ok"\n2,Zoë\n'
ROWS = [("1", 'say "hi", ok'), ("2", "Zoë")]
PAST_THE_HEAD = "id,name\n" + "1,a name of some length\n" * 1000


@pytest.fixture(params=["whole", "large", "streamed"])
def any_size(request, monkeypatch):
    """The size of a file decides how it is cut into records."""
    if request.param != "whole":
        monkeypatch.setattr(csv_parser, "SMALL_BYTES", 0)
    if request.param == "streamed":
        monkeypatch.setattr(csv_parser, "WHOLE_BYTES", 0)


def test_files_as_people_save_them_read_like_the_clean_one(lake):
    variants = {
        "mark.csv": "\ufeff" + CLEAN,
        "crlf.csv": CLEAN.replace("\n", "\r\n"),
        "cr.csv": CLEAN.replace("\n", "\r"),
        "mixed endings [1].csv": CLEAN.replace("ë\n", "ë\r\n"),
        "blank.csv": "\n" + CLEAN.replace("\n", "\n\n,\n  \n"),
        "header.csv": CLEAN.replace("id,name", '" ID", Name '),
        "padded.csv": 'id, name\n1, "say ""hi"", ok"\n2, Zoë\n',
        "trailing.csv": CLEAN.replace("\n", ",,\n"),
        "reordered.csv": 'name,id\n"say ""hi"", ok",1\nZoë,2',
        "utf16.csv": CLEAN.encode("utf-16"),
        "ended.csv": 'id,name\n1,"say ""hi"", ok",\n2,Zoë,\n',
        "header ended.csv": CLEAN.replace("name", "name,"),
        "semicolons.csv": 'id;name\n1;"say ""hi"", ok"\n2;Zoë\n',
        "titled.csv": 'Stock, May\n\nid\tname\n1\t"say ""hi"", ok"\n2\tZoë\n',
        "spreadsheet.csv": "Stock,\n" + CLEAN,
        "zipped.csv.gz": gzip.compress(CLEAN.encode()),
    }
    for name, content in variants.items():
        lake.write(f"in/{name}", content)
    derive = {"file": "substring_index(input_file_name(), '/', -1)"}
    found = read(lake, csv(), select_columns=["id", "name"], transform={"derive": derive})
    names = [name.replace(" [1]", "%20%5B1%5D").replace(" ", "%20") for name in variants]
    assert sorted(found.rows) == sorted((*row, name) for row in ROWS for name in names)
    assert (list(found.types), found.faults) == (["id", "name", "file"], [])


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("alphabet", ['ab ,"\\#é', 'ab ,"\\\n'])
def test_whatever_an_rfc_4180_writer_writes_is_read_back(lake, alphabet):
    draw = random.Random(7)
    rows = [(str(n), *("".join(draw.choices(alphabet, k=draw.randint(1, 6))) for _ in "xy")) for n in range(300)]
    text = io.StringIO()
    reference.writer(text).writerows([("n", "x", "y"), *rows])
    lake.write("in/a.csv", text.getvalue())
    found = read(lake, csv())
    assert (sorted(found.rows), found.faults) == (sorted(rows), [])


def test_malformed_records_are_quarantined_with_their_text_and_swallow_no_others(lake):
    malformed = ['2,"never closed', "4", "5,too,many", '6,"closed" early']
    lake.write("in/a.csv", "\n".join(["id,name", "1,a", malformed[0], '3,5" pipe', *malformed[1:], '7,"two\r\nlines"']))
    found = read(lake, csv())
    assert found.rows == [("1", "a"), ("3", '5" pipe'), ("7", "two\r\nlines")]
    assert found.malformed == malformed
    with pytest.raises(SourceError, match=r"s3://landing/in/a.csv holds a record that .*FAILFAST"):
        read(lake, csv(mode="FAILFAST"))


@pytest.mark.parametrize("extra", ["", ",\nid,name\n"], ids=["plain", "with rows that are no data"])
def test_a_large_file_is_checked_like_a_small_one(lake, monkeypatch, extra):
    monkeypatch.setattr(csv_parser, "SMALL_BYTES", 0)
    lake.write("in/a.csv", f"\ufeff{CLEAN}\n{extra}3,too,many\r\n")
    found = read(lake, csv(), select_columns=["name"])
    assert (sorted(found.rows), found.malformed) == (sorted(row[1:] for row in ROWS), ["3,too,many"])
    lake.write("in/a.csv", PAST_THE_HEAD.encode() + b"2,\xe9\n")
    with pytest.raises(SourceError, match=r"a.csv .*not UTF-8"):
        read(lake, csv())


def test_a_streamed_file_with_an_unclosed_quote_is_refused(lake, monkeypatch):
    monkeypatch.setattr(csv_parser, "SMALL_BYTES", 0)
    monkeypatch.setattr(csv_parser, "WHOLE_BYTES", 0)
    lake.write("in/a.csv", 'id,name\n1,"open\n2,b\n')
    with pytest.raises(SourceError, match=r"a.csv.*never closed"):
        read(lake, csv())
    found = read(lake, csv(multiLine=False))
    assert (found.rows, found.malformed) == ([("2", "b")], ['1,"open'])


@pytest.mark.parametrize(
    ("content", "complaint", "options"),
    [
        ("id;name\n1;a,b\n", 'semicolons.*options.sep to ";"', {"delimiter": ";"}),
        ("id\tname\n1\ta,b\n", "tabs.*options.sep", {"sep": "\\t"}),
        ('Orders\n\nid,name\n1,"a,b"\n', "title.*options.skipRows", {"skipRows": 2}),
        ('Orders,\nid,name\n1,"a,b"\n', "title.*options.skipRows", {"skipRows": 1}),
        ("Orders\nid;name\n1;a,b\n", "title.*semicolons.*skipRows", {"skipRows": 1, "sep": ";"}),
        ("Orders, May\n\nid\tname\n1\ta,b\n", "title.*tabs.*skipRows", {"skipRows": 2, "sep": "\\t"}),
        ('id,name\n1,"a,b"\n'.encode("utf-16-le"), "UTF-16.*options.encoding", {"encoding": "utf-16le"}),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_option_that_reads_it(lake, content, complaint, options):
    lake.write("in/a.csv", content)
    with pytest.raises(SourceError, match=f"s3://landing/in/a.csv.*{complaint}"):
        read(lake, csv())
    assert read(lake, csv(**options)).rows == [("1", "a,b")]


def test_a_single_column_that_the_contract_names_may_hold_any_separator(lake):
    lake.write("in/a.csv", "Tags\na;b\nc;d\n")
    lake.run({"source": csv(), "quality_rules": {"required_columns": ["tags"]}})
    assert lake.values("tags") == [("a;b",), ("c;d",)]


def test_bad_bytes_name_the_file_wherever_they_are(lake):
    lake.write("in/good.csv", "id,name\n3,\ufffd\n")
    for start in ("id,name\n", PAST_THE_HEAD):
        lake.write("in/old export.csv", f"{start}2,Zoë\n".encode("latin-1"))
        with pytest.raises(SourceError, match=r"^s3://landing/in/old export.csv .*not UTF-8.*options.encoding"):
            read(lake, csv())
    assert ("2", "Zoë") in read(lake, csv("in/old*", encoding="latin-1")).rows
    assert read(lake, csv("in/good.csv")).rows == [("3", "\ufffd")]


def test_inference_changes_no_value(lake):
    columns = {
        "small": ("int", "1", "-20"),
        "large": ("bigint", "1", "9007199254740993"),
        "huge": ("decimal(38,0)", "1", "12345678901234567890123"),
        "real": ("double", "1", "-0.25"),
        "lossy": ("string", "0.5", "9007199254740993"),
        "precise": ("string", "0.5", "0.1234567890123456789"),
        "zip": ("string", "10115", "01067"),
        "phone": ("string", "1", "+4930123"),
        "code": ("string", "1", "12E3"),
        "flag": ("boolean", "true", "FALSE"),
        "day": ("date", "2026-01-31", ""),
        "no_day": ("string", "2026-01-31", "2026-02-30"),
        "moment": ("timestamp", "2026-01-31", "2026-01-31T10:00:00Z"),
        "no_moment": ("string", "2026-01-31 10:00", "2026-01-31 25:00"),
        "nothing": ("string", "", ""),
    }
    _, *rows = zip(*columns.values(), strict=True)
    lake.write("in/a.csv", "\n".join(map(",".join, [columns, *rows])))
    assert read(lake, csv(inferSchema=True)).types == {name: kind for name, (kind, *_) in columns.items()}


def test_inference_follows_the_declared_date_formats(lake):
    lake.write("in/a.csv", "day,moment,iso\n31/01/2026,31/01/2026,2026-01-31\n01/02/2026,01/02/2026 10h30,2026-02-01\n")
    found = read(lake, csv(inferSchema=True, dateFormat="dd/MM/yyyy", timestampFormat="dd/MM/yyyy HH'h'mm"))
    assert found.types == {"day": "date", "moment": "timestamp", "iso": "string"}
    assert [(day, moment is None) for day, moment, _ in found.rows] == [
        (date(2026, 1, 31), False),
        (date(2026, 2, 1), False),
    ]


def test_a_long_header_and_a_long_value_are_read(lake):
    names, value = [f"{index:0100}" for index in range(200)], 'a "line",\n' * 50_000
    text = io.StringIO()
    reference.writer(text).writerows([names, [value, *names[1:]]])
    lake.write("in/a.csv.bz2", bz2.compress(text.getvalue().encode()))
    assert read(lake, csv()).rows == [(value, *names[1:])]


def test_the_tables_types_beat_inference_where_the_values_fit(lake):
    lake.write("in/a.csv", "CODE,price,rate,gap,n,old\n7,2,1.255,,x,5\n")
    target = "code string, price decimal(9,2), rate decimal(9,2), gap date, n int, new bigint"
    found = read(lake, csv(inferSchema=True), target=target, column_mapping={"old": "new"})
    assert list(found.types.values()) == ["string", "decimal(9,2)", "double", "date", "string", "bigint"]
    assert found.rows == [("7", Decimal("2.00"), 1.255, None, "x", 5)]


def test_declared_types_are_read_from_the_text_and_misfits_are_quarantined(lake):
    lake.write("in/a.csv", "extra;day;amount;id\nx;31/01/2026;5,2;1.50\n")
    declared = csv(sep=";", inferSchema=True, read={"schema": "id STRING, amount DECIMAL(5,2), day DATE"})
    assert sorted(fault["column"] for fault in read(lake, declared).faults) == ["amount", "day"]
    formats = {"amount": {"decimal_separator": ","}, "day": {"date": "dd/MM/yyyy"}}
    found = read(lake, declared, extensions={"aws": {"formats": formats}})
    assert found.rows == [("1.50", Decimal("5.20"), date(2026, 1, 31))]


def test_without_a_header_the_schema_names_the_columns(lake):
    lake.write("in/a.csv", "# a comment's \"quote\n1,'it\\'s, ok'\n2,NA\n")
    dialect = {"header": False, "quote": "'", "escape": "\\", "comment": "#", "nullValue": "NA"}
    found = read(lake, csv(read={"schema": "`the id` INT, `a.b` STRING"}, **dialect))
    assert (found.types, found.rows) == ({"the id": "int", "a.b": "string"}, [(1, "it's, ok"), (2, None)])


def test_a_column_that_one_file_lacks_follows_the_schema_policy(lake):
    lake.write("in/a.csv", "id,name\n1,a\n")
    lake.write("in/b.csv", "id\n2\n")
    assert read(lake, csv(), schema_policy="additive_only").rows == [("1", "a"), ("2", None)]
    with pytest.raises(SourceError, match=r"b.csv has no column 'name'.*additive_only"):
        read(lake, csv(), schema_policy="additive_only", target="id string, name string")
    with pytest.raises(SourceError, match=r"b.csv has no column 'name'.*can't do without"):
        read(lake, csv(), quality_rules={"required_columns": ["id", "name"]})
    assert read(lake, csv(read={"schema": "op STRING, id INT"})).rows == [(None, 1), (None, 2)]
    assert read(lake, {**csv("in/b.csv"), "schema_hints": "op INT"}).rows == [("2", None)]


@pytest.mark.parametrize(
    ("kind", "content"), [(csv(), "Order Id,n\n1,2\n"), (source("json"), '{"Order Id": 1, "n": 2}')]
)
def test_a_declared_column_that_a_file_spells_another_way_is_not_taken_for_absent(lake, kind, content):
    lake.write("in/a", content)
    declared = {**kind, "read": {"schema": "order_id INT, n INT"}}
    with pytest.raises(SourceError, match=r"in/a has no column 'order_id', but has 'Order Id'.*column_mapping"):
        read(lake, declared)
    assert read(lake, declared, column_mapping={"Order Id": "order_id"}).rows == [(1, 2)]


def test_a_stated_separator_or_number_of_lines_wins(lake):
    lake.write("in/a.csv", "Stock\nid;n\n1;5\n")
    typed = {"transform": {"cast": {"id": "INT", "n": "INT"}}}
    assert read(lake, csv(), **typed).rows == read(lake, csv(), target="id int, n int", **typed).rows == [(1, 5)]
    for stated in ({"sep": ","}, {"skipRows": 0}):
        with pytest.raises(SourceError, match=r"a.csv.*title"):
            read(lake, csv(**stated), **typed)


@pytest.mark.parametrize(
    ("content", "contract"),
    [
        ("2,b@example.com\n3,c@example.com\n", {"target": "id string, email string"}),
        ("2,b@example.com\nid,email\n3,c\n", {"target": "id string, email string"}),
        ("2,b@example.com\n3,c@example.com\n", {"quality_rules": {"not_null": ["email"]}}),
        ("b@example.com,b@example.com\n", {}),
    ],
    ids=["later file", "header further down", "first file", "equal values"],
)
def test_a_first_row_is_neither_taken_for_a_header_nor_quoted(lake, content, contract):
    lake.write("in/b.csv", content)
    with pytest.raises(SourceError, match=r"in/b.csv") as refusal:
        read(lake, csv(), **contract)
    assert "example.com" not in str(refusal.value)
    named = csv(header=False, read={"schema": "id STRING, email STRING"})
    assert "b@example.com" in [email for _, email in read(lake, named, **contract).rows]


def test_a_stray_separator_is_not_taken_for_one_that_ends_each_line(lake):
    lake.write("in/a.csv", "id,name,note\n1,Smith, John,\n2,Lee, Ann,\n3,Ng,ok\n")
    found = read(lake, csv())
    assert (found.rows, len(found.malformed)) == ([("3", "Ng", "ok")], 2)


def test_a_value_is_not_cut_short_at_a_noncharacter(lake):
    lake.write("in/a.csv", "id,note\n1,cut\uffffshort\n2,whole\n")
    found = read(lake, csv())
    assert (found.rows, len(found.malformed)) == ([("2", "whole")], 1)


def test_a_secret_in_a_files_name_is_not_in_a_records_fault(lake):
    lake.write("in/tenant-7.csv", "id\n1\n2,surplus\n3\n")
    for path in ("in/{{ secret:tenants/name }}.csv", "{{ secret:tenants/folder }}/"):
        secrets = {"tenants": '{"name": "tenant-7", "folder": "in"}'}
        options = {"nullValue": "{{ secret:tenants/name }}"}
        (fault,) = read(lake, csv(path, **options), secrets=secrets).faults
        assert "tenant-7" not in fault["reason"]
        assert ".csv doesn't have 1 fields" in fault["reason"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("id,ID\n1,2\n", "columns 1 and 2 the same name"),
        ("Notes on this folder\n", "no column in common"),
        (gzip.compress(gzip.compress(CLEAN.encode())), "compressed twice"),
    ],
    ids=["repeated column", "stray file", "nested gzip"],
)
def test_a_file_that_cannot_belong_is_named(lake, content, complaint):
    lake.write("in/a.csv", CLEAN)
    lake.write("in/b.csv", content)
    with pytest.raises(SourceError, match=f"in/b.csv.*{complaint}"):
        read(lake, csv())
