import os

import pytest
from file_reading import batches, csv, read, source

from contractforge_runner.errors import SourceError
from contractforge_runner.sources.files import source as file_source
from contractforge_runner.sources.files.listing import list_files, list_with_hadoop
from contractforge_runner.sources.reader import Batch

DATA = ["a.csv", "b.csv", "b.txt", "day=1/c.csv", "old/d.csv", "old/2025/e.csv"]
NOT_DATA = ["_SUCCESS", ".a.csv.crc", "_temporary/0/f.csv", "~$a.csv", "old_$folder$", "Thumbs.db", "c.csv.TMP"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (csv(), DATA[:4]),
        (csv(recursiveFileLookup=True), DATA),
        (csv("in/a.csv"), ["a.csv"]),
        (csv("in/*.csv"), ["a.csv", "b.csv"]),
        (csv("in/{a,b}.[!c]?t"), ["b.txt"]),
        (csv("in/o*/"), ["old/d.csv"]),
        (csv("in/**/[ae].csv"), ["a.csv", "old/2025/e.csv"]),
        (csv(pathGlobFilter="*.txt"), ["b.txt"]),
        (csv(modifiedAfter="1970-01-01T00:00:00", modifiedBefore="1970-01-01T00:00:02"), ["b.csv"]),
        (csv(read={"file_regex": r"^old/\d+/"}), ["old/2025/e.csv"]),
        (csv(read={"file_regex": "^[ad]", "file_regex_scope": "filename"}), ["a.csv", "old/d.csv"]),
        (source("incremental_files", format="text", discovery={"pattern": "[de].*"}), DATA[4:]),
    ],
)
def test_which_files_are_read(lake, monkeypatch, fields, expected):
    for second, name in enumerate(DATA + NOT_DATA):
        os.utime(lake.write(f"in/{name}", "id\n"), (second, second))
    lake.write("in/empty.csv", "")
    monkeypatch.setattr(file_source, "parse_files", lambda _, files, *__: Batch(None, metrics={"files": files}))
    (batch,) = batches(lake, lake.plan({"source": fields}))
    assert [file.name for file in batch.metrics["files"]] == [f"s3://landing/in/{name}" for name in expected]


def test_partition_folders_become_text_columns(lake):
    lake.write("in/month=01/city=S%2FP a+b/x.csv", "id\n1\n")
    lake.write("in/month=02/city=__HIVE_DEFAULT_PARTITION__/x.csv", "id\n2\n")
    assert read(lake, csv()).rows == [("1", "01", "S/P a+b"), ("2", "02", None)]


def test_many_small_files_share_a_few_tasks_and_each_row_knows_its_file(lake):
    for index in range(600):
        lake.write(f"in/{index}.csv", f"id\n{index}.csv\n")
    (batch,) = batches(lake, lake.plan({"source": csv()}))
    assert batch.rows.rdd.getNumPartitions() <= lake.spark.sparkContext.defaultParallelism
    assert batch.rows.where("id = substring_index(input_file_name(), '/', -1)").count() == 600


def test_a_path_without_data_files_is_an_empty_source(lake):
    lake.write("in/_SUCCESS", "")
    lake.write("in/blank.csv", "\n\n")
    (batch,) = batches(lake, lake.plan({"source": csv()}))
    assert (batch.rows, batch.empty) == (None, True)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        (csv("nowhere/a.csv"), "Path does not exist: s3://landing/nowhere/a.csv"),
        (source("incremental_files", "nowhere/", format="json"), "Path does not exist: s3://landing/nowhere/"),
        (csv("in/sub/*.cvs"), "Path does not exist"),
        (csv(), "only in subfolders.*recursiveFileLookup"),
        (csv("in/sub/_b.csv"), "starts with '_'"),
        (csv(read={"file_regex": "a", "file_regex_max_listed": 1}), "file_regex_max_listed"),
    ],
)
def test_a_path_that_would_load_nothing_by_mistake_fails(lake, fields, complaint):
    lake.write("in/sub/a.csv", "id\n1\n")
    lake.write("in/sub/_b.csv", "id\n1\n")
    with pytest.raises(SourceError, match=complaint):
        read(lake, fields)


def test_hadoops_listing_agrees_with_the_local_one(lake):
    for name in ("a.csv", "odd; name}, é%20.csv", "x=1/b.csv"):
        lake.write(f"in/{name}", name)
    uri = f"file:{lake.folder}/landing/in"
    assert set(list_with_hadoop(lake.spark, uri, "s3://b/in")) == set(list_files(lake.spark, uri, "s3://b/in"))
    assert list_with_hadoop(lake.spark, f"{uri}/nowhere", "s3://b/in") is None
