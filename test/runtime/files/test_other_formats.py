from datetime import date
from decimal import Decimal

import pytest
from file_reading import batches, read, save, source

from contractforge_runner.errors import SourceError


@pytest.mark.parametrize("format_name", ["parquet", "orc", "avro"])
def test_no_files_columns_are_lost(lake, format_name):
    save(lake, format_name, "SELECT 1 AS id, 'x' AS a")
    save(lake, format_name, "SELECT 2 AS id, 'y' AS b")
    found = read(lake, source("s3", format=format_name), select_columns=["id", "a", "b"])
    assert found.rows == [(1, "x", None), (2, None, "y")]


def test_parquet_dates_before_the_gregorian_calendar_load_unchanged(lake):
    # A Parquet file as a writer other than Spark leaves it: without Spark's note on which calendar it used.
    lake.spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
    save(lake, "parquet", "SELECT DATE '0001-01-01' AS day")
    folder = lake.folder / "landing" / "in"
    (file,) = folder.glob("*.parquet")
    lake.write("other/a.parquet", file.read_bytes().replace(b"org.apache.spark.version", b"org.example.tool.version"))
    assert read(lake, source("parquet", "other")).rows == [(date(1, 1, 1),)]


def test_a_damaged_file_is_named(lake):
    lake.write("in/half done.parquet", "not the footer of a Parquet file")
    with pytest.raises(SourceError, match=r"^s3://landing/in/half done.parquet can't be read as parquet"):
        read(lake, source("parquet"))


def test_text_gives_a_row_for_each_line(lake):
    lake.write("in/a.txt", '\ufeffone\r\n\r\ntwo, "2\n')
    found = read(lake, source("text"))
    assert (found.types, found.rows) == ({"value": "string"}, [("",), ("one",), ('two, "2',)])


def test_xml_keeps_leading_zeros_and_quarantines_broken_records(lake):
    lake.write("in/a, b.xml", '<all><r zip="01067"><n>1</n></r><r zip="10115"><n>2</n></r></all>')
    lake.write("in/c.xml", "<all><r><n>3</m></r></all>")
    found = read(lake, source("xml", options={"rowTag": "r"}))
    assert (found.types, found.rows) == ({"_zip": "string", "n": "int"}, [("01067", 1), ("10115", 2)])
    assert len(found.malformed) == 1
    with pytest.raises(SourceError, match=r"no <row> record.*rowTag"):
        read(lake, source("xml", options={"rowTag": "row"}))
    lake.write("in/c.xml", b"<all><r><n>\xe9</n></r></all>")
    with pytest.raises(SourceError, match=r"c.xml .*not UTF-8"):
        read(lake, source("xml", options={"rowTag": "r"}))


def test_xml_elements_match_in_any_case_and_one_that_a_batch_lacks_is_null(lake):
    xml = source("xml", options={"rowTag": "r"})
    lake.write(
        "in/a.xml",
        "<all><r><id>1</id><u><Zip>01</Zip></u><t>a</t><t>b</t></r><r><ID>2</ID><u><zip>02</zip></u></r></all>",
    )
    first = read(lake, xml)
    assert first.rows == [(1, ["a", "b"], {"zip": "01"}), (2, None, {"zip": "02"})]
    lake.write("in/a.xml", "<all><r><id>3</id><t>c</t></r></all>")
    target = "id int, t array<string>, u struct<zip:string>"
    assert read(lake, xml, after=first, target=target).rows == [(3, ["c"], None)]


def test_declared_xml_values_are_converted_at_every_depth(lake):
    lake.write("in/a.xml", "<all><r><U><N>1.5</N></U><t>7</t></r><r><U><N>1,5</N></U></r></all>")
    schema = "u STRUCT<n: DECIMAL(3,1)>, t ARRAY<INT>, gone DATE"
    found = read(lake, source("xml", options={"rowTag": "r"}, read={"schema": schema}))
    assert (found.rows, [fault["rule"] for fault in found.faults]) == ([({"n": Decimal("1.5")}, [7], None)], ["u_cast"])


def test_a_pass_through_source_gives_spark_its_format_path_and_options(lake):
    lake.write("in/a.txt", "one|two")
    plan = lake.plan({"source": source("delta", options={"lineSep": "{{ secret:ending }}"})})
    # Delta's library isn't installed, so a built-in format stands in for it.
    plan["source"]["format"] = "text"
    (batch,) = batches(lake, plan, secrets={"ending": "|"})
    assert [row.value for row in batch.rows.collect()] == ["one", "two"]


def test_a_table_is_read_whole(lake):
    lake.load("id", "(1), (2)", target={"table": "first"})
    plan = lake.plan({"source": {"type": "table", "table": lake.name("first")}})
    (batch,) = batches(lake, plan)
    assert sorted(row.id for row in batch.rows.collect()) == [1, 2]
