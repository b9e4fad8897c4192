"""Parquet, ORC and Avro: each file has its own types."""

from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from file_reading import read, save, source

from contractforge_runner.engine.session_settings import configured
from contractforge_runner.errors import SourceError

WRITTEN = Path(__file__).parent / "written"
FORMATS = ["parquet", "orc", "avro"]

pytestmark = pytest.mark.every_engine


def deliver(lake, *names):
    for name in names:
        lake.write(f"in/{name}", (WRITTEN / name).read_bytes())


@pytest.mark.parametrize("format_name", FORMATS)
def test_types_that_differ_between_files_become_one_that_holds_them_all(lake, format_name):
    save(lake, format_name, "SELECT 1 AS id, 1.5 AS d, array(named_struct('a', 1, 'b', 'x')) AS s")
    save(lake, format_name, "SELECT array(named_struct('B', 'y', 'A', 5000000000)) AS S, 10.25 AS d, 5000000000 AS id")
    found = read(lake, source(format_name), select_columns=["id", "d", "s"])
    assert list(found.types.values()) == ["bigint", "decimal(4,2)", "array<struct<a:bigint,b:string>>"]
    assert found.rows == [
        (1, Decimal("1.5"), [{"a": 1, "b": "x"}]),
        (5000000000, Decimal("10.25"), [{"a": 5000000000, "b": "y"}]),
    ]


@pytest.mark.parametrize("format_name", FORMATS)
def test_types_that_no_one_holds_are_refused_until_one_is_declared(lake, format_name):
    save(lake, format_name, "SELECT 9007199254740993 AS n", "a")
    save(lake, format_name, "SELECT 1.5D AS n", "b")
    with pytest.raises(SourceError, match=r"'n' is bigint in s3://landing/in/a and double in .*/b.*schema_hints"):
        read(lake, source(format_name))
    found = read(lake, source(format_name, schema_hints="n DECIMAL(20,1)"))
    assert found.rows == [(Decimal("1.5"),), (Decimal("9007199254740993"),)]
    found = read(lake, source(format_name), transform={"cast": {"n": "DOUBLE"}})
    assert (found.rows, len(found.faults)) == ([(1.5,)], 1)


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        ("2L AS id, named_struct('a', 1, 'b', 2) AS s", "b has no column 'note'"),
        ("2L AS id, 'y' AS note, named_struct('a', 1) AS s", r"b has no column 's\.b'"),
        ("2 AS id, 'y' AS note, named_struct('a', 1, 'b', 2) AS s", "'id' is bigint in .* and int in .*/b"),
    ],
    ids=["column", "field", "type"],
)
def test_strict_holds_for_each_file(lake, other, complaint):
    save(lake, "parquet", "SELECT 1L AS id, 'x' AS note, named_struct('a', 1, 'b', 2) AS s", "a")
    save(lake, "parquet", f"SELECT {other}", "b")
    target = "id bigint, note string, s struct<a:int,b:int>"
    with pytest.raises(SourceError, match=complaint):
        read(lake, source("parquet"), target=target, schema_policy="strict")
    assert len(read(lake, source("parquet"), target=target, schema_policy="permissive").rows) == 2


def test_nanoseconds_are_cut_to_microseconds(lake):
    deliver(lake, "nanoseconds.parquet")
    ((_, ts, local, (entry,)),) = read(lake, source("parquet")).rows
    assert ts.astimezone(UTC) == datetime(2026, 1, 1, microsecond=123456, tzinfo=UTC)
    assert local == datetime(1969, 12, 31, 23, 59, 59, 999999)
    assert (entry["n"], entry["ts"].astimezone(UTC)) == (7, datetime(1970, 1, 1, microsecond=1, tzinfo=UTC))


def test_uuids_and_times_of_day_become_text(lake):
    deliver(lake, "uuid-and-time.parquet")
    uuid = "123e4567-e89b-12d3-a456-426614174000"
    assert read(lake, source("parquet")).rows == [(1, uuid, "09:30:00", "23:59:59.00012", "00:00:00.000000001")]
    assert read(lake, source("parquet", read={"schema": "id BIGINT"})).rows == [(1,)]


def test_a_column_without_a_type_takes_that_of_other_files(lake):
    deliver(lake, "untyped-null.parquet")
    assert read(lake, source("parquet")).types == {"id": "bigint"}
    assert read(lake, source("parquet"), target="id bigint, note date").types == {"id": "bigint", "note": "date"}
    save(lake, "parquet", "SELECT 2L AS id, 'x' AS note")
    assert read(lake, source("parquet")).rows == [(1, None), (2, "x")]


def test_floats_split_into_byte_streams_are_read(lake):
    lake.write("in/day=1/a.parquet", (WRITTEN / "byte-stream-split.parquet").read_bytes())
    assert read(lake, source("parquet")).rows == [(1, 0.1, "1")]


def test_decimals_in_byte_arrays_are_read(lake):
    deliver(lake, "byte-array-decimal.parquet")
    found = read(lake, source("parquet"))
    assert (found.types["price"], found.rows) == ("decimal(9,2)", [(1, Decimal("12.34"))])


@pytest.mark.parametrize(
    ("name", "complaint"), [("float16.parquet", "'half' .* 16-bit float"), ("union.orc", "'either' .* union")]
)
def test_a_type_that_spark_cannot_read_is_named_with_its_file(lake, name, complaint):
    format_name = name.partition(".")[2]
    deliver(lake, name)
    save(lake, format_name, "SELECT 2L AS id", "good")
    with pytest.raises(SourceError, match=complaint) as refusal:
        read(lake, source(format_name))
    assert f"s3://landing/in/{name}" in str(refusal.value)
    assert read(lake, source(format_name, options={"pathGlobFilter": "good"})).rows == [(2,)]


def test_a_file_whose_columns_do_not_fit_is_named(lake):
    save(lake, "parquet", "SELECT 1 AS other", "a")
    with pytest.raises(SourceError, match=r"in/a has no column in common with source\.read\.schema"):
        read(lake, source("parquet", read={"schema": "id INT"}))
    assert read(lake, source("parquet", read={"schema": "id INT"}), column_mapping={"other": "id"}).rows == [(1,)]
    with configured(lake.spark, {"spark.sql.caseSensitive": "true"}):
        save(lake, "parquet", "SELECT 1 AS id, 2 AS ID", "a")
    with pytest.raises(SourceError, match="in/a has the columns 'id' and 'ID'"):
        read(lake, source("parquet"))
