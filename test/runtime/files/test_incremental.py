import json
import os
import shutil
from datetime import date

import pytest
from file_reading import batches, read, source

from contractforge_runner.engine.columns import visible
from contractforge_runner.errors import SourceError, StateError
from contractforge_runner.sources.files import DataFile
from contractforge_runner.sources.files.progress import SeenFiles


class Runs:
    """Successive reads, each given the progress of the last."""

    def __init__(self, lake, aws=None, path="in", read=None, **contract):
        files = source("incremental_files", path, format="csv", options={"header": True}, read=read or {})
        self.lake = lake
        self.plan = lake.plan({"source": files, "extensions": {"aws": aws or {}}, **contract})
        self.progress = self.metrics = None

    def next(self, **host):
        """The ids that the run loads; None if it finds nothing to commit."""
        for batch in batches(self.lake, self.plan, progress=self.progress, **host):
            self.progress, self.metrics = json.loads(json.dumps(batch.progress)), batch.metrics
            assert not batch.empty
            return sorted(row.id for row in batch.rows.collect()) if batch.rows else []
        return None


def put(lake, name, value, second=1000):
    os.utime(lake.write(f"in/{name}", f"id\n{value}\n"), (second, second))


def test_each_file_is_loaded_once_whatever_its_time_and_wherever_it_is_mapped(lake):
    runs = Runs(lake)
    put(lake, "b.csv", "b")
    assert runs.next() == ["b"]
    assert runs.next() is None
    put(lake, "late/a.csv", "a", second=5)
    put(lake, "b.csv", "b", second=2000)
    assert runs.next() == ["a"]
    shutil.move(lake.folder / "landing" / "in", lake.folder / "moved")
    assert runs.next(mapped={"s3://landing/in": str(lake.folder / "moved")}) is None
    # The folder is gone, as when its files are archived.
    assert runs.next() is None


def test_a_cap_takes_the_oldest_files_and_leaves_the_rest_for_the_next_run(lake):
    for second, name in enumerate("cab"):
        put(lake, f"{name}.csv", name, second)
    runs = Runs(lake, read={"max_files_per_trigger": 2})
    assert (runs.next(), runs.metrics["files_pending"]) == (["a", "c"], 1)
    assert (runs.next(), runs.next()) == (["b"], None)


@pytest.mark.parametrize(
    ("settings", "loaded"),
    [
        ({"mode": "upsert", "merge_keys": ["id"]}, ["b"]),
        ({"aws": {"files": {"on_rewrite": "reload"}}}, ["b"]),
        ({"aws": {"files": {"on_rewrite": "skip"}}}, []),
    ],
)
def test_a_rewritten_file_follows_the_policy_and_is_recorded(lake, settings, loaded):
    put(lake, "a.csv", "a")
    runs = Runs(lake, **settings)
    runs.next()
    put(lake, "a.csv", "b", second=2000)
    assert (runs.next(), runs.metrics["rewritten"]) == (loaded, ["s3://landing/in/a.csv"])
    assert runs.next() is None


def test_by_default_a_rewritten_file_stops_an_append(lake):
    put(lake, "a.csv", "a")
    runs = Runs(lake)
    runs.next()
    put(lake, "a.csv", "longer")
    with pytest.raises(SourceError, match=r"s3://landing/in/a.csv.*on_rewrite"):
        runs.next()


@pytest.mark.parametrize("start", ["1970-01-01T00:00:10Z", "a.csv"])
def test_files_up_to_the_starting_point_are_never_loaded(lake, start):
    put(lake, "a.csv", "a", second=10)
    runs = Runs(lake, aws={"progress": {"start_after": start}})
    assert runs.next() == []
    put(lake, "0.csv", "0", second=1)
    assert runs.next() == ["0"]


def test_progress_holds_no_secret_of_the_path(lake):
    put(lake, "tenant-7/a.csv", "a")
    runs = Runs(lake, path="in/{{ secret:tenants/folder }}/")
    assert runs.next(secrets={"tenants": '{"folder": "tenant-7"}'}) == ["a"]
    assert "tenant-7" not in json.dumps(runs.progress)


def test_progress_of_another_format_is_refused(lake):
    put(lake, "a.csv", "a")
    runs = Runs(lake)
    runs.progress = {"files_format": 2}
    with pytest.raises(StateError, match=r"progress.generation"):
        runs.next()


def test_loaded_files_cost_no_call_to_java(lake, monkeypatch):
    client = lake.spark.sparkContext._gateway._gateway_client
    send, calls = client.send_command, []

    def calls_for_one_new_file(loaded):
        for index in range(loaded):
            put(lake, f"old/{index}.csv", index, second=1)
        put(lake, "new.csv", "new")
        plan = Runs(lake, aws={"progress": {"start_after": "1970-01-01T00:00:01Z"}}).plan
        calls.clear()
        assert batches(lake, plan)[0].metrics["files_read"] == 1
        # Those that start with `m` release Java objects, whenever Python collects garbage.
        return sum(not command.startswith("m") for command in calls)

    monkeypatch.setattr(client, "send_command", lambda command, **more: calls.append(command) or send(command, **more))
    assert calls_for_one_new_file(1) >= calls_for_one_new_file(500) > 0


def test_an_unfinished_upload_waits_and_is_named(lake):
    runs = Runs(lake)
    put(lake, "b.csv.part", "half")
    assert (runs.next(), runs.metrics["unfinished"]) == ([], ["s3://landing/in/b.csv.part"])
    put(lake, "b.csv", "whole")
    assert (runs.next(), runs.metrics["files_unfinished"]) == (["whole"], 1)
    assert Runs(lake, path="in/*.part").next() == ["half"]


def test_a_loaded_file_that_moves_into_a_subfolder_is_not_new(lake):
    runs, landing = Runs(lake), lake.folder / "landing" / "in"
    for name in ("moved", "copied", "changed"):
        put(lake, f"day/{name}.csv", name)
    runs.next()
    for name, value in (("moved", "moved"), ("copied", "copied"), ("changed", "CHANGED")):
        put(lake, f"archive/day/{name}.csv", value)
    put(lake, "other/moved.csv", "moved")
    for name in ("moved", "changed"):
        (landing / "day" / f"{name}.csv").unlink()
    assert runs.next() == ["CHANGED", "copied", "moved"]
    assert runs.metrics["moved"] == ["s3://landing/in/archive/day/moved.csv"]
    assert runs.next() is None


def test_a_new_path_loads_only_the_files_that_are_new(lake):
    put(lake, "old/a.csv", "a")
    put(lake, "old/b.csv", "b")
    before, after = Runs(lake, path="in/old"), Runs(lake, path="in/new")
    before.next()
    after.progress = before.progress
    put(lake, "new/a.csv", "a")
    put(lake, "new/b.csv", "c")
    assert (after.next(), after.metrics["files_moved"]) == (["c"], 1)


def test_a_copy_in_s3_that_cannot_be_told_from_a_new_file_stops_the_run():
    seen = SeenFiles(None)
    seen.add([DataFile("s3://b/old/a.csv", "s3://b/old/a.csv", 5, 1, "tag")])
    same, unsure = (DataFile("s3://b/new/a.csv", "s3://b/new/a.csv", 5, 2, tag) for tag in ("tag", "other"))
    assert seen.changes([same], [same], "s3://b/new").moved == [same]
    with pytest.raises(SourceError, match=r"new/a.csv has the name and size of s3://b/old/a.csv"):
        seen.changes([unsure], [unsure], "s3://b/new")
    archived = DataFile("s3://b/old/archive/a.csv", "s3://b/old/archive/a.csv", 5, 2, "other")
    with pytest.raises(SourceError, match=r"archive/a.csv has the name and size of s3://b/old/a.csv"):
        seen.changes([archived], [archived], "s3://b/old")


@pytest.mark.parametrize(("format_name", "content"), [("csv", "id\n1\n"), ("json", '{"id": "1"}')], ids=["csv", "json"])
def test_folders_are_columns_of_a_new_table_and_of_one_whose_contract_names_them(lake, format_name, content):
    lake.write("in/day=2026-01-01/a", content)
    files = source("incremental_files", format=format_name, options={"header": True} if format_name == "csv" else {})
    assert read(lake, files).rows == read(lake, files, target="id string, day string").rows == [("1", "2026-01-01")]
    assert read(lake, files, target="id string").rows == [("1",)]
    declared = {**files, "read": {"schema": "id INT, day DATE"}}
    assert read(lake, declared, target="id int").rows == [(1, date(2026, 1, 1))]


def test_a_column_that_the_contract_computes_is_expected_neither_of_a_file_nor_of_a_folder(lake):
    lake.write("in/year=2025/a.csv", "ts\n2026-01-01\n")
    files = source("incremental_files", format="csv", options={"header": True})
    contract = {"transform": {"derive": {"year": "year(ts)"}}, "quality_rules": {"not_null": ["year"]}}
    plan = lake.plan({"source": files, "schema_policy": "strict", **contract})
    (batch,) = batches(lake, plan, target="ts string, year int")
    assert visible(batch.rows.columns) == ["ts"]
